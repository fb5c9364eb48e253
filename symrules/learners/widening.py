"""The derived columns for learners that put a price on each condition."""

from collections.abc import Mapping
from dataclasses import replace

from numpy.random import Generator

from symrules.learners.associations import with_sets
from symrules.learners.examples import Examples
from symrules.learners.pairs import MARGIN, with_pairs


def widened(
    examples: Examples,
    directions: Mapping[str, int] | None,
    pairs: bool,
    rng: Generator,
    is_numeric: bool = False,
    margin: float = MARGIN,
) -> Examples:
    """The examples with their directions, sets of categories and, if wanted, pairs of columns."""
    signs = {name: sign for name, sign in (directions or {}).items() if sign}
    examples = with_sets(replace(examples, directions=signs), is_numeric)
    return with_pairs(examples, rng, is_numeric, margin) if pairs else examples
