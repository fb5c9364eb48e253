"""Rules evaluated with numpy: for training, and for hosts without SWI-Prolog."""

import operator
from collections import deque
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from symrules.data.table import Cells, Table
from symrules.engines.related import ready
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.rules import Condition, Term
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, category_key, plain_text

if TYPE_CHECKING:
    from symrules.relations.joins import Joiner

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
# A bit for each row, so that joining tests touches an eighth of the memory.
Bits = NDArray[np.uint8]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_REMEMBERED_TESTS = 512  # More would repeat fewer tests, but these take 64 bytes a row already.
_NO_CODE = -2


class Evaluator:
    """The value of a program's expressions on each row of a table.

    Whatever Prolog knowledge offers must be a column of the table already.
    """

    def __init__(self, program: Program, table: Table) -> None:
        self.program = program
        self.n_rows = table.n_rows
        self._lowered = lower(program)
        self._table, self._cells = table, dict(table.cells)
        self._aggregates: dict[core.Aggregate, Cells] = {}
        self._scores: dict[str, Cells] = {}
        self._codes: dict[core.Term, dict[float | str, int]] = {}
        self._remembered: dict[core.Condition, Bits] = {}
        self._everything = np.packbits(np.ones(table.n_rows, np.bool_))

    def decide(self) -> NDArray[np.intp]:
        """The index of the first rule that fires on each row."""
        rules = self._lowered.rules
        undecided = self._everything.copy()
        # The indices are built in packed form too: planes[b] holds bit b of each row's index.
        planes = np.zeros(((len(rules) - 1).bit_length(), len(undecided)), np.uint8)
        for index, body in enumerate(rules):
            decided = self._bits(body) & undecided
            undecided ^= decided
            for bit in range(index.bit_length()):
                if index >> bit & 1:
                    planes[bit] |= decided
        indices = np.zeros(self.n_rows, np.min_scalar_type(len(rules)))
        for plane in planes[::-1]:
            indices += indices
            indices += np.unpackbits(plane, count=self.n_rows)
        return indices.astype(np.intp)

    def holds(self, condition: Condition) -> Mask:
        return self._mask(self._lowered.condition(condition))

    def cells(self, term: Term) -> Cells:
        return self._values(self._lowered.term(term))

    def added(self, score: str) -> Iterator[Floats]:
        """For each rule of a score in turn, what it adds on each row: 0 where it adds nothing."""
        return (amounts for amounts, _ in self._running_sums(self._lowered.scores[score]))

    def _running_sums(self, score: core.Score) -> Iterator[tuple[Floats, Floats]]:
        """What each rule adds, and the sum so far, in an array that the next rule overwrites."""
        total = np.full(self.n_rows, score.base)
        for rule in score.rules:
            fires = self._mask(rule.body)
            if isinstance(rule.amount, core.Constant):
                amounts: Floats = np.multiply(fires, float(rule.amount.value), dtype=np.float64)
            else:
                values = self._values(rule.amount).array
                with np.errstate(over="ignore"):
                    amounts = np.where(fires & np.isfinite(total + values), values, 0.0)
            total += amounts
            yield amounts, total

    def _score(self, score: core.Score) -> Cells:
        last = deque(self._running_sums(score), maxlen=1)
        total = last[0][1] if last else np.full(self.n_rows, score.base)
        return Cells(Column("", score.kind), total.clip(*score.bounds) if score.bounds else total)

    @cached_property
    def _joiner(self) -> "Joiner":
        from symrules.relations.joins import Joiner

        return Joiner(ready(self.program, self._table).related, self._table)

    def _mask(self, condition: core.Condition) -> Mask:
        return np.unpackbits(self._bits(condition), count=self.n_rows).view(np.bool_)

    def _values(self, term: core.Term) -> Cells:
        match term:
            case core.Column() | core.PrologFeature():
                return self._cells[term.name]
            case core.DerivedValue(name, body):
                if name not in self._cells:
                    self._cells[name] = self._values(body)
                return self._cells[name]
            case core.Score(name):
                if name not in self._scores:
                    self._scores[name] = self._score(term)
                return self._scores[name]
            case core.Aggregate():
                if term not in self._aggregates:
                    self._aggregates[term] = Cells(
                        Column("", term.kind), self._joiner.column(term.query)
                    )
                return self._aggregates[term]
            case core.Constant(value, kind):
                if isinstance(value, float):
                    return Cells(Column("", kind), np.full(self.n_rows, value))
                texts = BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else (value,)
                codes = np.full(self.n_rows, texts.index(value), np.int32)
                return Cells(Column("", kind, texts), codes)
            case core.Arithmetic(left, operation, right, kind):
                operands = self._values(left).array, self._values(right).array
                with np.errstate(all="ignore"):
                    result = _OPERATIONS[operation](*operands)
                result[np.isinf(result)] = np.nan
                return Cells(Column("", kind), result)

    def _bits(self, condition: core.Condition) -> Bits:
        match condition:
            case core.And(operands):
                return reduce(np.bitwise_and, map(self._bits, operands), self._everything)
            case core.Or(operands):
                return reduce(np.bitwise_or, map(self._bits, operands))
            case core.Not(operand):
                return self._bits(operand) ^ self._everything
            case _ if (remembered := self._remembered.get(condition)) is not None:
                return remembered
            case core.Compare():
                bits = np.packbits(self._compare(condition))
            case core.Member():
                bits = np.packbits(self._member(condition))
            case core.Missing(term, negated):
                bits = np.packbits(self._values(term).known == negated)
            case core.Exists(query):
                bits = np.packbits(self._joiner.column(query).astype(np.bool_))
            case core.PrologConcept(name):
                bits = np.packbits(self._cells[name].array == 1)
            case core.DefinedConcept(_, body):
                bits = self._bits(body)
        if len(self._remembered) == _REMEMBERED_TESTS:
            self._remembered.clear()
        self._remembered[condition] = bits
        return bits

    def _compare(self, test: core.Compare) -> Mask:
        left, right = self._values(test.left), test.right
        if test.comparison in _ORDERINGS:
            other = right.value if isinstance(right, core.Constant) else self._values(right).array
            return _ORDERINGS[test.comparison](left.array, other)
        second = self._values(right)
        if left.column.kind.is_ordered and second.column.kind.is_ordered:
            same = left.array == second.array
        else:
            numbers: dict[str, int] = {}
            same = _key_numbers(left, numbers) == _key_numbers(second, numbers)
        return (same == (test.comparison == "=")) & left.known & second.known

    def _member(self, test: core.Member) -> Mask:
        cells = self._values(test.term)
        if cells.column.kind.is_ordered:
            wanted = [float(each.value) for each in test.values]
        else:
            if (codes := self._codes.get(test.term)) is None:
                categories = enumerate(cells.column.categories)
                codes = self._codes[test.term] = {text: code for code, text in categories}
            wanted = [codes.get(each.value, _NO_CODE) for each in test.values]
        found = cells.array == wanted[0] if len(wanted) == 1 else np.isin(cells.array, wanted)
        return ~found & cells.known if test.negated else found


def _key_numbers(cells: Cells, numbers: dict[str, int]) -> NDArray[np.intp]:
    """A number for each cell, equal for spellings of one category. New ones go into `numbers`."""
    texts, codes = cells.column.categories, cells.array
    if cells.column.kind.is_ordered:  # a feature that gives numbers where text was expected
        distinct, codes = np.unique(cells.array, return_inverse=True)
        texts = tuple(map(plain_text, distinct.tolist()))
    found = [numbers.setdefault(category_key(text), len(numbers)) for text in texts]
    return np.array([*found, _NO_CODE])[codes]
