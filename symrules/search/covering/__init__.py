"""Separate and conquer: the parts of REP, Grow, IREP and RIPPER."""
