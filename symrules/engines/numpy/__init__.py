"""Rules evaluated on whole columns."""
