"""The scorecard learner: rules that add up, for two classes or a number."""
