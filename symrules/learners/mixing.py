"""Synthetic rows that take some values from one real row and the rest from another."""

import numpy as np
from numpy.random import Generator

from symrules.learners.arrays import Floats, UInt32s
from symrules.learners.derived import Pair, Scale, calculate, sources_of
from symrules.learners.examples import MISSING, Examples
from symrules.support.threads import in_threads


def mixed_codes(
    examples: Examples, parents: UInt32s, donors: UInt32s, swapped: float | Floats, rng: Generator
) -> UInt32s:
    """The real rows' codes, then the parents' with a share `swapped` for the donors'.

    The share may differ from row to row. A derived column is not mixed, but follows its sources.
    """
    codes = np.empty((len(examples.columns), examples.n_rows + len(parents)), np.uint32)
    codes[:, : examples.n_rows], synthetic = examples.codes, codes[:, examples.n_rows :]
    places = {column: place for place, column in enumerate(examples.columns)}
    derived = []
    for place, column in enumerate(examples.columns):
        if (sources := sources_of(column)) and all(source in places for source in sources):
            derived.append((place, [places[source] for source in sources]))
        else:
            is_swapped = rng.integers(256, size=len(parents), dtype=np.uint8) < 256 * swapped
            synthetic[place] = examples.codes[place].take(parents + is_swapped * (donors - parents))
    list(in_threads(lambda job: _derive(examples, synthetic, *job), derived))
    return codes


def _derive(examples: Examples, codes: UInt32s, place: int, sources: list[int]) -> None:
    """Fill in a derived column's codes from its sources'. A new value takes the nearest code."""
    column = examples.columns[place]
    if isinstance(column, Pair):
        left, right = (examples.values(source, codes[source]) for source in sources)
        values, levels = calculate(left, column.operation, right), examples.levels[place]
        nearest = (levels[:-1] / 2 + levels[1:] / 2).searchsorted(values) + 1
        codes[place] = np.where(np.isnan(values), MISSING, nearest)
    elif isinstance(column, Scale):
        codes[place] = np.append(MISSING, column.ranks)[codes[sources[0]]]
    else:
        codes[place] = 1 + (codes[sources[0]] == MISSING)
