"""Rules, defines and bans as first-order clauses."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from textwrap import indent

from symrules.engines.prolog import terms
from symrules.engines.prolog.categories import Spell, categories_for, spelling
from symrules.language.printer import print_statement, print_value
from symrules.program import Program
from symrules.rules import (
    And,
    Arithmetic,
    Between,
    Compare,
    Concept,
    Condition,
    Constant,
    Define,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Term,
    Value,
)
from symrules.schema import Kind

_COMPARISONS = {"=": "=:=", "!=": "=\\=", "<": "<", "<=": "=<", ">": ">", ">=": ">="}
# Of one or two arguments, and either closed to redefinition or needed by the runtime.
_TAKEN = re.compile(
    r"abolish|acyclic_term|append|assert[az]?|at_end_of_stream|atom(_\w+|ic)?"
    r"|call(able)?|calculate|case"
    r"|char_\w+|classify|clause|close|compound|concept|copy_term|current_\w+|discontiguous"
    r"|dynamic|epoch_days|feature|float|flush_output|(get|peek|put)_(byte|char|code)|ground|halt"
    r"|initialization|integer|is|keysort|known_value|last|length|list|member(chk)?|message_\w+"
    r"|multifile|mutex_\w+|never|nl|nonvar|number(_\w+)?|once|phrase|predicate_property|read"
    r"|read_term|retract(all)?|set_\w+|sort|stream_property|subsumes_term|term_variables"
    r"|thread_\w+|throw|unify_with_occurs_check|var|with_mutex|write\w*|\W*"
    r"|call_delays|forall|is_list|symrules_\w+"
)
_MAY_BE_UNDEFINED = re.compile(r"\b(tnot|not_exists|undefined)\b")


def predicate_for(define: str) -> str:
    """The name of a define's predicate: its own, unless Prolog has taken that."""
    return f"defined {define}" if _TAKEN.fullmatch(define) else define


def rule_clauses(program: Program) -> Iterator[str]:
    """A clause of `fires/3` for each rule, in order."""
    shared = _Shared(program)
    for name, rule in zip(program.file.rule_names, program.rules, strict=True):
        body = _Body(shared)
        goals = body.goals(rule.body, {})
        head = f"fires({terms.atom(name)}, {body.case}, {terms.label(rule.outcome)})"
        yield _clause(head, goals)


def ban_clauses(program: Program) -> Iterator[str]:
    shared = _Shared(program)
    for ban in program.file.bans:
        body = _Body(shared)
        goals = body.goals(ban.body, {})
        yield _clause(f"never({body.case}, {terms.label(ban.outcome)})", goals)


def define_clauses(program: Program) -> Iterator[str]:
    """`name(Case)` for each concept, and `name(Case, Value)` for each derived value."""
    shared = _Shared(program)
    for define in program.file.statements_of(Define):
        body, name = _Body(shared), terms.atom(predicate_for(define.name))
        goals: list[str] = []
        if isinstance(define.expression, Term):
            result = body.operand(define.expression, goals, {}, define.name)
            head = f"{name}({body.case}, {result})"
        else:
            goals = body.goals(define.expression, {})
            head = f"{name}({body.case})"
        yield f"{terms.comment(print_statement(define, ''))}\n{_clause(head, goals)}"


def _clause(head: str, goals: list[str]) -> str:
    return f"{head} :-\n{indent(_conjunction(goals), '    ')}." if goals else f"{head}."


def _conjunction(goals: list[str]) -> str:
    return ",\n".join(goals)


def _nested(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def _negation(goals: list[str]) -> str:
    if len(goals) == 1:
        return _nested("\\+ ", goals[0])
    return _nested("\\+ ( ", _conjunction(goals)) + "\n   )"


def _disjunction(branches: list[list[str]]) -> str:
    """As a conditional, so that a rule fires once even if several branches hold."""
    parts = [_nested("    ", _conjunction(goals))[4:] for goals in branches]
    return "(   " + "\n->  true\n;   ".join(parts) + "\n)"


class _Shared:
    """What is worked out once for all the clauses of a program."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.spelling: Callable[[str], Spell] = cache(partial(spelling, program))
        self.categories = cache(partial(categories_for, program))
        self.may_be_undefined = any(_MAY_BE_UNDEFINED.search(k.text) for k in program.knowledge)


class _Body:
    """The goals of one clause. `bound` has the variable of each name fetched so far."""

    def __init__(self, shared: _Shared) -> None:
        self.shared = shared
        self.program = shared.program
        self.case = "_"
        self.uses = {"Case": 1}

    def goals(self, condition: Condition, bound: dict[str, str]) -> list[str]:
        match condition:
            case And(operands):
                return [goal for operand in operands for goal in self.goals(operand, bound)]
            case Compare():
                return self._comparison(condition, bound)
            case Between():
                return self.goals(And(condition.halves), bound)
            case Or(operands):
                return [_disjunction([self.goals(operand, dict(bound)) for operand in operands])]
            case Not(operand):
                return [_negation(self.goals(operand, dict(bound)))]
            case Member():
                return self._membership(condition, bound)
            case Missing(term, negated):
                goals = self._existence(term, dict(bound))
                return goals if negated else [_negation(goals)]
            case Concept(name):
                is_define = name in self.program.file.defines
                return [self._call(name)] if is_define else self._first_solution(name)

    def operand(
        self, term: Term, goals: list[str], bound: dict[str, str], hint: str = "result"
    ) -> str:
        """A variable or a constant for the term, after adding any goals that bind it."""
        if isinstance(term, Constant):
            text = terms.operand(terms.value(term.value))
            is_date = isinstance(term.value, datetime)
            return f"{text} /* {print_value(term.value)} */" if is_date else text
        if not isinstance(term, Name):
            expression = self._arithmetic(term, goals, bound)
            goals.append(f"calculate({expression}, {(result := self._variable(hint))})")
            return result
        if term.name not in bound:
            bound[term.name] = self._variable(term.name)
            goals += self._fetch(term.name, bound[term.name])
        return bound[term.name]

    def _variable(self, name: str) -> str:
        words = re.findall("[A-Za-z][A-Za-z0-9]*", name[:40]) or ["value"]
        stem = "".join(word[0].upper() + word[1:] for word in words)
        self.uses[stem] = count = self.uses.get(stem, 0) + 1
        return stem if count == 1 else f"{stem}_{count}"

    def _call(self, name: str, *arguments: str) -> str:
        self.case = "Case"
        predicate = predicate_for(name) if name in self.program.file.defines else name
        return f"{terms.atom(predicate)}({', '.join(['Case', *arguments])})"

    def _fetch(self, name: str, result: str) -> list[str]:
        if name in self.program.columns:
            self.case = "Case"
            return [f"value(Case, {terms.atom(name)}, {result})"]
        if name not in self.program.features:
            return [self._call(name, result)]
        goals = self._first_solution(name, found := self._variable("found"))
        if result != "_" and self.program.features[name].kind.is_ordered:
            # A comparison would evaluate an atom such as pi or random_float.
            error = f"throw(error(type_error(number, {result}), _))"
            check = f"( number({result}) -> true ; {error} )"
            return [*goals, f"known_value({found}, {result})", check]
        if result == "_" or not self.shared.categories(name).names:
            return [*goals, f"known_value({found}, {result})"]
        known = self._variable("known")
        match = f"symrules_matched_category({terms.atom(name)}, {known}, {result})"
        return [*goals, f"known_value({found}, {known})", match]

    def _first_solution(self, name: str, *arguments: str) -> list[str]:
        call = self._call(name, *arguments)
        if not self.shared.may_be_undefined:
            return [f"once({call})"]
        delays = self._variable("delays")
        check = f"symrules_must_be_defined({terms.atom(name)}, {delays})"
        return [f"once(call_delays({call}, {delays}))", check]

    def _existence(self, term: Term, bound: dict[str, str]) -> list[str]:
        if isinstance(term, Name):
            return self._fetch(term.name, "_")
        goals: list[str] = []
        if not isinstance(term, Constant):
            goals.append(f"calculate({self._arithmetic(term, goals, bound)}, _)")
        return goals or ["true"]

    def _comparison(self, test: Compare, bound: dict[str, str]) -> list[str]:
        left, right, is_equality = test.left, test.right, test.comparison == "="
        goals: list[str] = []
        kind = self._kind(left)
        if test.comparison not in ("=", "!=") or kind.is_ordered:
            sides = [self.operand(side, goals, bound) for side in (left, right)]
            return [*goals, f" {_COMPARISONS[test.comparison]} ".join(sides)]
        if isinstance(left, Constant):
            left, right = right, left
        is_column = isinstance(left, Name) and left.name in self.program.columns
        if is_equality and is_column and isinstance(right, Constant):
            assert isinstance(left, Name)
            return self._fetch(left.name, self._constant(left, right))
        first = self.operand(left, goals, bound)
        if isinstance(right, Constant):
            second = terms.operand(self._constant(left, right))
        else:
            second = self.operand(right, goals, bound)
            if kind is Kind.TEXT:
                same = f"symrules_same_text({first}, {second})"
                return [*goals, same if is_equality else _negation([same])]
        return [*goals, f"{first} == {second}" if is_equality else f"{first} \\== {second}"]

    def _membership(self, test: Member, bound: dict[str, str]) -> list[str]:
        goals: list[str] = []
        item = self.operand(test.term, goals, bound)
        values = ", ".join(self._constant(test.term, constant) for constant in test.values)
        check = "number_member" if _has_order(test.values[0].value) else "memberchk"
        goal = f"{check}({item}, [{values}])"
        return [*goals, _negation([goal]) if test.negated else goal]

    def _constant(self, subject: Term, constant: Constant) -> str:
        """A category is spelled as the values of its subject are."""
        source = self._source(subject)
        if isinstance(constant.value, str) and isinstance(source, Name):
            return self.shared.spelling(source.name)(constant.value)
        return terms.value(constant.value)

    def _source(self, term: Term) -> Term:
        defined = self.program.file.defines.get(term.name) if isinstance(term, Name) else None
        return self._source(defined) if isinstance(defined, Term) else term

    def _kind(self, term: Term) -> Kind:
        match self._source(term):
            case Name(name):
                return (self.program.columns.get(name) or self.program.features[name]).kind
            case Constant(bool()):
                return Kind.BOOLEAN
            case Constant(str()):
                return Kind.TEXT
        return Kind.NUMBER

    def _arithmetic(self, term: Term, goals: list[str], bound: dict[str, str]) -> str:
        """An expression in floats: integers would divide, and grow, in their own way."""

        def part(side: Term, as_float: bool) -> str:
            if isinstance(side, Arithmetic | Negative):
                return f"({self._arithmetic(side, goals, bound)})"
            text = self.operand(side, goals, bound)
            return f"float({text})" if as_float else f"({text})" if text[0] == "-" else text

        if isinstance(term, Negative):
            return f"-{part(term.operand, True)}"
        assert isinstance(term, Arithmetic)
        return f"{part(term.left, True)} {term.operation} {part(term.right, False)}"


def _has_order(value: Value) -> bool:
    return not isinstance(value, str | bool)
