"""Randomised regression trees that add to scores as they grow, and so are never stored."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from symrules.learners.arrays import Flags, Floats, UInt32s
from symrules.support.kernels import inner_kernel, kernel

MOST_DRAWS = 8  # For one split. More find the few rows that differ in a sparse table, slowly.
FEWEST_SPLIT = 4  # Splitting fewer rows adds time and noise.


@kernel
def add_trees(
    bins: NDArray[np.uint8],
    is_ordered: Flags,
    residuals: Floats,
    curvatures: Floats,
    scores: Floats,
    deepest: int,
    tries: int,
    ridge: float,
    rng: Generator,
) -> None:
    """Grow a tree for each line of `residuals`, and add it to that line of `scores`.

    A tree learns from the rows with some curvature. `bins` and `scores` may go on past those of
    `residuals`. Each node takes the best of `tries` random splits, and a leaf takes a Newton step.
    """
    n_rows = bins.shape[1]
    sample, asked = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    spare = np.empty(n_rows, np.uint32)
    for tree in range(len(scores)):
        residual, curvature, score, size = residuals[tree], curvatures[tree], scores[tree], 0
        for row in range(n_rows):
            asked[row] = sample[size] = row
            size += row < len(curvature) and curvature[row] > 0
        pending = [(0, size, 0, n_rows, 0)]
        while pending:
            start, stop, first, last, depth = pending.pop()
            rows, reached = sample[start:stop], asked[first:last]
            total, mass = _sums(bins[0], 0, 255, rows, residual, curvature)
            best, column, low, high = 1e-9 + total**2 / (mass + ridge), -1, 0, 0
            for _ in range(tries if depth < deepest and len(rows) >= FEWEST_SPLIT else 0):
                tried, bottom, top = _random_split(bins, is_ordered, rows, rng)
                inside, inside_mass = _sums(bins[tried], bottom, top, rows, residual, curvature)
                gain = inside**2 / (inside_mass + ridge)
                gain += (total - inside) ** 2 / (mass - inside_mass + ridge)
                if gain > best:
                    best, column, low, high = gain, tried, bottom, top
            if column < 0:
                step = total / (mass + ridge)
                for row in reached:
                    score[row] += step
                continue
            middle = start + _partition(bins[column], low, high, rows, spare)
            between = first + _partition(bins[column], low, high, reached, spare)
            pending.append((start, middle, first, between, depth + 1))
            pending.append((middle, stop, between, last, depth + 1))


@inner_kernel
def _random_split(
    bins: NDArray[np.uint8], is_ordered: Flags, rows: UInt32s, rng: Generator
) -> tuple[int, int, int]:
    """A column and a range of its bins that parts two random rows; empty if they keep agreeing."""
    for _ in range(MOST_DRAWS):
        column = int(rng.random() * len(bins))
        # In a kernel, int() would leave these unsigned.
        one: Any = np.int64(bins[column, rows[int(rng.random() * len(rows))]])
        other: Any = np.int64(bins[column, rows[int(rng.random() * len(rows))]])
        if one == other:
            continue
        if not (is_ordered[column] and one and other):
            return (column, one, one) if other else (column, 0, 0)
        cut = min(one, other) + int(rng.random() * abs(one - other))
        return (column, 1, cut) if one < other else (column, cut + 1, 255)
    return 0, 1, 0


@inner_kernel
def _sums(
    line: NDArray[np.uint8],
    low: int,
    high: int,
    rows: UInt32s,
    residual: Floats,
    curvature: Floats,
) -> tuple[float, float]:
    """The residual and the curvature of the rows with a bin in the range."""
    total = mass = 0.0
    for row in rows:
        is_inside = np.float64((low <= line[row]) & (line[row] <= high))
        total += is_inside * residual[row]
        mass += is_inside * curvature[row]
    return total, mass


@inner_kernel
def _partition(line: NDArray[np.uint8], low: int, high: int, rows: UInt32s, spare: UInt32s) -> int:
    """Move the rows with a bin in the range to the front, and count them."""
    n_inside = n_outside = 0
    for row in rows:
        is_inside = (low <= line[row]) & (line[row] <= high)
        rows[np.uint64(n_inside)] = spare[np.uint64(n_outside)] = row
        n_inside += is_inside
        n_outside += 1 - is_inside
    outside = rows[n_inside:]
    for place in range(n_outside):
        outside[place] = spare[place]
    return n_inside
