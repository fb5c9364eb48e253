"""From conditions as they are written (`rules.py`) to the typed core (`core.py`)."""

from datetime import datetime
from functools import cached_property

from symrules import rules
from symrules.language import core
from symrules.language.inference import kind_of_value
from symrules.language.queries import QueryBuilder, connected
from symrules.program import Program
from symrules.relations.query import Atom, Query, Term, atoms, with_inner
from symrules.schema import Kind, to_days
from symrules.support.collector import collector_paused


def lower(program: Program) -> "Lowered":
    """A program's core. It is made once, and kept on the program as a cached property would be."""
    if "_lowered" not in vars(program):
        vars(program)["_lowered"] = Lowered(program)
    lowered: Lowered = vars(program)["_lowered"]
    return lowered


class Lowered:
    """The bodies of a program's `rules` and `bans`, its `scores`, and a way to lower the rest."""

    @collector_paused()
    def __init__(self, program: Program) -> None:
        self._defines, self._features = program.file.defines, program.features
        self._columns, self._file = program.columns, program.file
        self._named: dict[str, core.Term] = {}
        self._concepts: dict[str, core.DefinedConcept] = {}
        self.scores: dict[str, core.Score] = {}  # each after those that it uses
        for name in program.file.scores:
            self._score(name)
        self.rules = [self.condition(rule.body) for rule in program.rules]
        self.bans = [self.condition(ban.body) for ban in program.file.bans]

    def condition(self, condition: rules.Condition) -> core.Condition:
        match condition:
            case rules.Compare():
                left, right = self.term(condition.left), self.term(condition.right)
                comparison = condition.comparison
                if isinstance(left, core.Constant):
                    left, comparison, right = right, core.MIRRORED[comparison], left
                if isinstance(right, core.Constant) and comparison in ("=", "!="):
                    return core.Member(left, (right,), comparison == "!=")
                return core.Compare(left, comparison, right)
            case rules.Atom():
                return self._queries().exists([condition])
            case rules.And(operands) if self._file.relations:
                parts = [
                    self._queries().exists(group) if len(group) > 1 else self.condition(group[0])
                    for group in connected(operands)
                ]
                return parts[0] if len(parts) == 1 else core.And(tuple(parts))
            case rules.And(operands):
                return core.And(tuple(map(self.condition, operands)))
            case rules.Or(operands):
                return core.Or(tuple(map(self.condition, operands)))
            case rules.Not(operand):
                return core.Not(self.condition(operand))
            case rules.Between():
                return core.And(tuple(map(self.condition, condition.halves)))
            case rules.Member(term, values, negated):
                return core.Member(self.term(term), tuple(map(_constant, values)), negated)
            case rules.Missing(term, negated):
                return core.Missing(self.term(term), negated)
            case rules.Concept(name):
                if not isinstance(body := self._defines.get(name), rules.Condition):
                    return core.PrologConcept(name)
                if name not in self._concepts:
                    self._concepts[name] = core.DefinedConcept(name, self.condition(body))
                return self._concepts[name]

    def term(self, term: rules.Term) -> core.Term:
        match term:
            case rules.Name():
                if term.name not in self._named:
                    self._named[term.name] = self._resolve(term.name)
                return self._named[term.name]
            case rules.Constant():
                return _constant(term)
            case rules.Negative(operand):
                return self.term(rules.Arithmetic(operand, "*", rules.Constant(-1.0)))
            case rules.Arithmetic():
                left, right = self.term(term.left), self.term(term.right)
                # A date and a number of days make a date; two dates differ by a number.
                kind = Kind.NUMBER if left.kind is right.kind else Kind.DATE
                return core.Arithmetic(left, term.operation, right, kind)
        assert isinstance(term, rules.Aggregate)  # The others stand only inside relational tests.
        return self._queries().aggregate(term)

    def meaning(self, name: str) -> core.Node:
        """The node for a define, a score, a Prolog feature or a Prolog concept."""
        is_value = name in self._features or name in self._file.scores
        if is_value or isinstance(self._defines.get(name), rules.Term):
            return self.term(rules.Name(name))
        return self.condition(rules.Concept(name))

    def relation(self, atom: Atom) -> rules.Relation:
        """The declaration for an atom of a query. Atoms name their columns, unless relations share
        the name: then they have a term or None for every column.
        """
        declared = self._file.relations[atom.relation]
        return next(r for r in declared if len(declared) == 1 or len(r.columns) == len(atom.terms))

    def terms(self, atom: Atom) -> dict[str, Term]:
        """An atom's terms, by the name of their column."""
        names = atom.columns or (column.name for column in self.relation(atom).columns)
        return {name: term for name, term in zip(names, atom.terms, strict=False) if term}

    @cached_property
    def relational(self) -> list[core.Exists | core.Aggregate]:
        """The relational tests and aggregates of the rules, bans, scores and defines."""
        if not self._file.relations:
            return []
        defines = map(self.meaning, self._defines)
        nodes = core.walk(*self.rules, *self.bans, *self.scores.values(), *defines)
        return [*dict.fromkeys(n for n in nodes if isinstance(n, core.Exists | core.Aggregate))]

    @cached_property
    def queries(self) -> list[Query]:
        return list(dict.fromkeys(node.query for node in self.relational))

    @cached_property
    def atoms(self) -> list[Atom]:
        """Those of the `queries`."""
        parts = (part for query in self.queries for part in with_inner(query))
        return list(dict.fromkeys(atom for part in parts for atom in atoms(part.body)))

    def _queries(self) -> QueryBuilder:
        return QueryBuilder(self._file.relations, lambda name: self.term(name).kind)

    def _score(self, name: str) -> core.Score:
        if name not in self.scores:
            file, score = self._file, self._file.scores[name]
            parts = tuple(
                core.ScoreRule(rule_name, self.condition(rule.body), self.term(rule.amount))
                for rule_name, rule in zip(file.score_rule_names, file.score_rules, strict=True)
                if rule.score == name
            )
            bounds = score.bounds and (score.bounds[0].number, score.bounds[1].number)
            is_whole = score is not file.target_score
            self.scores[name] = core.Score(name, score.base.number, parts, bounds, is_whole)
        return self.scores[name]

    def _resolve(self, name: str) -> core.Term:
        if name in self._file.scores:
            return self._score(name)
        if isinstance(defined := self._defines.get(name), rules.Term):
            body = self.term(defined)
            return core.DerivedValue(name, body, body.kind)
        typed = self._columns.get(name) or self._features.get(name)
        kind = typed.kind if typed else Kind.TEXT  # A column that only knowledge reads has no type.
        node = core.PrologFeature if name in self._features else core.Column
        return node(name, Kind.NUMBER if kind is Kind.INTEGER else kind)


def _constant(constant: rules.Constant) -> core.Constant:
    value, kind = constant.value, kind_of_value(constant.value)
    if isinstance(value, datetime):
        return core.Constant(to_days(value), kind)
    return core.Constant(float(value) if kind is Kind.NUMBER else constant.category, kind)
