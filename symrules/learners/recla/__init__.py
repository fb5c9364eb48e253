"""RECLA: its intervals, its trials of them, and the classifiers that it wraps."""
