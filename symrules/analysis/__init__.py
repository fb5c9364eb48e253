"""Questions about a model: faults, differences, explanations and statistics."""
