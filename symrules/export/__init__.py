"""A model in other languages."""
