"""Random splits of a set of rows into growing and pruning rows, a word at a time."""

import numpy as np

from symrules.learners.arrays import Bits, Integers
from symrules.learners.intrinsics import popcount
from symrules.support.kernels import kernel

# A round of two random words brings a row's chance of being held out closer to a third. After
# four it is 85/256, so few rows must then be moved one by one.
_ROUNDS = 4


class Holdout:
    """Holds out a third of the positives and a third of the negatives, each chosen uniformly."""

    def __init__(self, rng: np.random.Generator) -> None:
        # Kernels keep their own stream: handing them a numpy generator costs more than a split.
        self._state = rng.integers(2**62, size=1)

    def __call__(self, rows: Bits, positives: Bits) -> tuple[Bits, Bits]:
        growing, pruning = np.empty_like(rows), np.empty_like(rows)
        _split(rows, positives, self._state, growing, pruning)
        return growing, pruning


@kernel
def _split(rows: Bits, positives: Bits, state: Integers, growing: Bits, pruning: Bits) -> None:
    """Toss a coin for every row, then move rows at random until each side has its exact share."""
    clock = state[0]
    for word in range(len(rows)):
        chosen = np.uint64(0)
        for _ in range(_ROUNDS):
            chosen = (chosen | _random(clock + 1)) & _random(clock + 2)
            clock += 2
        pruning[word] = rows[word] & chosen
    for flip in (np.uint64(0), ~np.uint64(0)):
        n_side = n_held = 0
        for word in range(len(rows)):
            n_side += popcount(rows[word] & (positives[word] ^ flip))
            n_held += popcount(pruning[word] & (positives[word] ^ flip))
        surplus = n_held - n_side // 3
        while surplus:
            clock += 1
            draw = _random(clock)
            word = int(np.int64(draw >> np.uint64(33))) * len(rows) >> 31
            movable = pruning[word] if surplus > 0 else rows[word] & ~pruning[word]
            bit = np.uint64(1) << (draw & np.uint64(63))
            if bit & movable & (positives[word] ^ flip):
                pruning[word] ^= bit
                surplus += -1 if surplus > 0 else 1
    for word in range(len(rows)):
        growing[word] = rows[word] & ~pruning[word]
    state[0] = clock


@kernel
def _random(clock: int) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood, 2014): 64 random bits for each tick of a clock."""
    bits = np.uint64(clock) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
