"""Rules, defines and bans as first-order clauses."""

import re
from collections.abc import Iterator
from datetime import datetime
from textwrap import indent

from symrules.language.printer import print_statement, print_value
from symrules.logic import terms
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
)


def predicate_for(define: str) -> str:
    """The name of a define's predicate: its own, unless Prolog has taken that."""
    return f"defined {define}" if _TAKEN.fullmatch(define) else define


def rule_clauses(program: Program) -> Iterator[str]:
    """A clause of `fires/3` for each rule, in order."""
    for name, rule in zip(program.file.rule_names, program.rules, strict=True):
        body = _Body(program)
        goals = body.goals(rule.body, {})
        head = f"fires({terms.atom(name)}, {body.case}, {terms.label(rule.outcome)})"
        yield _clause(head, goals)


def ban_clauses(program: Program) -> Iterator[str]:
    for ban in program.file.bans:
        body = _Body(program)
        goals = body.goals(ban.body, {})
        yield _clause(f"never({body.case}, {terms.label(ban.outcome)})", goals)


def define_clauses(program: Program) -> Iterator[str]:
    """`name(Case)` for each concept, and `name(Case, Value)` for each derived value."""
    for define in program.file.statements_of(Define):
        body, name = _Body(program), terms.atom(predicate_for(define.name))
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


class _Body:
    """The goals of one clause. `bound` has the variable of each name fetched so far."""

    def __init__(self, program: Program) -> None:
        self.program = program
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
                call = self._call(name)
                return [call if name in self.program.file.defines else f"once({call})"]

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
        found = self._variable("found")
        return [f"once({self._call(name, found)})", f"known_value({found}, {result})"]

    def _existence(self, term: Term, bound: dict[str, str]) -> list[str]:
        if isinstance(term, Name):
            return self._fetch(term.name, "_")
        goals: list[str] = []
        if not isinstance(term, Constant):
            goals.append(f"calculate({self._arithmetic(term, goals, bound)}, _)")
        return goals or ["true"]

    def _comparison(self, test: Compare, bound: dict[str, str]) -> list[str]:
        left, right = test.left, test.right
        operator = _COMPARISONS[test.comparison]
        if test.comparison in ("=", "!=") and not self._is_ordered(left):
            operator = "==" if test.comparison == "=" else "\\=="
            is_column = isinstance(left, Name) and left.name in self.program.columns
            if operator == "==" and is_column and isinstance(right, Constant):
                assert isinstance(left, Name)
                return self._fetch(left.name, terms.value(right.value))
        goals: list[str] = []
        sides = [self.operand(side, goals, bound) for side in (left, right)]
        return [*goals, f" {operator} ".join(sides)]

    def _membership(self, test: Member, bound: dict[str, str]) -> list[str]:
        goals: list[str] = []
        item = self.operand(test.term, goals, bound)
        values = ", ".join(terms.value(constant.value) for constant in test.values)
        check = "number_member" if _has_order(test.values[0].value) else "memberchk"
        goal = f"{check}({item}, [{values}])"
        return [*goals, _negation([goal]) if test.negated else goal]

    def _is_ordered(self, term: Term) -> bool:
        if isinstance(term, Constant):
            return _has_order(term.value)
        if not isinstance(term, Name):
            return True
        if isinstance(defined := self.program.file.defines.get(term.name), Term):
            return self._is_ordered(defined)
        column = self.program.columns.get(term.name) or self.program.features[term.name]
        return column.kind.is_ordered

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
