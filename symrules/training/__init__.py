"""What surrounds every learner: the task, weights, knowledge, caps, decoding and counts."""

from symrules.training.fit import train

__all__ = ["train"]
