"""The MONK's problems (Thrun and others, 1991), generated from their definitions."""

from itertools import product

import numpy as np
import polars as pl

VALUES = {"head": 3, "body": 3, "smiling": 2, "holding": 3, "jacket": 4, "tie": 2}
CONCEPTS = {
    1: lambda robot: robot["head"] == robot["body"] or robot["jacket"] == "v1",
    3: lambda robot: (
        (robot["jacket"] == "v3" and robot["holding"] == "v1")
        or (robot["jacket"] != "v4" and robot["body"] != "v3")
    ),
}


def monks(problem):
    """All 432 robots, and whether each belongs to the concept."""
    robots = product(*([f"v{value + 1}" for value in range(n)] for n in VALUES.values()))
    frame = pl.DataFrame(list(robots), schema=list(VALUES), orient="row")
    return frame, np.array([CONCEPTS[problem](robot) for robot in frame.iter_rows(named=True)])
