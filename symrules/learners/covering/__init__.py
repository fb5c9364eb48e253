"""Separate and conquer: REP, Grow, IREP, IREP* and RIPPER, and the parts that they share."""
