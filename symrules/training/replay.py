"""The trace of a fit, made by running the learner again with its steps switched on."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from symrules.errors import SymrulesNotice
from symrules.language.printer import print_expression, print_label
from symrules.learners.base import Caps, Learner
from symrules.learners.examples import Examples
from symrules.learners.trace import Printer, Trace, recording

NO_STEPS = "this fit has no steps to trace; try a classic learner, such as ripper"


class Replay:
    """All that a fit starts from. Make it before the fit, which draws from the generator."""

    def __init__(
        self, learner: Learner, examples: Examples, caps: Caps, rng: np.random.Generator
    ) -> None:
        self._learner, self._examples, self._caps = copy(learner), examples, caps
        self._bit_generator, self._state = type(rng.bit_generator), rng.bit_generator.state

    @property
    def n_cells(self) -> int:
        return self._examples.codes.size

    def detached(self) -> Self:
        """A replay that reads none of the user's own arrays, which may change after the fit."""
        examples, other = self._examples, copy(self)
        other._examples = replace(
            examples, levels=tuple(examples.levels), weights=examples.weights.copy()
        )
        return other

    def trace(self) -> Trace:
        bits = self._bit_generator()
        bits.state = self._state
        with recording(Printer(print_expression, print_label)) as trace, warnings.catch_warnings():
            warnings.simplefilter("ignore", SymrulesNotice)  # The fit has given them.
            self._learner.learn(self._examples, self._caps, np.random.Generator(bits))
        return trace
