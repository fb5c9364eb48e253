"""A model in other languages: SQL and HTML."""
