"""What surrounds every learner: the task, weights, knowledge, caps, decoding and counts."""
