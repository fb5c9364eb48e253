"""A checked rule file with its types and knowledge: all that is needed to run it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.rules import (
    Compare,
    Condition,
    Constant,
    Expression,
    Member,
    Name,
    Relation,
    Rule,
    RuleFile,
    children,
    names_in,
    walk,
)
from symrules.schema import Column, Kind, Label, Target, label_key


@dataclass(frozen=True)
class PrologFile:
    """A Prolog knowledge file, read and vetted. Its text travels with the model.

    `reads` names the columns that it reads; if it computes a name, it `reads_any`.
    `predicates` names what it defines with one or two arguments, as a define has, and
    `wider_predicates` gives the name and arity of the rest. If values in it were respelt so as to
    match cells, `text` is what runs, and `original` what the file says.
    """

    path: Path
    text: str
    concepts: tuple[str, ...]
    features: tuple[str, ...]
    reads: tuple[str, ...]
    reads_any: bool = False
    predicates: tuple[str, ...] = ()
    trusted: bool = False
    original: str | None = None
    wider_predicates: tuple[tuple[str, int], ...] = ()

    def clashes_with(self, name: str, arity: int) -> bool:
        return name in self.predicates or (name, arity) in self.wider_predicates

    @property
    def as_written(self) -> str:
        return self.original or self.text


@dataclass(frozen=True)
class Program:
    """Statements that the checker has passed, with every `.rules` file that they use inlined.

    `columns` has each declared column or, without declarations, each that a rule names, typed
    by its literals. `features` types the Prolog features likewise. Constants agree with the
    type of what they are compared with, except in relational tests.

    `related` is the data that `engines.related.with_related` gave it. It is never saved.
    """

    file: RuleFile
    target: Target
    columns: dict[str, Column]
    features: dict[str, Column]
    knowledge: tuple[PrologFile, ...] = ()
    related: Any = field(default=None, compare=False, repr=False)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.file.rules

    @cached_property
    def prolog_names(self) -> dict[str, PrologFile]:
        """The concepts and features that Prolog knowledge offers, with their files."""
        return {name: file for file in self.knowledge for name in file.concepts + file.features}

    @cached_property
    def class_indices(self) -> dict[tuple[type, Label], int]:
        """Each class's position in `target.classes`, by `label_key`."""
        return {label_key(label): index for index, label in enumerate(self.target.classes)}

    @cached_property
    def outcome_indices(self) -> NDArray[np.intp]:
        """Each rule's outcome, as a position in `target.classes`."""
        return np.array([self.class_indices[label_key(rule.outcome)] for rule in self.rules])

    @property
    def bodies(self) -> list[Condition]:
        """The bodies of the rules and of the bans."""
        return [rule.body for rule in self.rules] + [ban.body for ban in self.file.bans]

    @property
    def expressions(self) -> list[Expression]:
        """All that a run may evaluate: the `bodies`, and the scores, which need not be tested."""
        return [*self.bodies, *map(Name, self.file.scores)]

    @cached_property
    def odds_classes(self) -> tuple[int, int]:
        """The positions of the class that the odds are of, and of the class they are against."""
        assert self.file.odds_score is not None and self.file.odds_score.odds is not None
        odds = self.file.odds_score.odds
        favoured = self.class_indices[label_key(odds.outcome)]
        if odds.against is None and len(self.target.classes) == 2:
            return favoured, 1 - favoured
        against = self.rules[-1].outcome if odds.against is None else odds.against
        return favoured, self.class_indices[label_key(against)]

    def names_under(self, expressions: Iterable[Expression]) -> dict[str, None]:
        """The names that expressions rest on, through defines and scores, as an ordered set."""
        found: dict[str, None] = {}
        pending = list(expressions)
        for expression in pending:
            for name in names_in(expression):
                if name not in found:
                    pending += self.file.definitions.get(name, ())
                found[name] = None
        return found

    def rests_on_prolog(self, expression: Expression) -> bool:
        return not self.prolog_names.keys().isdisjoint(self.names_under([expression]))

    @cached_property
    def _tested(self) -> list[str]:
        return [name for name in self.names_under(self.expressions) if name in self.columns]

    @property
    def knowledge_reads_any(self) -> bool:
        return any(source.reads_any for source in self.knowledge)

    @cached_property
    def relations_in_knowledge(self) -> list[Relation]:
        """The declared relations that Prolog knowledge calls."""
        called = {name for each in self.knowledge for name in re.findall(r"(\w+)\(", each.text)}
        return [each for each in self.file.statements_of(Relation) if each.name in called]

    def read_by_knowledge(self, available: Iterable[str] = ()) -> dict[str, None]:
        """The columns that Prolog files name; and all those `available`, if one computes names."""
        named = [name for source in self.knowledge for name in source.reads]
        return dict.fromkeys([*named, *available] if self.knowledge_reads_any else named)

    def inputs(self, available: Sequence[str] = ()) -> list[Column]:
        """The columns that classifying reads, from a table that has those `available`."""
        return list(map(self.column, self.input_names(available)))

    def input_names(self, available: Sequence[str] = ()) -> list[str]:
        read = self.read_by_knowledge(name for name in available if name != self.target.name)
        return list(dict.fromkeys([*self._tested, *read]))

    def column(self, name: str) -> Column:
        """A column or a feature, with the categories that rules name, after any that it lists.

        One that nothing gives a type is read as text, which any value can be.
        """
        column = self.columns.get(name) or self.features.get(name) or Column(name, Kind.TEXT)
        if column.kind is not Kind.TEXT or name not in self.named_categories:
            return column
        categories = column.categories + self.named_categories[name]
        return replace(column, categories=categories, is_partial=True)

    @cached_property
    def named_categories(self) -> dict[str, tuple[str, ...]]:
        """For each text column, the categories that it is compared with but does not list."""
        return {
            name: unlisted
            for name, tested in self.categories_tested.items()
            if name in self._listed
            and (unlisted := tuple(each for each in tested if each not in self._listed[name]))
        }

    @cached_property
    def bare_words(self) -> dict[str, Compare]:
        """The values that stand after `=` or `!=` without quotes, and that no column lists."""
        words = {}
        for test in self._category_tests():
            match test:
                case Compare(left, _, Constant(str(word)) as value) if value.is_bare:
                    name = self._aliased(left.name) if isinstance(left, Name) else None
                    is_listed = name in self._listed and word in self._listed[name]
                    if not is_listed:
                        words[word] = test
        return words

    @cached_property
    def categories_tested(self) -> dict[str, dict[str, None]]:
        """For each column or feature, the categories that it is compared with, in order."""
        tested: dict[str, dict[str, None]] = {}
        for sides in map(children, self._category_tests()):
            values = [side.value for side in sides if isinstance(side, Constant)]
            if texts := dict.fromkeys(value for value in values if isinstance(value, str)):
                for name in (side.name for side in sides if isinstance(side, Name)):
                    tested.setdefault(self._aliased(name), {}).update(texts)
        return tested

    def _category_tests(self) -> Iterator[Compare | Member]:
        for expression in chain(self.bodies, *self.file.definitions.values()):
            for test in walk(expression):
                if isinstance(test, Member) or (
                    isinstance(test, Compare) and test.comparison in ("=", "!=")
                ):
                    yield test

    def _aliased(self, name: str) -> str:
        while isinstance(defined := self.file.defines.get(name), Name):
            name = defined.name
        return name

    @cached_property
    def _listed(self) -> dict[str, frozenset[str]]:
        typed = self.columns | self.features
        return {name: frozenset(column.categories) for name, column in typed.items()}

    @property
    def paths(self) -> set[Path]:
        """The files that the program was read from."""
        sources = {each.at.source for each in self.file.statements if each.at is not None}
        return {*map(Path, sources), *(source.path for source in self.knowledge)}
