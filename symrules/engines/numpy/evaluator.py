"""Rules evaluated with numpy: for training, and for hosts without SWI-Prolog."""

import operator
from datetime import datetime
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.matching import category_key
from symrules.data.cells.spelling import plain_text
from symrules.data.table import Cells, Table
from symrules.program import Program
from symrules.rules import (
    And,
    Arithmetic,
    Between,
    Compare,
    Comparison,
    Concept,
    Condition,
    Constant,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Term,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, to_days

Mask = NDArray[np.bool_]
# A bit for each row, so that joining tests touches an eighth of the memory.
Bits = NDArray[np.uint8]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED: dict[Comparison, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MIRRORED |= {"=": "=", "!=": "!="}
_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_REMEMBERED_TESTS = 512  # 64 bytes a row
_NO_CODE = -2


class Evaluator:
    """The value of a program's expressions on each row of a table.

    Whatever Prolog knowledge offers must be a column of the table already.
    """

    def __init__(self, program: Program, table: Table) -> None:
        self.program = program
        self.n_rows = table.n_rows
        self._cells = dict(table.cells)
        self._codes: dict[str, dict[str, int]] = {}
        self._remembered: dict[Any, Bits] = {}
        self._everything = np.packbits(np.ones(table.n_rows, np.bool_))

    def decide(self) -> NDArray[np.intp]:
        """The index of the first rule that fires on each row."""
        rules = self.program.rules
        undecided = self._everything.copy()
        # Plane b has the rows whose rule's index has bit b set.
        planes = np.zeros(((len(rules) - 1).bit_length(), len(undecided)), np.uint8)
        for index, rule in enumerate(rules):
            decided = self._bits(rule.body) & undecided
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
        return np.unpackbits(self._bits(condition), count=self.n_rows).view(np.bool_)

    def cells(self, term: Term) -> Cells:
        match term:
            case Name(name):
                if name not in self._cells:
                    defined = self.program.file.defines[name]
                    assert isinstance(defined, Term)
                    self._cells[name] = self.cells(defined)
                return self._cells[name]
            case Constant(str() | bool() as value):
                kind = Kind.BOOLEAN if isinstance(value, bool) else Kind.TEXT
                categories = BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else (term.category,)
                codes = np.full(self.n_rows, categories.index(term.category), np.int32)
                return Cells(Column("", kind, categories), codes)
            case Constant(value):
                kind = Kind.DATE if isinstance(value, datetime) else Kind.NUMBER
                return Cells(Column("", kind), np.full(self.n_rows, _number(term)))
            case Negative(operand):
                return self.cells(Arithmetic(operand, "*", Constant(-1.0)))
            case Arithmetic(left, operation, right):
                return _calculate(self.cells(left), operation, self.cells(right))

    def _bits(self, condition: Condition) -> Bits:
        match condition:
            case Compare():
                pass  # The commonest, so it is matched first.
            case And(operands):
                return reduce(np.bitwise_and, map(self._bits, operands), self._everything)
            case Or(operands):
                return reduce(np.bitwise_or, map(self._bits, operands))
            case Not(operand):
                return self._bits(operand) ^ self._everything
            case Between():
                return self._bits(And(condition.halves))
        bits = self._remembered.get(condition)
        if bits is None:
            if len(self._remembered) == _REMEMBERED_TESTS:
                self._remembered.clear()
            bits = self._remembered[condition] = np.packbits(self._test(condition))
        return bits

    def _test(self, test: Compare | Member | Missing | Concept) -> Mask:
        match test:
            case Compare(left, "=" | "!=" as comparison, Constant() as constant):
                return self._among(left, (constant,), comparison == "!=")
            case Compare(Constant() as left, comparison, Name() as right):
                return self._test(Compare(right, _MIRRORED[comparison], left))
            case Compare(left, comparison, right):
                return self._compare(left, comparison, right)
            case Member(term, values, negated):
                return self._among(term, values, negated)
            case Missing(term, negated):
                return self.cells(term).known == negated
            case Concept(name):
                defined = self.program.file.defines.get(name)
                if defined is None:
                    return self._cells[name].array == 1
                assert not isinstance(defined, Term)
                return self.holds(defined)

    def _compare(self, left: Term, comparison: str, right: Term) -> Mask:
        if comparison not in ("=", "!="):
            other = _number(right) if isinstance(right, Constant) else self.cells(right).array
            return _ORDERINGS[comparison](self.cells(left).array, other)
        first, second = self.cells(left), self.cells(right)
        if first.column.kind.is_ordered and second.column.kind.is_ordered:
            same = first.array == second.array
        else:
            numbers: dict[str, int] = {}
            same = _key_numbers(first, numbers) == _key_numbers(second, numbers)
        return (same == (comparison == "=")) & first.known & second.known

    def _among(self, term: Term, values: tuple[Constant, ...], negated: bool) -> Mask:
        cells = self.cells(term)
        if cells.column.kind.is_ordered:
            wanted = [_number(value) for value in values]
        else:
            codes = self._code_of(term, cells)
            wanted = [codes.get(value.category, _NO_CODE) for value in values]
        found = cells.array == wanted[0] if len(wanted) == 1 else np.isin(cells.array, wanted)
        return ~found & cells.known if negated else found

    def _code_of(self, term: Term, cells: Cells) -> dict[str, int]:
        name = term.name if isinstance(term, Name) else None
        if name is not None and name in self._codes:
            return self._codes[name]
        codes = {category: code for code, category in enumerate(cells.column.categories)}
        return codes if name is None else self._codes.setdefault(name, codes)


def _key_numbers(cells: Cells, numbers: dict[str, int]) -> NDArray[np.intp]:
    """For each cell, the number of its key in `numbers`, which grows as needed."""
    texts, codes = cells.column.categories, cells.array
    if cells.column.kind.is_ordered:  # a feature that gives numbers where text was expected
        distinct, codes = np.unique(cells.array, return_inverse=True)
        texts = tuple(map(plain_text, distinct.tolist()))
    found = [numbers.setdefault(category_key(text), len(numbers)) for text in texts]
    return np.array([*found, _NO_CODE])[codes]


def _number(constant: Constant) -> float:
    value = constant.value
    return to_days(value) if isinstance(value, datetime) else float(value)


def _calculate(left: Cells, operation: str, right: Cells) -> Cells:
    with np.errstate(all="ignore"):
        result = _OPERATIONS[operation](left.array, right.array)
    result[np.isinf(result)] = np.nan
    is_date = (left.column.kind is Kind.DATE) != (right.column.kind is Kind.DATE)
    return Cells(Column("", Kind.DATE if is_date else Kind.NUMBER), result)
