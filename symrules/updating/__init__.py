"""Mending a model with a few edits, once its data has moved."""
