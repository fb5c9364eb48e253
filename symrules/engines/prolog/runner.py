"""A program loaded into Prolog. This is a cache for one process: a model is plain data."""

import math
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.cells.matching import Categories
from symrules.data.table import MISSING_CODE, Cells, Table
from symrules.engines.prolog import terms
from symrules.engines.prolog.categories import categories_for, spelling
from symrules.engines.prolog.declarations import declaration_clauses
from symrules.engines.prolog.engine import TimeLimitError, changing, own_engine
from symrules.engines.prolog.jobs import CHUNK_ROWS, Job, RowError
from symrules.engines.prolog.modules import Module
from symrules.engines.prolog.rows import Rows, cell_text, row_term
from symrules.engines.prolog.scoring import Scoring
from symrules.engines.prolog.standalone import program_clauses
from symrules.errors import DataError, KnowledgeError, PrologError, quoted
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, category_key, plain_text

_runners: dict[int, "Runner"] = {}


def runner_for(program: Program) -> "Runner":
    """The program's runner, loaded on first use and freed with the program."""
    key = id(program)
    if key not in _runners:
        with changing:
            if key not in _runners:
                # A copy, or the runner would keep the program alive.
                _runners[key] = Runner(replace(program))
                weakref.finalize(program, _runners.pop, key).atexit = False
    return _runners[key]


def with_concepts(program: Program, table: Table) -> Table:
    """The table with a column for each Prolog concept and feature that the program uses."""
    return runner_for(program).extend(table) if program.knowledge else table


def _module_for(program: Program) -> Module:
    """A module with the program's clauses, and the facts of any related data that it holds."""
    if not (program.file.relations or program.related):
        return Module(program_clauses(program))
    from symrules.engines.prolog.facts import embedded_clauses, load_facts

    module = Module(embedded_clauses(program) + program_clauses(program))
    if program.related:
        load_facts(program, module.name)
    return module


class Runner:
    """Answers questions about rows by running a program's clauses in a private module."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._module = _module_for(program)
        self.module = self._module.name
        self._layouts: dict[tuple[str, ...], str] = {}
        self._jobs: dict[tuple[str, str, bool], Job] = {}
        self._installed: set[str] = set()
        self._scoring = Scoring(program) if program.file.scores else None
        self._rule_indices = {name: i for i, name in enumerate(program.file.rule_names)}
        if program.knowledge:
            texts = terms.listing(terms.string(source.text) for source in program.knowledge)
            trust = terms.label(any(source.trusted for source in program.knowledge))
            with own_engine() as engine:
                engine.ask("knowledge", "add_knowledge", self.module, texts, trust)
            self.admit_lists()

    def admit_lists(self) -> None:
        """Let the module read cases that are lists. A table's rows do without that."""
        self.install("declarations", lambda: declaration_clauses(self.program))

    def install(self, key: str, make_text: Callable[[], str]) -> None:
        """Add more clauses, unless that was done under this key."""
        with changing, own_engine() as engine:
            if key not in self._installed:
                engine.ask("models", "add_clauses", self.module, terms.string(make_text()))
                self._installed.add(key)

    def decide(self, table: Table) -> NDArray[np.intp]:
        """The index of the rule that decides each row."""
        return self.decide_with_points(table)[0]

    def decide_with_points(self, table: Table) -> tuple[NDArray[np.intp], NDArray[Any] | None]:
        """As `decide`, with each row's points if there is a score."""
        try:
            if self._scoring is None:
                return self._answers("rules", table).astype(np.intp), None
            rules, points = self._scoring.run(lambda ask: self._answers(ask, table).astype(float))
            return rules.astype(np.intp), points
        except RowError as error:
            # Asking each concept alone on that row raises an error that names the one at fault.
            self.extend(table.take(slice(error.row, error.row + 1)))
            number = table.row_numbers[error.row]
            raise KnowledgeError(f"the rules failed on row {number}: {error}") from None
        except TimeLimitError as error:
            if not lower(self.program).queries:
                raise self._failure(self._used(), "", error) from None
            raise DataError(
                f"Prolog gave up on the joins of up to {CHUNK_ROWS:,} rows, as {error}; let each "
                "atom share a column or a variable with another, narrow it with a test, or try "
                '--engine numpy (engine="numpy")'
            ) from None

    def decide_row(
        self, names: tuple[str, ...], cells: Sequence[float | str | None]
    ) -> tuple[int, float | None]:
        """As `decide_with_points`, for one row of a program without Prolog knowledge."""
        if self._scoring is None:
            return self._row_answer(names, cells, "rules"), None
        rule, points = self._scoring.run(partial(self._row_answer, names, cells))
        return int(rule), points

    def _row_answer(
        self, names: tuple[str, ...], cells: Sequence[float | str | None], question: str
    ) -> Any:
        job = self._job(question, names, has_gaps=True)
        row = row_term(job.layout, map(cell_text, cells))
        with own_engine() as engine:
            answer = engine.ask("rows", "first_row", f"{self.module}:{job.name}", row)
            return job.answer_carefully(engine, row) if answer == "retry" else answer

    def extend(self, table: Table, names: Iterable[str] | None = None) -> Table:
        """The table with a column for each concept and feature named: by default, those in use."""
        added = []
        for name in self._used() if names is None else names:
            kind = "feature" if name in self.program.features else "concept"
            try:
                answers = self._answers(f"{kind}({terms.atom(name)})", table)
            except RowError as error:
                where = f" on row {table.row_numbers[error.row]}"
                raise self._failure([name], where, error) from None
            except TimeLimitError as error:
                raise self._failure([name], "", error) from None
            if kind == "concept":
                column = Column(name, Kind.BOOLEAN, BOOLEAN_CATEGORIES)
                added.append(Cells(column, answers.astype(np.int32)))
            else:
                named = categories_for(self.program, name)
                added.append(_feature_cells(self.program.features[name], named, answers))
        return replace(table, cells=table.cells | {each.column.name: each for each in added})

    def rows(self, table: Table) -> Rows:
        return Rows(table, self._layout(tuple(table.cells)), partial(spelling, self.program))

    def _used(self) -> list[str]:
        names = self.program.names_under(self.program.expressions) if self.program.knowledge else ()
        return [name for name in names if name in self.program.prolog_names]

    def _failure(self, names: list[str], where: str, error: PrologError) -> KnowledgeError:
        program = self.program
        culprits = " or ".join(
            f"{terms.atom(name)}/{1 + (name in program.features)} in "
            f"{program.prolog_names[name].path.name}"
            for name in names
        )
        return KnowledgeError(f"{culprits} failed{where}: {error}")

    def _answers(self, question: str, table: Table) -> NDArray[Any]:
        has_gaps = not all(cells.known.all() for cells in table.cells.values())
        return self._job(question, tuple(table.cells), has_gaps).answers(self.rows(table))

    def _layout(self, names: tuple[str, ...]) -> str:
        if names not in self._layouts:
            with changing, own_engine() as engine:
                if names not in self._layouts:
                    layout = f"row_{len(self._layouts)}"
                    columns = terms.listing(map(terms.atom, names))
                    engine.ask("rows", "add_layout", self.module, layout, columns)
                    self._layouts[names] = layout
        return self._layouts[names]

    def _job(self, question: str, names: tuple[str, ...], has_gaps: bool) -> Job:
        key = question, (layout := self._layout(names)), has_gaps
        if key not in self._jobs:
            with changing, own_engine() as engine:
                if key not in self._jobs:
                    name = terms.atom(f"$job {len(self._jobs)}")
                    gaps = terms.label(has_gaps)
                    columns = terms.listing(f"'-'({terms.atom(each)},{gaps})" for each in names)
                    is_scored = question.startswith("scored(")
                    engine.ask(
                        "scoring" if is_scored else "unfold",
                        "compile_job",
                        self.module,
                        name,
                        question,
                        layout,
                        columns,
                    )
                    guarded = not (question == "rules" or is_scored) or bool(self._used())
                    self._jobs[key] = Job(
                        self.module,
                        name,
                        question,
                        layout,
                        guarded,
                        self._rule_indices,
                        joins=bool(self.program.file.relations),
                    )
        return self._jobs[key]


def _feature_cells(expected: Column, named: Categories, answers: NDArray[Any]) -> Cells:
    """A feature's values, typed by what they are: numbers, Booleans or other atoms."""
    values = answers.tolist()
    known = [value for value in values if value == value]
    if not known and not expected.kind.is_ordered:
        return Cells(expected, np.full(len(values), MISSING_CODE, np.int32))
    are_numbers = all(isinstance(value, Real) and not isinstance(value, bool) for value in known)
    if are_numbers and not named.names:
        numbers = np.array([_as_float(value) for value in values])
        kind = expected.kind if expected.kind.is_ordered else Kind.NUMBER
        return Cells(Column(expected.name, kind), numbers)
    allowed = (str, Real) if named.names else (str, bool)
    odd = [value for value in known if not isinstance(value, allowed)]
    if odd or expected.kind.is_ordered:
        raise KnowledgeError(
            f"the feature {quoted(expected.name)} must give only numbers or only atoms, as the "
            f"rules expect, but gave {quoted(str((odd or known)[0])[:60])}"
        )
    texts = _feature_categories(set(known), named)
    is_boolean = not named.names and all(isinstance(value, bool) for value in texts)
    categories = BOOLEAN_CATEGORIES if is_boolean else tuple(sorted(set(texts.values())))
    code_of = {category: code for code, category in enumerate(categories)}
    codes = [code_of[texts[value]] if value == value else MISSING_CODE for value in values]
    column = Column(expected.name, Kind.BOOLEAN if is_boolean else Kind.TEXT, categories)
    return Cells(column, np.array(codes, np.int32))


def _feature_categories(values: set[Any], named: Categories) -> dict[Any, str]:
    """Each value's category. Spellings of one are merged, as a rule that names it would do."""
    first_spellings: dict[str, str] = {}
    categories = {}
    for value in sorted(values, key=plain_text):
        text, code = plain_text(value), named.find(value)
        if code is None:
            categories[value] = first_spellings.setdefault(category_key(text), text)
        else:
            categories[value] = named.names[code]
    return categories


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
