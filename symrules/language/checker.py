"""From statements to a typed program, or to a list of its faults."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from symrules.errors import Position, RuleError, quoted, suggestion
from symrules.language.ambiguity import refuse_ambiguous_words
from symrules.language.expressions import TOO_DEEP
from symrules.language.inference import infer_kinds
from symrules.language.recovery import MAX_FAULTS
from symrules.language.relation_names import type_clues, with_fields, with_implied_relations
from symrules.language.scope import Scope
from symrules.language.score_checks import (
    check_direction,
    check_odds_have_two_classes,
    check_score,
    check_score_rule,
)
from symrules.language.words import print_label, print_name
from symrules.program import Program, PrologFile
from symrules.rules import (
    DEFAULT_NAME,
    MAX_DEPTH,
    ROWS,
    Ban,
    Concept,
    Condition,
    Declaration,
    Define,
    Direction,
    Expression,
    Name,
    Negative,
    Relation,
    Rule,
    RuleFile,
    Score,
    ScoreRule,
    Statement,
    Term,
    Verdict,
    children,
    names_in,
)
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Label, Target, label_key, label_order
from symrules.support.collector import collector_paused

MAX_SIZE = 100_000
_RESERVED_RULE_NAME = re.compile(f"r[0-9]+|{DEFAULT_NAME}")
# Kept only in a file with scores, since files without them have always been free to use these.
_SCORE_RULE_NAME = re.compile("s[0-9]+")


@collector_paused()
def check_file(file: RuleFile, knowledge: Sequence[PrologFile] = ()) -> Program:
    """Check names, values and types. Raises the first fault, with all of them in `faults`."""
    checker = _Checker(with_fields(file) if file.relations else file, tuple(knowledge))
    with checker.noting_faults():
        program = checker.check()
        refuse_ambiguous_words(program, checker.scope.values)
    if checker.faults:
        if completed := with_implied_relations(file):
            return check_file(completed, knowledge)
        checker.faults[0].faults = tuple(checker.faults)
        raise checker.faults[0]
    return program


class _Checker:
    def __init__(self, file: RuleFile, knowledge: tuple[PrologFile, ...]) -> None:
        self.file = file
        self.knowledge = knowledge
        self.scope = Scope(file.target_name, file.relations)
        self.faults: list[RuleError] = []
        self.taken = {file.target_name: "the target"}
        self.defines: dict[str, Define] = {}
        self.extents: dict[str, tuple[int, int]] = {}
        self.rule_names: set[str] = set()
        self._verdicts: list[Rule | Ban] = [*file.rules, *file.bans]
        self.target = self._target()
        self.classes = set(map(label_key, self.target.classes))

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except RuleError as fault:
            self.faults.append(fault)

    def check(self) -> Program:
        columns, features = self._type_names()
        self._check_defines()
        statements = []
        for statement in self.file.statements:
            if len(self.faults) < MAX_FAULTS:
                with self.noting_faults():
                    statements.append(self._statement(statement))
        self._check_default()
        file = replace(self.file, statements=tuple(statements))
        program = Program(file, self.target, columns, features, self.knowledge)
        if not self.faults:
            check_odds_have_two_classes(program)
        return program

    def _target(self) -> Target:
        declared = [d for d in self.file.statements_of(Declaration) if type(d.subject) is Target]
        if len(declared) > 1:
            self.faults.append(RuleError("the target is declared twice", declared[1].at))
        if declared and isinstance(target := declared[0].subject, Target):
            return replace(target, classes=_distinct(target.classes))
        labels = [verdict.outcome for verdict in self._verdicts]
        rules = self.file.rules + self.file.score_rules
        labels += [label for rule in rules for label, _ in rule.counts or ()]
        return Target(self.file.target_name, _distinct(sorted(labels, key=label_order)))

    def _claim(self, name: str, role: str, at: Position | None) -> None:
        if name in self.taken:
            raise RuleError(f"{quoted(name)} is {self.taken[name]} already; rename one", at)
        self.taken[name] = role

    def _type_names(self) -> tuple[dict[str, Column], dict[str, Column]]:
        """Enter the columns and what Prolog offers; gives the columns and the features."""
        for declaration in self.file.statements_of(Declaration):
            if isinstance(declaration.subject, Column):
                self._claim(declaration.subject.name, "a column", declaration.at)
                self.scope.add(declaration.subject)
        declared = {name: column.kind for name, column in self.scope.values.items()}
        for source in self.knowledge:
            for name in source.concepts + source.features:
                self._claim(name, f"offered by {source.path}", Position(str(source.path), 1, 1))
            self.scope.concepts.update(source.concepts)
        offered = dict.fromkeys(name for source in self.knowledge for name in source.features)
        self.taken |= {n: f"defined in {s.path}" for s in self.knowledge for n in s.predicates}
        for define in self.file.statements_of(Define):
            self._claim(define.name, "defined", define.at)
            self.defines[define.name] = define
        if self.target.is_numeric and self.file.target_score:
            del self.taken[self.target.name]
        scores = self.file.scores
        for score in self.file.statements_of(Score):
            self._claim_for_score(score)
        not_columns = {self.file.target_name, *self.defines, *scores, *self.scope.concepts}
        self.scope.computed = {*self.defines, *scores, *offered}
        expressions = self._expressions() if offered or not declared else []
        if self.file.relations:
            expressions += [*type_clues(expressions, self.file.relations)]
        inferred = infer_kinds(
            expressions,
            lambda name: name in offered or not (declared or name in not_columns),
            declared | dict.fromkeys(scores, Kind.NUMBER),
        )
        for name, kind in (dict.fromkeys(offered, Kind.TEXT) | inferred).items():
            self.scope.add(_column(name, kind))
        columns = dict(self.scope.values)
        for name in scores:
            self.scope.add(Column(name, Kind.NUMBER))
        return columns, {name: columns.pop(name) for name in offered}

    def _claim_for_score(self, score: Score) -> None:
        declaration = f"target {print_name(score.name)}: number"
        if not self.target.name:
            message = f'nothing is predicted; add rules that test this score, or "{declaration}"'
            raise RuleError(message, score.at)
        if score.name == self.target.name and not self.target.is_numeric:
            message = f'a score named after the target needs "{declaration}"; or rename the score'
            raise RuleError(message, score.at)
        self._claim(score.name, "a score", score.at)

    def _expressions(self) -> list[Expression]:
        bodies = [verdict.body for verdict in self._verdicts]
        # The minus sign tells the inference that an amount is a number.
        scored = (part for r in self.file.score_rules for part in (r.body, Negative(r.amount)))
        return [*self.file.defines.values(), *scored, *bodies]

    def _check_defines(self) -> None:
        """Each define or score after those that it uses, since their types decide its own."""
        named: dict[str, Define | Score] = {**self.defines, **self.file.scores}
        parts = self.file.definitions
        uses = {
            name: [used for part in parts[name] for used in names_in(part) if used in named]
            for name in named
        }
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            kind = "define" if cycle[0] in self.defines else "score"
            message = f"a {kind} may not rest on itself: {' uses '.join(map(quoted, cycle[:9]))}"
            raise RuleError(message, named[cycle[0]].at) from None
        for name in order:
            if name in self.defines:
                self.defines[name] = self._define(self.defines[name])
            else:
                self.extents[name] = self._within_limits(parts[name], named[name].at)

    def _define(self, define: Define) -> Define:
        expression = define.expression
        self.extents[define.name] = self._within_limits([expression], define.at)
        if isinstance(expression, Name) and expression.name in self.scope.concepts:
            expression = Concept(expression.name, at=expression.at)
        if not isinstance(expression, Term):
            self.scope.concepts.add(define.name)
            with self.noting_faults():
                assert isinstance(expression, Condition)
                expression = self.scope.checked(expression)
        elif isinstance(expression, Name) and expression.name in self.scope.values:
            self.scope.add(replace(self.scope.values[expression.name], name=define.name))
        else:
            self.scope.add(_column(define.name, self.scope.kind(expression)))
        return replace(define, expression=expression)

    def _within_limits(self, parts: Sequence[Expression], at: Position | None) -> tuple[int, int]:
        """Depth and size with defines written out, as SQL must and as Prolog in effect does."""
        extents = list(map(self._extent, parts))
        depth, size = max((d for d, _ in extents), default=0), sum(size for _, size in extents)
        if depth > MAX_DEPTH:
            raise RuleError(TOO_DEEP, at)
        if size > MAX_SIZE:
            message = f"with its defines written out, this passes the limit of {MAX_SIZE:,} parts"
            raise RuleError(message, at)
        return depth, size

    def _extent(self, expression: Expression) -> tuple[int, int]:
        if isinstance(expression, Name | Concept) and expression.name in self.extents:
            depth, size = self.extents[expression.name]
            return depth + 1, size
        parts = [self._extent(child) for child in children(expression)]
        return max((d + 1 for d, _ in parts), default=0), 1 + sum(size for _, size in parts)

    def _statement(self, statement: Statement) -> Statement:
        if isinstance(statement, Define):
            return self.defines[statement.name]
        if isinstance(statement, Score | ScoreRule | Direction):
            return self._scoring(statement)
        if isinstance(statement, Relation):
            self._check_relation(statement)
        if not isinstance(statement, Rule | Ban):
            return statement
        if self.extents:
            self._within_limits([statement.body], statement.at)
        body = self.scope.checked(statement.body)
        if isinstance(statement, Rule):
            self._check_rule(statement)
        elif self.target.is_numeric:
            raise RuleError('"never" bans a class, but this target is a number', statement.at)
        return replace(statement, body=body, outcome=self._outcome(statement.outcome, statement))

    def _check_relation(self, relation: Relation) -> None:
        """A relation may share its name with a column, but not with another predicate."""
        name, arity = quoted(relation.name), len(relation.columns)
        if relation != next(
            r for r in self.file.relations[relation.name] if len(r.columns) == arity
        ):
            raise RuleError(f"the relation {name} is declared twice; keep one", relation.at)
        for source in self.knowledge:
            if source.clashes_with(relation.name, arity):
                raise RuleError(
                    f"{name} is defined in {source.path} already; rename one", relation.at
                )
        if relation.name in self.file.definitions and relation.name in self.taken:
            raise RuleError(
                f"{name} is {self.taken[relation.name]} already; rename one", relation.at
            )

    def _scoring(self, statement: Score | ScoreRule | Direction) -> Statement:
        match statement:
            case ScoreRule():
                check_score_rule(statement, self.file, self.target, self.scope)
                self._check_rule(statement)
                return replace(statement, body=self.scope.checked(statement.body))
            case Score(odds=odds):
                check_score(statement, self.file, self.target)
                if odds is not None:
                    self._outcome(odds.outcome, odds)
                if odds is not None and odds.against is not None:
                    self._outcome(odds.against, odds)
            case Direction():
                check_direction(statement, self.target, self.scope)
                name = statement.column
                if name in self.file.definitions or any(name in s.features for s in self.knowledge):
                    message = f"{quoted(name)} is computed; a direction needs a column of the data"
                    raise RuleError(message, statement.at)
                if not self.target.is_numeric:
                    self._outcome(statement.outcome, statement)
        return statement

    def _check_rule(self, rule: Rule | ScoreRule) -> None:
        for label, _ in rule.counts or ():
            if not (self.target.is_numeric and label == ROWS):
                self._outcome(label, rule)
        if rule.name is None:
            return
        is_kept = self.file.scores and _SCORE_RULE_NAME.fullmatch(rule.name)
        if is_kept or _RESERVED_RULE_NAME.fullmatch(rule.name) or not rule.name:
            message = f"the name {quoted(rule.name)} is kept for unnamed rules; choose another"
            raise RuleError(message, rule.at)
        if rule.name in self.rule_names:
            raise RuleError(f"two rules are named {quoted(rule.name)}; rename one", rule.at)
        self.rule_names.add(rule.name)

    def _outcome(self, label: Label, statement: Verdict | ScoreRule) -> Label:
        if label_key(label) in self.classes:
            return label
        name = quoted(self.target.name)
        if not self.target.is_numeric:
            hint = suggestion(str(label), map(str, self.target.classes))
            for twin in self.target.classes:
                if twin == label or str(twin) == str(label):
                    hint = f"; a label keeps its type, so write {print_label(twin)}"
            message = f"{name} has no class {quoted(str(label))}{hint}"
        elif type(label) in (int, float) and math.isfinite(float(str(label))):
            return float(label)
        else:
            message = f"{name} is a number, so it cannot be {print_label(label)}"
        raise RuleError(message, getattr(statement, "outcome_at", None) or statement.at)

    def _check_default(self) -> None:
        rules = self.file.rules
        defaults = [index for index, rule in enumerate(rules) if rule.is_default]
        if not defaults:
            message = 'a model needs a last line for the other rows: "otherwise TARGET = CLASS"'
            raise RuleError(message, rules[-1].at if rules else None)
        if self.file.target_score and rules[defaults[0]] in self.file.statements:
            message = (
                f'the score {quoted(self.target.name)} decides the other rows; delete "otherwise"'
            )
            raise RuleError(message, rules[defaults[0]].at or self.file.target_score.at)
        if defaults[0] < len(rules) - 1:
            message = 'no row gets past "otherwise"; move this above it, or delete it'
            raise RuleError(message, rules[defaults[0] + 1].at)


def _distinct(labels: Iterable[Label]) -> tuple[Label, ...]:
    return tuple({label_key(label): label for label in labels}.values())


def _column(name: str, kind: Kind) -> Column:
    return Column(name, kind, BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else ())
