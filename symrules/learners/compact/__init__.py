"""The compact learner: its teaching ensemble, and its search of whole rule lists."""
