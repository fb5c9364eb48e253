"""The learning algorithms, in a folder for each family; beside the folders, what they share."""
