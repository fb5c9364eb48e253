"""Cells of any type as 64-bit keys, which are equal where the cells match.

A number's key is its own bits. A text's key is one of the many bit patterns that mean NaN.
So one array serves both to join and to compute, and text fails every comparison of size.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells
from symrules.schema import category_key

Keys = NDArray[np.int64]
Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

GAP = 0x7FF8_0000_0000_0000  # The usual NaN. The keys of texts count on from it.

# Only a number's own spelling is that number: 007 is a code, and so is an integer too long
# for a float to hold.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")


def number_keys(values: NDArray[Any]) -> Keys:
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # Adding turns -0.0 into 0.0.
    keys[np.isnan(values)] = GAP
    return keys


def numbers(keys: Keys) -> Floats:
    """The values of keys, with NaN for a text or a gap."""
    return keys.view(np.float64)


class Texts:
    """The keys given to texts so far. One made on a `base` adds to it without changing it."""

    def __init__(self, base: Texts | None = None) -> None:
        self._base_keys: dict[str, int] = base._keys if base else {}
        self._base_spellings: list[str] = base._spellings if base else []
        self._keys: dict[str, int] = {}
        self._spellings: list[str] = []

    @property
    def spellings(self) -> list[str]:
        """The first spelling of each text, in the order of the keys."""
        return self._base_spellings + self._spellings

    def key(self, value: str | float) -> int:
        if not isinstance(value, str):
            return int(number_keys(np.array([value]))[0])
        text = category_key(value)
        if key := self._base_keys.get(text) or self._keys.get(text):
            return key
        if _INTEGER.fullmatch(text) or (_DECIMAL.fullmatch(text) and repr(float(text)) == text):
            return int(np.float64(text).view(np.int64))
        self._spellings.append(value)
        key = self._keys[text] = GAP + len(self._base_spellings) + len(self._spellings)
        return key

    def keys(self, cells: Cells) -> Keys:
        if cells.column.kind.is_ordered:
            return number_keys(cells.array)
        return np.array([*map(self.key, cells.column.categories), GAP], np.int64)[cells.array]

    def value(self, key: int) -> str | float:
        """The number that has this key, or the first spelling seen of its text."""
        if key <= GAP:
            return float(np.int64(key).view(np.float64))
        index, n_base = key - GAP - 1, len(self._base_spellings)
        return self._base_spellings[index] if index < n_base else self._spellings[index - n_base]


def run_starts(values: NDArray[Any]) -> Rows:
    """Where each run of equal values begins."""
    is_start = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def distinct(keys: Keys) -> Keys:
    """The keys that occur, sorted, without the gap."""
    keys = np.sort(keys[keys != GAP])
    return keys[run_starts(keys)]


def find(among: Keys, keys: Keys) -> Rows:
    """The position of each key among sorted ones, or -1."""
    if not len(among):
        return np.full(len(keys), -1)
    positions = among.searchsorted(keys)
    positions[among.take(positions, mode="clip") != keys] = -1
    return positions
