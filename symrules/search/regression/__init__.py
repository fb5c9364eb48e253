"""RECLA's intervals, and its trials of them."""
