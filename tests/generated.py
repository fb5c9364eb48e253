"""Hypothesis strategies for programs with tables that probe them, built without the parser."""

import math
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl
from hypothesis import strategies as st

from symrules.data.table import MISSING_CODE, Cells, Table
from symrules.program import Program
from symrules.rules import (
    ALWAYS,
    And,
    Arithmetic,
    Between,
    Compare,
    Concept,
    Constant,
    Declaration,
    Define,
    Direction,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Odds,
    Or,
    Rule,
    RuleFile,
    Score,
    ScoreRule,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Reading, Target, label_key, to_days

NAMES = [
    *("x", "age", "Age", "debt %", "debt $", "net income", "length", "is", "then", "true"),
    *("select", "value", "fires", "Case", "_", "2nd", "owner's", 'say "hi"', "back`tick"),
    *("a\\b", "two\nlines", "<b>&", "a -- b", "# no", "[]", "année", "年齢", "🙂"),
]
CATEGORIES = [
    *("own", "Own", "rent", "none", "rent, shared", "0<=X<200", "owner's", 'a "b"', "a\\b"),
    *("[]", "two\nlines", "01", "1", "1.0", "-", "true", "missing", "and", "2024-03-01", "`"),
    *("100%", "end\\", "</td>", "'); --", "refusé", "日本", "🙂"),
]
ACCENTED = ["Île", "İzmir", "izmir", "straße", "ΟΔΟΣ", "Київ", "Hà Nội", "서울"]
UNSEEN = "never seen"
WHOLE_NUMBERS = [0.0, 1.0, 2.0, -1.0, 3.0, 18.0, 65.0, -5.0, 2.0**31, 2.0**53]
NUMBERS = [*WHOLE_NUMBERS, 0.1, 0.3, 0.1 + 0.2, 0.5, -2.5, 1 / 3, 2e-7, -3e-6, 1e22, 123456.789]
POINTS = [1.0, 2.0, -1.0, 0.0, 3.0, -5.0, 18.0, 47.0, -1e9]
EXTREME_NUMBERS = [1e308, -1e308, 1e-300]
GAP_CODES = {Kind.NUMBER: "-999", Kind.INTEGER: "-999", Kind.DATE: "9999-12-31", Kind.TEXT: "unk"}
DAY_COUNTS = [0.0, 1.0, -1.0, 30.0, 366.0, 0.5]
DATES = [
    *(datetime(2024, 3, 1), datetime(2024, 2, 29), datetime(2024, 3, 31), datetime(2023, 3, 1)),
    *(datetime(1969, 12, 31), datetime(1900, 2, 28), datetime(2024, 3, 1, 12)),
    *(datetime(2024, 2, 29, 23, 59, 59), datetime(2024, 3, 1, 0, 0, 0, 250_000)),
]
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]
RANGES = [(a, b) for pair in (("<", "<="), (">", ">=")) for a in pair for b in pair]


@st.composite
def cases(
    draw,
    *,
    ascii_only=False,
    regression=None,
    kinds=tuple(Kind),
    arithmetic=True,
    extremes=False,
    mixed_labels=False,
    categories=CATEGORIES,
    gap_codes=False,
    scores=False,
    directions=False,
    max_rules=5,
    n_rows=40,
):
    """A Program and a Table with its columns: gaps, unseen categories, values on thresholds.

    `regression=None` draws either task. Without `arithmetic`, every test compares one column
    with constants. `extremes` adds numbers whose arithmetic overflows, and `mixed_labels` lets
    one target have labels of several types. With `scores` there is at least one score.
    """
    names = draw(st.permutations(_spellings(NAMES, ascii_only)))
    categories = _spellings(categories, ascii_only)
    numbers = NUMBERS + EXTREME_NUMBERS * extremes
    if regression is None:
        regression = draw(st.integers(0, 4)) == 4
    classes = () if regression else draw(_classes(categories, mixed_labels))
    target = Target(names.pop(), classes)
    column_kinds = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=5))
    columns = [_column(draw, names.pop(), kind, categories) for kind in column_kinds]
    if gap_codes:
        columns = [
            replace(c, reading=Reading((GAP_CODES[c.kind],))) if c.kind in GAP_CODES else c
            for c in columns
        ]

    writer = _Writer(draw, columns, numbers, arithmetic)
    defines = [writer.define(names.pop()) for _ in range(draw(st.integers(0, 3)))]
    outcomes = st.sampled_from(classes or numbers)
    default = [Rule(ALWAYS, draw(outcomes))]
    if scores:
        if draw(st.booleans()):
            defines += writer.score(names.pop())
            defines.append(writer.define(names.pop()))
        if regression:
            defines += writer.score(target.name, is_whole=False)
            default = []
        else:
            odds = Odds(classes[0], Constant(20.0), classes[1] if classes[2:] else None)
            defines += writer.score(names.pop(), draw(st.sampled_from([odds, None])))
        # A direction drawn at random is seldom kept, and a model that breaks one does not run.
        ordered = [column.name for column in columns if column.kind.is_ordered and directions]
        subject = classes[-1] if classes else target.name
        defines += [Direction(draw(st.booleans()), subject, name) for name in ordered[:1]]
    rules = [
        Rule(writer.condition(), draw(outcomes), names.pop() if draw(st.booleans()) else None)
        for _ in range(draw(st.integers(0, max_rules)))
    ]
    declarations = map(Declaration, [target, *columns])
    file = RuleFile(target.name, (*declarations, *defines, *rules, *default))
    program = Program(file, target, {column.name: column for column in columns}, {})

    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    cells = (_cells(column, rng, n_rows, numbers, writer.thresholds) for column in columns)
    return program, Table.of(cells, n_rows)


@st.composite
def raw_cases(draw, **options):
    """A Program, and its columns as lists of cells that nobody has cleaned.

    A column holds typed values, or else text in any case, spacing and Unicode form. A gap may be
    spelled as its column's code.
    """
    pool = draw(st.sampled_from([CATEGORIES, ACCENTED, ["1", "1.0", "02", "3", "1.50", "true"]]))
    program, table = draw(cases(categories=pool, gap_codes=True, n_rows=20, **options))
    rng, rows = draw(st.randoms(use_true_random=True)), to_rows(table)
    columns = {}
    for column in table.columns:
        spell = _as_text if column.kind is Kind.TEXT or draw(st.booleans()) else _as_typed
        columns[column.name] = [spell(row[column.name], column.kind, rng) for row in rows]
        if column.kind is Kind.TEXT and "02" in pool and draw(st.booleans()):
            columns[column.name] = rng.choices([1.0, 2.0, 3.0, 1.5, 7.0, None], k=len(rows))
    return program, columns


def _as_typed(value, kind, rng):
    if value is None and kind.is_ordered and rng.random() < 0.5:
        return (datetime.fromisoformat if kind is Kind.DATE else float)(GAP_CODES[kind])
    return value


def _as_text(value, kind, rng):
    if value is None:
        words = [] if kind is Kind.TEXT else ["", " ", "NA", "null", "NaN"]
        return rng.choice([None, GAP_CODES.get(kind), *words])
    if kind is Kind.TEXT:
        spellings = [value, value.upper(), value.lower(), unicodedata.normalize("NFD", value)]
        spellings += [" ".join(value), f"{value}.00"]
    elif kind is Kind.BOOLEAN:
        spellings = ["TRUE", "t", "Yes", "1"] if value else ["False", "F", "no", "0"]
    elif kind is Kind.DATE:
        ahead = value.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=5, minutes=30)))
        spellings = [str(value), str(value).removesuffix(" 00:00:00"), str(ahead)]
        spellings.append(f"{value.isoformat()}Z")
    else:
        spellings = [repr(value), f"{value:.17E}"]
    return rng.choice(["{}", "{}", " {} ", "\t{}\r\n", "\xa0{}"]).format(rng.choice(spellings))


def to_rows(table):
    """A table as a list of dicts, with None for a gap."""
    return [
        {name: cells.value(row) for name, cells in table.cells.items()}
        for row in range(table.n_rows)
    ]


def to_frame(table):
    """A table as a polars frame, with nulls for gaps."""
    types = {Kind.DATE: pl.Datetime("ms"), Kind.BOOLEAN: pl.Boolean, Kind.TEXT: pl.String}
    schema = {column.name: types.get(column.kind, pl.Float64) for column in table.columns}
    return pl.DataFrame(to_rows(table), schema=schema)


def _spellings(texts, ascii_only):
    return [text for text in texts if text.isascii() or not ascii_only]


def _some(values, least, most):
    distinct = st.lists(st.sampled_from(values), min_size=least, max_size=most, unique_by=label_key)
    return distinct.map(tuple)


def _classes(categories, mixed):
    pools = [categories, [0, 1, -1, 7, 10**12], [1.0, 0.0, -2.5, 0.1, 2e-7], [False, True]]
    if mixed:
        pools.append([1, 1.0, "1", True, "true"])
    return st.one_of(_some(pool, 2, min(4, len(pool))) for pool in pools)


def _column(draw, name, kind, categories):
    if kind is Kind.TEXT:
        return Column(name, kind, draw(_some(categories, 2, 4)))
    return Column(name, kind, BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else ())


def _cells(column, rng, n_rows, numbers, thresholds):
    gaps = rng.random(n_rows) < rng.choice([0.0, 0.2, 1.0], p=[0.2, 0.75, 0.05])
    if not column.kind.is_ordered:
        if column.kind is Kind.TEXT:
            column = Column(column.name, column.kind, (*column.categories, UNSEEN))
        codes = rng.integers(len(column.categories), size=n_rows, dtype=np.int32)
        return Cells(column, np.where(gaps, np.int32(MISSING_CODE), codes))
    if column.kind is Kind.DATE:
        pool = [to_days(moment) for moment in DATES]
    elif column.kind is Kind.INTEGER:
        pool = WHOLE_NUMBERS + [x for x in thresholds if x in WHOLE_NUMBERS]
    else:
        beside = [math.nextafter(x, way) for x in thresholds if x for way in (-math.inf, math.inf)]
        pool = [*numbers, 0.0, math.inf, -math.inf, *thresholds * 3, *beside]
    return Cells(column, np.where(gaps, np.nan, rng.choice(pool, n_rows)))


class _Writer:
    """Draws well-typed expressions in the shape that the parser gives them."""

    def __init__(self, draw, columns, numbers, arithmetic):
        self.draw, self.numbers, self.arithmetic = draw, numbers, arithmetic
        self.subjects = list(columns)
        self.concepts = []
        self.thresholds = []

    def pick(self, choices):
        return self.draw(st.sampled_from(choices))

    def named(self, *kinds):
        return [Name(subject.name) for subject in self.subjects if subject.kind in kinds]

    def define(self, name):
        ordered = [subject for subject in self.subjects if subject.kind.is_ordered]
        if self.arithmetic and ordered and self.pick([True, False]):
            term, typed = self.calculation(self.pick(ordered), 2)
            self.subjects.append(Column(name, typed.kind))
            return Define(name, term)
        define = Define(name, self.condition())
        self.concepts.append(Concept(name))
        return define

    def score(self, name, odds=None, is_whole=True):
        """A score and its rules. Later tests often read it."""
        amounts = st.sampled_from(POINTS if is_whole else NUMBERS).map(Constant)
        numbers = [each for each in self.subjects if each.kind in (Kind.NUMBER, Kind.INTEGER)]
        rules = []
        for _ in range(self.pick([3, 0, 1, 6])):
            amount = self.draw(amounts)
            if not is_whole and numbers and self.pick([True, False]):
                term = Name((subject := self.pick(numbers)).name)
                product = Arithmetic(amount, "*", term)
                amount = self.pick([product, term, self.calculation(subject, 2)[0]])
            body = ALWAYS if self.pick([False, False, True]) else self.condition(1)
            rules.append(ScoreRule(body, name, amount))
        ends = sorted([self.draw(amounts), self.draw(amounts)], key=lambda end: end.value)
        self.subjects += [Column(name, Kind.NUMBER)] * 2
        return [Score(name, self.draw(amounts), odds, self.pick([None, tuple(ends)])), *rules]

    def condition(self, depth=2, inside=None):
        shape = self.pick([None, None, And, And, Or, Not]) if depth else None
        if shape is Not:
            return Not(self.condition(depth - 1))
        if shape is None or shape is inside:
            return self.test()
        return shape(tuple(self.condition(depth - 1, shape) for _ in range(self.pick([2, 2, 3]))))

    def test(self):
        if self.concepts and self.pick([False, False, True]):
            return self.pick(self.concepts)
        subject = self.pick(self.subjects)
        term, ordered = Name(subject.name), subject.kind.is_ordered
        if ordered and self.arithmetic and self.pick([False, False, True]):
            term, subject = self.calculation(subject, 2)
        comparison = self.pick(COMPARISONS if ordered else COMPARISONS[:2])
        shapes = ["constant", "constant", "member", "missing"] + ["range", "reversed"] * ordered
        match self.pick(shapes + ["columns"] * self.arithmetic):
            case "member":
                values = dict.fromkeys(self.constant(subject) for _ in range(self.pick([1, 2, 3])))
                return Member(term, tuple(values), self.pick([False, True]))
            case "missing":
                return Missing(term, self.pick([False, True]))
            case "range":
                first, second = self.pick(RANGES)
                ends = self.constant(subject), self.constant(subject)
                left, right = sorted(ends, key=lambda end: end.value, reverse=">" in first)
                return Between(left, first, term, second, right)
            case "reversed":
                return Compare(self.constant(subject), comparison, term)
            case "columns" if self.named(subject.kind):
                return Compare(term, comparison, self.pick(self.named(subject.kind)))
        return Compare(term, comparison, self.constant(subject))

    def constant(self, subject):
        match subject.kind:
            case Kind.TEXT:
                return Constant(self.pick(subject.categories))
            case Kind.BOOLEAN:
                return Constant(self.pick([True, False]))
            case Kind.DATE:
                return Constant(self.pick(DATES))
        self.thresholds.append(self.pick(self.numbers))
        return Constant(self.thresholds[-1])

    def calculation(self, subject, depth):
        """Arithmetic on an ordered subject, and a nameless column of the result's type."""
        term, number = Name(subject.name), Column("", Kind.NUMBER)
        if subject.kind is Kind.DATE:
            if self.pick([True, False]):
                earlier = self.pick([*self.named(Kind.DATE), self.constant(subject)])
                return Arithmetic(term, "-", earlier), number
            return Arithmetic(term, self.pick("+-"), Constant(self.pick(DAY_COUNTS))), subject
        if depth > 1 and self.pick([False, True]):
            term, _ = self.calculation(subject, depth - 1)
        operation = self.pick(["/", "+", "-", "*", "/", Negative])
        if operation is Negative:
            return Negative(term), number
        other = self.pick([*self.named(Kind.NUMBER, Kind.INTEGER), self.constant(number)])
        left, right = self.pick([(term, other), (other, term)])
        return Arithmetic(left, operation, right), number
