"""A SQL CASE expression as a list of rules."""
