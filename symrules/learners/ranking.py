"""A column of numbers as ranks among its distinct values, from 1, with 0 for a gap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.learners.arrays import Array, Floats, Integers, UInt32s
from symrules.support.kernels import kernel

# Hashing beats sorting while the distinct values are few enough to stay in the cache.
_MOST_HASHED = 2**14
_ROWS_PER_CHECK = 256  # More make a faster loop; fewer give up sooner on a fraction.
_HASH_BITS = 16  # Four slots for each value keep the chains short.
_SIGN = np.uint64(2**63)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
# A longer chain means values that defeat the hash, which would take quadratic time.
_LONGEST_CHAIN = 64


class Ranking(NamedTuple):
    """`distinct` has the values in order, or is None if they are many."""

    ranks: Array
    highest: int
    distinct: Floats | None


def rank(values: Floats) -> Ranking:
    values = values.view()
    values.flags.writeable = False  # One signature for the kernels, whoever made the array.
    places, distinct = np.empty(len(values), np.uint16), np.empty(_MOST_HASHED + 1)
    if len(values) and (n_distinct := _rank_whole_numbers(values, places, distinct)):
        return Ranking(places, n_distinct, distinct[:n_distinct].copy())
    n_distinct = _hash(values, np.zeros(2**_HASH_BITS, np.uint16), places, distinct)
    if n_distinct < 0:
        return _rank_by_sorting(values)
    distinct = distinct[1 : n_distinct + 1]
    order = distinct.argsort()
    _places_to_ranks(places, order, np.zeros(n_distinct + 1, np.uint16))
    return Ranking(places, n_distinct, distinct[order])


def _rank_by_sorting(values: Floats) -> Ranking:
    """Sorts keys of a value's leading bits and its row, which is much faster than argsort."""
    row_mask = np.uint64(2 ** len(values).bit_length() - 1)
    keys, ranks = np.empty(len(values), np.uint64), np.zeros(len(values), np.uint32)
    keys = keys[: _make_keys(values, row_mask, keys)]
    keys.sort()
    if not _settle_ties(values, row_mask, keys):
        keys = keys[values[keys & row_mask].argsort()]
    return Ranking(ranks, _rank_in_order(values, row_mask, keys, ranks), None)


@kernel
def _rank_whole_numbers(values: Floats, ranks: NDArray[np.uint16], distinct: Floats) -> int:
    """Rank whole numbers in a small range by counting. Returns how many differ, or else 0."""
    origin, lowest, highest = np.floor(values[0]) - _MOST_HASHED // 2, _MOST_HASHED, 0
    for start in range(0, len(values), _ROWS_PER_CHECK):
        fit = True
        for row in range(np.uint64(start), np.uint64(min(start + _ROWS_PER_CHECK, len(values)))):
            offset = values[row] - origin
            place = int(offset if 0 <= offset < _MOST_HASHED else 0.0)
            fit &= origin + place == values[row]
            ranks[row], lowest, highest = place, min(lowest, place), max(highest, place)
        if not fit:
            return 0
    rank_of, n_distinct = np.zeros(highest + 1, np.uint16), 0
    for row in range(len(values)):
        rank_of[ranks[row]] = 1
    for place in range(lowest, highest + 1):
        distinct[n_distinct] = origin + place
        n_distinct += rank_of[place]
        rank_of[place] = n_distinct
    for row in range(len(values)):
        ranks[row] = rank_of[ranks[row]]
    return n_distinct


@kernel
def _hash(
    values: Floats, table: NDArray[np.uint16], places: NDArray[np.uint16], distinct: Floats
) -> int:
    """List the distinct values from place 1, and each row's place. Returns how many, or -1."""
    n_distinct = 0
    distinct[0] = np.nan
    for row in range(len(values)):
        value = np.float64(values[row] + 0.0)  # Adding makes -0.0 plain zero.
        if value != value:
            places[row] = 0
            continue
        bits = value.view(np.uint64)
        mixed = (bits ^ (bits >> np.uint64(32))) * _GOLDEN_RATIO
        key, chain = np.uint16(mixed >> np.uint64(64 - _HASH_BITS)), 0
        while distinct[table[key]] != value:
            if n_distinct == _MOST_HASHED or chain == _LONGEST_CHAIN:
                return -1
            if table[key]:
                key, chain = np.uint16(key + 1), chain + 1
            else:
                n_distinct += 1
                table[key], distinct[n_distinct] = n_distinct, value
        places[row] = table[key]
    return n_distinct


@kernel
def _places_to_ranks(
    places: NDArray[np.uint16], order: Integers, ranks: NDArray[np.uint16]
) -> None:
    for position in range(len(order)):
        ranks[order[position] + 1] = position + 1
    for row in range(len(places)):
        places[row] = ranks[places[row]]


@kernel
def _make_keys(values: Floats, row_mask: np.uint64, keys: NDArray[np.uint64]) -> int:
    """Make a key for each known value that sorts by its leading bits. Returns how many."""
    n_keys = 0
    for row in range(len(values)):
        value = np.float64(values[row] + 0.0)
        bits = value.view(np.uint64)
        keys[n_keys] = (~bits if bits & _SIGN else bits | _SIGN) & ~row_mask | np.uint64(row)
        n_keys += value == value
    return n_keys


@kernel
def _settle_ties(values: Floats, row_mask: np.uint64, keys: NDArray[np.uint64]) -> bool:
    """Order the keys that share their leading bits, by insertion; False if that takes too long."""
    moves_left = len(keys)
    for start in range(1, len(keys)):
        key, place = keys[start], start
        while place and keys[place - 1] ^ key <= row_mask and moves_left:
            if values[keys[place - 1] & row_mask] <= values[key & row_mask]:
                break
            keys[place], place, moves_left = keys[place - 1], place - 1, moves_left - 1
        keys[place] = key
    return moves_left > 0


@kernel
def _rank_in_order(
    values: Floats, row_mask: np.uint64, keys: NDArray[np.uint64], ranks: UInt32s
) -> int:
    highest, previous = 0, ~keys[0]
    for key in keys:
        row = key & row_mask
        highest += key ^ previous > row_mask or values[row] != values[previous & row_mask]
        ranks[row], previous = highest, key
    return highest


@kernel
def list_by_rank(values: Floats, ranks: Array, listed: Floats) -> None:
    for row in range(len(values)):
        listed[ranks[row]] = values[row] + 0.0
