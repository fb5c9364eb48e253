"""Rules, scores, defines and bans as first-order clauses."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, partial

from symrules.engines.prolog import terms
from symrules.engines.prolog.categories import categories_for, spelling
from symrules.engines.prolog.goals import GoalWriter
from symrules.engines.prolog.layout import COMPARISONS, clause, disjunction, negation
from symrules.engines.prolog.predicates import predicate_for
from symrules.language import core
from symrules.language.lowering import lower
from symrules.language.printer import print_statement, print_value
from symrules.program import Program
from symrules.rules import Define
from symrules.schema import Kind, from_days

_ATOM_COMPARISONS = {"=": "==", "!=": "\\=="}
_MAY_BE_UNDEFINED = re.compile(r"\b(tnot|not_exists|undefined)\b")


def rule_clauses(program: Program) -> Iterator[str]:
    """A clause of `fires/3` for each rule, in order."""
    writer, names = _ClauseWriter(program), program.file.rule_names
    for name, rule, body in zip(names, program.rules, lower(program).rules, strict=True):
        goals, outcome = writer.body(body), terms.label(rule.outcome)
        if rule.is_default and program.file.target_score:
            outcome = writer.operand(lower(program).scores[program.target.name], goals, {})
        yield clause(f"fires({terms.atom(name)}, {writer.case}, {outcome})", goals)


def score_rule_clauses(program: Program) -> Iterator[str]:
    """A clause of `adds/4` for each score rule, in the order of the file."""
    writer, scores = _ClauseWriter(program), lower(program).scores
    remaining = {name: iter(score.rules) for name, score in scores.items()}
    for score in (rule.score for rule in program.file.score_rules):
        rule = next(remaining[score])
        bound: dict[str, str] = {}
        goals = writer.body(rule.body, bound)
        amount = writer.operand(rule.amount, goals, bound, "amount")
        head = f"adds({terms.atom(score)}, {terms.atom(rule.name)}, {writer.case}, {amount})"
        yield clause(head, goals)


def score_clauses(program: Program) -> Iterator[str]:
    """`name(Case, Points)` for each score. prolog/engine/scoring.pl relies on this shape."""
    for name, statement in program.file.scores.items():
        score = lower(program).scores[name]
        number = terms.number if score.is_whole else terms.label
        goals = [
            f"findall(Amount, adds({terms.atom(name)}, _, Case, Amount), Amounts)",
            f"symrules_total(Amounts, {number(score.base)}, {'Sum' if score.bounds else 'Points'})",
        ]
        if score.bounds:
            goals.append("Points is max({}, min({}, Sum))".format(*map(number, score.bounds)))
        text = clause(f"{terms.atom(predicate_for(name))}(Case, Points)", goals)
        yield f"{terms.comment(print_statement(statement, ''))}\n{text}"


def ban_clauses(program: Program) -> Iterator[str]:
    writer = _ClauseWriter(program)
    for ban, body in zip(program.file.bans, lower(program).bans, strict=True):
        goals = writer.body(body)
        yield clause(f"never({writer.case}, {terms.label(ban.outcome)})", goals)


def define_clauses(program: Program) -> Iterator[str]:
    """`name(Case)` for each concept, and `name(Case, Value)` for each derived value."""
    writer = _ClauseWriter(program)
    for define in program.file.statements_of(Define):
        node, name = lower(program).meaning(define.name), terms.atom(predicate_for(define.name))
        assert isinstance(node, core.DefinedConcept | core.DerivedValue)
        if isinstance(node, core.DefinedConcept):
            goals = writer.body(node.body)
            head = f"{name}({writer.case})"
        else:
            goals = writer.body(core.And(()))
            result = writer.operand(node.body, goals, {}, define.name)
            head = f"{name}({writer.case}, {result})"
        yield f"{terms.comment(print_statement(define, ''))}\n{clause(head, goals)}"


def edge_clauses(program: Program) -> Iterator[str]:
    """A clause of `symrules_edge/3` for each closure."""
    writer = _ClauseWriter(program)
    writer.body(core.And(()))
    return writer.joins.edge_clauses()


class _ClauseWriter:
    """Writes the goals of one clause after another.

    `case` is the head's argument for the case: `_` until a goal needs it. In the methods, `bound`
    has the variable of each name that is fetched already.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.spelling = cache(partial(spelling, program))
        self.categories = cache(partial(categories_for, program))
        self.may_be_undefined = any(_MAY_BE_UNDEFINED.search(k.text) for k in program.knowledge)

    @cached_property
    def joins(self) -> GoalWriter:
        return GoalWriter(self.program, self._variable, self._call)

    def body(self, condition: core.Condition, bound: dict[str, str] | None = None) -> list[str]:
        """Start a clause, with fresh variables."""
        self.case, self.uses = "_", {"Case": 1}
        return self._goals(condition, {} if bound is None else bound)

    def _goals(self, condition: core.Condition, bound: dict[str, str]) -> list[str]:
        match condition:
            case core.And(operands):
                return [goal for operand in operands for goal in self._goals(operand, bound)]
            case core.Compare():
                return self._comparison(condition, bound)
            case core.Member():
                return self._membership(condition, bound)
            case core.Or(operands):
                return [disjunction([self._goals(operand, dict(bound)) for operand in operands])]
            case core.Exists(query):
                return self.joins.exists(query, bound, once=True)
            case core.Not(core.Exists(query)):
                return [negation(self.joins.exists(query, dict(bound), once=False))]
            case core.Not(operand):
                return [negation(self._goals(operand, dict(bound)))]
            case core.Missing(term, negated):
                goals = self._fetch(term, "_", dict(bound))
                return goals if negated else [negation(goals)]
            case core.DefinedConcept(name):
                return [self._call(predicate_for(name))]
            case core.PrologConcept(name):
                return self._first_solution(name)

    def operand(
        self, term: core.Term, goals: list[str], bound: dict[str, str], hint: str = "result"
    ) -> str:
        """A variable or a constant for the term, after adding any goals that bind it."""
        if isinstance(term, core.Constant):
            text = terms.operand(terms.value(term.value))
            if term.kind is Kind.DATE:
                text += f" /* {print_value(from_days(float(term.value)))} */"
            return text
        if isinstance(term, core.Arithmetic):
            expression = self._arithmetic(term, goals, bound)
            goals.append(f"calculate({expression}, {(result := self._variable(hint))})")
            return result
        if isinstance(term, core.Aggregate):
            result = self._variable(str(term.query.aggregate))
            goals += self.joins.aggregate(term.query, result)
            return result
        if term.name not in bound:
            bound[term.name] = self._variable(term.name)
            goals += self._fetch(term, bound[term.name], bound)
        return bound[term.name]

    def _fetch(self, term: core.Term, result: str, bound: dict[str, str]) -> list[str]:
        """Goals that bind `result` to the term's value, and fail if that is missing."""
        match term:
            case core.Column(name):
                return [self._call("value", terms.atom(name), result)]
            case core.DerivedValue(name) | core.Score(name):
                return [self._call(predicate_for(name), result)]
            case core.PrologFeature():
                return self._feature(term, result)
            case core.Arithmetic():
                goals: list[str] = []
                goals.append(f"calculate({self._arithmetic(term, goals, bound)}, {result})")
                return goals
            case core.Aggregate(query):
                return self.joins.aggregate(query, result)
            case core.Constant():  # Only `is missing` asks for one.
                return ["true"]

    def _variable(self, name: str) -> str:
        words = re.findall("[A-Za-z][A-Za-z0-9]*", name[:40]) or ["value"]
        stem = "".join(word[0].upper() + word[1:] for word in words)
        self.uses[stem] = count = self.uses.get(stem, 0) + 1
        return stem if count == 1 else f"{stem}_{count}"

    def _call(self, predicate: str, *arguments: str) -> str:
        self.case = "Case"
        return f"{terms.atom(predicate)}({', '.join(['Case', *arguments])})"

    def _feature(self, feature: core.PrologFeature, result: str) -> list[str]:
        goals = self._first_solution(feature.name, found := self._variable("found"))
        if result != "_" and feature.kind.is_ordered:
            # A comparison would evaluate an atom such as pi or random_float.
            error = f"throw(error(type_error(number, {result}), _))"
            check = f"( number({result}) -> true ; {error} )"
            return [*goals, f"known_value({found}, {result})", check]
        if result == "_" or not self.categories(feature.name).names:
            return [*goals, f"known_value({found}, {result})"]
        known = self._variable("known")
        match = f"symrules_matched_category({terms.atom(feature.name)}, {known}, {result})"
        return [*goals, f"known_value({found}, {known})", match]

    def _first_solution(self, name: str, *arguments: str) -> list[str]:
        call = self._call(name, *arguments)
        if not self.may_be_undefined:
            return [f"once({call})"]
        delays = self._variable("delays")
        check = f"symrules_must_be_defined({terms.atom(name)}, {delays})"
        return [f"once(call_delays({call}, {delays}))", check]

    def _comparison(self, test: core.Compare, bound: dict[str, str]) -> list[str]:
        goals: list[str] = []
        left, right = (self.operand(side, goals, bound) for side in (test.left, test.right))
        if test.left.kind is Kind.TEXT:
            same = f"symrules_same_text({left}, {right})"
            return [*goals, same if test.comparison == "=" else negation([same])]
        symbols = COMPARISONS if test.left.kind.is_ordered else _ATOM_COMPARISONS
        return [*goals, f"{left} {symbols[test.comparison]} {right}"]

    def _membership(self, test: core.Member, bound: dict[str, str]) -> list[str]:
        term, comparison = test.term, "!=" if test.negated else "="
        values = [self._constant(constant, core.definition(term)) for constant in test.values]
        is_single, is_ordered = len(values) == 1, term.kind.is_ordered
        if is_single and isinstance(term, core.Column) and not (is_ordered or test.negated):
            return self._fetch(term, values[0], bound)
        goals: list[str] = []
        item = self.operand(term, goals, bound)
        if not is_single:
            goal = (
                f"{'number_member' if is_ordered else 'memberchk'}({item}, [{', '.join(values)}])"
            )
            return [*goals, negation([goal]) if test.negated else goal]
        if is_ordered:
            number = self.operand(test.values[0], goals, bound)
            return [*goals, f"{item} {COMPARISONS[comparison]} {number}"]
        return [*goals, f"{item} {_ATOM_COMPARISONS[comparison]} {terms.operand(values[0])}"]

    def _constant(self, constant: core.Constant, term: core.Node) -> str:
        """A category is spelled as the values of the term that it is compared with are."""
        if constant.kind is Kind.TEXT and isinstance(term, core.Column | core.PrologFeature):
            return self.spelling(term.name)(str(constant.value))
        return terms.value(constant.value)

    def _arithmetic(self, term: core.Arithmetic, goals: list[str], bound: dict[str, str]) -> str:
        """An expression in floats, which round and overflow as in the other engines."""

        def part(side: core.Term, as_float: bool) -> str:
            if isinstance(side, core.Arithmetic):
                return f"({self._arithmetic(side, goals, bound)})"
            text = self.operand(side, goals, bound)
            return f"float({text})" if as_float else f"({text})" if text[0] == "-" else text

        return f"{part(term.left, True)} {term.operation} {part(term.right, False)}"
