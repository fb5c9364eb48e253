"""Choosing a learner or a size by cross-validation."""
