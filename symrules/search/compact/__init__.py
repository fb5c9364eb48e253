"""The compact learner's teachers, and its search of whole rule lists."""
