"""What is known before learning: declarations, concepts, expert rules and bans."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from symrules.data.conform import conform
from symrules.data.table import Cells, Table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.engines.prolog.knowledge import read_knowledge
from symrules.engines.prolog.runner import runner_for
from symrules.errors import DataError, OptionError, RuleError, notice, quoted, suggestion
from symrules.language.checker import check_file
from symrules.language.loader import Inliner
from symrules.language.printer import print_statement
from symrules.program import Program, PrologFile
from symrules.rules import (
    ALWAYS,
    FORMAT_VERSION,
    Blank,
    Comment,
    Compare,
    Concept,
    Condition,
    Constant,
    Declaration,
    Direction,
    Name,
    Relation,
    Rule,
    RuleFile,
    Score,
    ScoreRule,
    Statement,
    Term,
    Use,
    all_of,
    conjuncts,
    without_spare_blanks,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Label, Target, category_key, label_key
from symrules.training.privacy import without_private_values


class Prior:
    """A model that lacks only its learned rules, and the table as its knowledge extends it.

    Attributes
    ----------
    program
        The declarations and the knowledge, with a stand-in for the default.
    table
        The training table, and a column for each concept and derived value.
    testable
        The columns that a learner may test. Concepts come first, and so win ties.
    directions
        Lines to end the model with, beside those of the knowledge.
    """

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        table: Table,
        target: Target,
        find_hidden: Callable[[Sequence[PrologFile]], Collection[str]],
        is_named: bool,
        trust: bool,
    ) -> None:
        inliner = Inliner(Path(), target.name if is_named else "")
        known = inlined(inliner, paths)
        inliner.target_name = _target_name(inliner.target_name, target.name, table)
        self._knowledge = inliner.knowledge(partial(read_knowledge, trust=trust))
        self._has_knowledge = bool(paths)
        self._hidden = hidden = find_hidden(self._knowledge)
        self._target = replace(target, name=inliner.target_name)
        self._columns = {c.name: _unlisted(c) if c.name in hidden else c for c in table.columns}
        self._listed: dict[str, tuple[str, ...]] = {}
        self._statements = self._take_declarations(known)
        self.directions: list[Direction] = []
        self._offered_costs: dict[str, int] = {}
        if any(isinstance(each, Score) and each.name == self._target.name for each in known):
            raise OptionError(
                f"the knowledge's score {quoted(self._target.name)} already predicts the target, "
                "so nothing is left to learn; rename that score, or leave the file out"
            )
        self.program = self._program([Rule(ALWAYS, next(iter(target.classes), 0.0))])
        table = self._matching_knowledge(table)
        derived = self._derived_columns(table)
        self.table = _with_first(derived, table)
        self.testable = [name for name in self.table.cells if name not in hidden]

    @property
    def concept_costs(self) -> dict[str, int]:
        file = self.program.file
        names = [name for source in self._knowledge for name in source.concepts]
        names += [name for name, body in file.defines.items() if not isinstance(body, Term)]
        return {name: file.count_conditions(Concept(name)) for name in names} | self._offered_costs

    @property
    def directed_columns(self) -> list[str]:
        return [line.column for line in (*self.program.file.directions, *self.directions)]

    def offer(self, columns: Sequence[Cells], costs: Sequence[int]) -> None:
        """Let the learner test more columns, each at the cost of so many conditions.

        They come last, so that a plain column or the knowledge wins a tie.
        """
        added = {cells.column.name: cells for cells in columns}
        self._offered_costs = dict(zip(added, costs, strict=True))
        self.table = replace(self.table, cells=self.table.cells | added)
        self.testable += added

    def hide_readers_of(self, names: Collection[str]) -> None:
        """Keep from the learner every concept and derived value that may read one of these."""

        def reads_one(name: str) -> bool:
            under = self.program.names_under([Name(name)])
            files = [file for each, file in self.program.prolog_names.items() if each in under]
            read = {*under, *(column for file in files for column in file.reads)} - {name}
            return any(file.reads_any for file in files) or not read.isdisjoint(names)

        if names:
            self.testable = [name for name in self.testable if not reads_one(name)]

    def rows_left(self) -> NDArray[np.intp] | None:
        """The rows that no expert rule decides; None if there are no expert rules."""
        n_expert = len(self.program.rules) - 1
        if n_expert == 0:
            return None
        return np.flatnonzero(Evaluator(self.program, self.table).decide() == n_expert)

    def forced(self, positive: Label, negative: Label) -> NDArray[np.int8]:
        """1 where expert rules or bans make a row `positive`, -1 where they rule that out."""
        program, forced = self.program, np.zeros(self.table.n_rows, np.int8)
        evaluator = Evaluator(program, self.table)
        for label, sign in (negative, 1), (positive, -1):
            for ban in program.file.bans:
                if label_key(ban.outcome) == label_key(label):
                    forced[evaluator.holds(ban.body)] = sign
        for rule in reversed(program.rules[:-1]):
            is_positive = label_key(rule.outcome) == label_key(positive)
            forced[evaluator.holds(rule.body)] = 1 if is_positive else -1
        return forced

    def unused_name(self, name: str) -> str:
        return _unused(name, {self._target.name, *self.table.cells, *self.program.file.scores})

    def joined_with(self, learned: Sequence[Statement], preference: Sequence[Label]) -> Program:
        """The whole model, with the learned rules amended to meet the bans."""
        for relation in (each for each in learned if isinstance(each, Relation)):
            self._require_same_columns(relation)
        program = self._program(learned)
        if program.file.bans:
            program = self._keeping_bans(program, learned, preference)
        return without_private_values(program, self.table, self._hidden, self._listed)

    def _keeping_bans(
        self, program: Program, learned: Sequence[Statement], preference: Sequence[Label]
    ) -> Program:
        from symrules.analysis.bans import meet_bans

        n_expert = len(self.program.rules) - 1
        classes = program.target.classes
        ranked = {label_key(label): label for label in (*preference, *classes)}
        rules = meet_bans(program, n_expert, list(ranked.values()))[n_expert:]
        return self._program([*(each for each in learned if not isinstance(each, Rule)), *rules])

    def _require_same_columns(self, ours: Relation) -> None:
        """The knowledge's line for a table replaces ours, and learned atoms may go by position."""
        tables = {r.name: r.columns for r in self.table.related.relations if not r.is_facts}
        for known in (each for each in self._statements if isinstance(each, Relation)):
            names = tuple(column.name for column in known.columns)
            if known.name == ours.name and tables.get(ours.name, names) != names:
                raise RuleError(
                    f"learned rules read {quoted(ours.name)} too, so this line must list all its "
                    f"columns in order: {print_statement(ours, '')}",
                    known.at,
                )

    def _take_declarations(self, known: Sequence[Statement]) -> list[Statement]:
        """The data gives the types, but knowledge may name classes and categories that it lacks."""
        rest: list[Statement] = []
        for previous, statement in zip([Blank(), *known], known, strict=False):
            match statement:
                case Declaration(Target(_, classes)) if self._target.classes:
                    labels = {label_key(label): label for label in self._target.classes + classes}
                    self._target = replace(self._target, classes=tuple(labels.values()))
                case Declaration(Column(name, _, categories)) if name in self._columns:
                    column, self._listed[name] = self._columns[name], categories
                    if column.kind is Kind.TEXT and column.categories:
                        seen = set(map(category_key, column.categories))
                        more = tuple(each for each in categories if category_key(each) not in seen)
                        self._columns[name] = replace(column, categories=column.categories + more)
                case Declaration():
                    pass
                case Comment(text, True) if isinstance(previous, Declaration):
                    rest.append(Comment(text))
                case _:
                    rest.append(statement)
        return rest

    def _program(self, learned: Sequence[Statement]) -> Program:
        if any(source.features for source in self._knowledge):
            learned = [
                replace(each, body=self._quoting_columns(each.body))
                if isinstance(each, Rule | ScoreRule)
                else each
                for each in learned
            ]
        declarations = [Declaration(self._target), *map(Declaration, self._columns.values())]
        known = {_signature(each) for each in self._statements if isinstance(each, Relation)}
        relations = [e for e in learned if isinstance(e, Relation) and _signature(e) not in known]
        learned = [each for each in learned if not isinstance(each, Relation)]
        statements = [*declarations, *relations, Blank(), *self._statements, Blank(), *learned]
        statements += [Blank(), *self.directions]
        file = RuleFile(self._target.name, without_spare_blanks(statements), format=FORMAT_VERSION)
        if self._has_knowledge or relations:
            return check_file(file, self._knowledge)
        # A learner's own rules are well typed, and checking them would only cost time.
        return Program(file, self._target, self._columns, {})

    def _quoting_columns(self, body: Condition) -> Condition:
        """No declaration lists a feature's values, so one that names a column needs quotes."""
        tests = list(conjuncts(body))
        for index, test in enumerate(tests):
            match test:
                case Compare(Name(name), _, Constant(str(word))) if name not in self._columns:
                    if word in self._columns or word in self.table.cells:
                        tests[index] = replace(test, right=Constant(word, quoted(word)))
        return all_of(tests)

    def _matching_knowledge(self, table: Table) -> Table:
        """Cells of unlisted columns match the values that knowledge names, as in prediction."""
        named = self.program.named_categories if self._has_knowledge else ()
        wanted = [self.program.column(name) for name in named if name in table.cells]
        return replace(table, cells=table.cells | conform(table, wanted).cells)

    def _derived_columns(self, table: Table) -> list[Cells]:
        program = self.program
        offered = list(program.prolog_names)
        if self._knowledge and not offered:
            notice(
                f"{self._knowledge[0].path.name} offers the learner nothing; "
                "name a predicate in a line concept(name). or feature(name)."
            )
        if offered:
            inputs = [column.name for column in program.inputs(list(table.cells))]
            self._require_columns(table)
            extended = runner_for(program).extend(table.select(inputs), offered)
            table = replace(table, cells=table.cells | extended.cells)
        evaluator = Evaluator(program, table)
        concepts = [
            Cells(
                Column(name, Kind.BOOLEAN, BOOLEAN_CATEGORIES),
                evaluator.holds(Concept(name)).astype(np.int32),
            )
            for name in self.concept_costs
        ]
        for cells in concepts:
            _notice_if_constant(cells)
        names = [n for n in (*offered, *program.file.defines) if n not in self.concept_costs]
        values = {name: evaluator.cells(Name(name)) for name in names}
        return concepts + [Cells(replace(c.column, name=n), c.array) for n, c in values.items()]

    def _require_columns(self, table: Table) -> None:
        for source in self._knowledge:
            for name in source.reads:
                if name not in table.cells:
                    raise DataError(
                        f"{source.path.name} reads the column {quoted(name)}, which the table "
                        f"lacks{suggestion(name, table.cells)}"
                    )


def inlined(inliner: Inliner, paths: Sequence[str | os.PathLike[str]]) -> Sequence[Statement]:
    """The statements of the knowledge files."""
    return inliner.inline([Use(os.fspath(path)) for path in paths], Path("<knowledge>"))


def _with_first(columns: Sequence[Cells], table: Table) -> Table:
    return replace(table, cells={cells.column.name: cells for cells in columns} | table.cells)


def _signature(relation: Relation) -> tuple[str, int]:
    return relation.name, len(relation.columns)


def _unused(name: str, taken: Collection[str]) -> str:
    return next(free for length in count() if (free := name + "_" * length) not in taken)


def _target_name(given: str, default: str, table: Table) -> str:
    """Unnamed labels take their name from the knowledge. No column may have the same."""
    name = _unused(given or default, table.cells)
    if given and name != given:
        notice(
            f"{quoted(given)} names both the target and an input, so the target is called "
            f"{quoted(name)}; if they are the same column, drop it from X"
        )
    return name


def _notice_if_constant(concept: Cells) -> None:
    if concept.array.min() == concept.array.max():
        rows = "every row" if concept.array[0] else "no row"
        notice(
            f"the concept {quoted(concept.column.name)} holds for {rows}, so it tells the learner "
            "nothing; check its definition"
        )


def _unlisted(column: Column) -> Column:
    """Knowledge may name any value of an identifier or an ignored column, seen or not."""
    return replace(column, categories=()) if column.kind is Kind.TEXT else column
