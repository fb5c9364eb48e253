"""Rules as text, in the one layout that `fmt` gives."""

from collections.abc import Iterable

from symrules.errors import quoted
from symrules.language.words import (
    CONVENTIONS,
    backticked,
    print_gap,
    print_label,
    print_name,
    print_number,
    print_value,
)
from symrules.rules import (
    Aggregate,
    And,
    Anything,
    Arithmetic,
    Atom,
    Ban,
    Between,
    Binding,
    Blank,
    Comment,
    Compare,
    Concept,
    Constant,
    Declaration,
    Define,
    Direction,
    Expression,
    Field,
    Member,
    Missing,
    Name,
    Negative,
    Not,
    Or,
    Relation,
    Rule,
    RuleFile,
    Score,
    ScoreRule,
    Statement,
    Term,
    Use,
    Variable,
    conjuncts,
    has_minus_sign,
    negated,
)
from symrules.schema import Column, Kind, Label, Reading, Target

__all__ = [
    "print_amount",
    "print_expression",
    "print_file",
    "print_label",
    "print_name",
    "print_rule",
    "print_statement",
    "print_value",
]

_OR, _AND, _TEST, _SUM, _PRODUCT, _ATOM = range(6)
_INDENT = "\n    "


def print_file(file: RuleFile) -> str:
    lines: list[str] = []
    for statement in file.statements:
        text = print_statement(statement, file.target_name)
        if isinstance(statement, Declaration) and statement.subject.counts:
            text += _counts((str(word), n) for word, n in statement.subject.counts)
        if isinstance(statement, Comment) and statement.trailing:
            lines[-1] += f"  {text}"
        else:
            lines.append(text)
    lines += ["", f"format {file.format}"]
    if file.fingerprint:
        lines.append(f"fingerprint {file.fingerprint}" + (f"-{file.seal}" if file.seal else ""))
    return "\n".join(lines).lstrip("\n") + "\n"


def print_statement(statement: Statement, target_name: str) -> str:
    match statement:
        case Rule() | ScoreRule():
            text = print_rule(statement, target_name, _INDENT if statement.wrapped else " ")
            if statement.counts is None:
                return text
            return text + _counts((print_label(label), n) for label, n in statement.counts)
        case Declaration(Target(name, classes, reading)):
            domain = _domain(classes) or Kind.NUMBER
            return f"target {print_name(name)}: {domain}{_reading(reading)}"
        case Declaration(Column(name, kind, categories, is_partial, reading)):
            domain = _domain(categories) if kind is Kind.TEXT else ""
            more = ", ..." if domain and is_partial else ""
            return f"column {print_name(name)}: {domain or kind}{more}{_reading(reading)}"
        case Relation(name, columns, entities):
            parts = (
                print_name(each.name)
                + ("" if each.name in entities else f": {each.kind}")
                + _reading(each.reading)
                for each in columns
            )
            return f"relation {_relation_name(name)}({', '.join(parts)})"
        case Use(path):
            return f"use {quoted(path)}"
        case Define(name, expression):
            return f"define {print_name(name)} as {print_expression(expression)}"
        case Ban(outcome, body):
            banned = _outcome(target_name, outcome) if target_name else print_label(outcome)
            return f"never {banned} if {print_expression(body)}"
        case Score():
            return _score(statement)
        case Direction(rising, outcome, column):
            subject = print_name(target_name) if outcome == target_name else print_label(outcome)
            return f"{'rising' if rising else 'falling'} {subject} with {print_name(column)}"
        case Comment(text):
            return f"#{text}"
    assert isinstance(statement, Blank)
    return ""


def print_rule(rule: Rule | ScoreRule, target_name: str, gap: str = " ") -> str:
    """A rule without its counts; `gap` comes before each `and`, and before `then`."""
    name, tests = "" if rule.name is None else f"{print_name(rule.name)}: ", conjuncts(rule.body)
    if isinstance(rule, ScoreRule):
        outcome = f"{print_name(rule.score)} {print_amount(rule.amount)}"
        if not tests:
            return name + outcome
    else:
        outcome = _outcome(target_name, rule.outcome)
        if not tests:
            return f"otherwise {outcome}"
    body = f"{gap}and ".join(_within(test, _TEST if tests[1:] else _OR) for test in tests)
    return f"{name}if {body}{gap}then {outcome}"


def print_amount(amount: Term) -> str:
    """With its sign, as in `+= 45` or `-= 9`."""
    if has_minus_sign(amount) and negated(size := negated(amount)) == amount:
        return f"-= {print_expression(size)}"
    return f"+= {print_expression(amount)}"


def print_expression(expression: Expression) -> str:
    return _within(expression, _OR)


def _counts(counts: Iterable[tuple[str, float]]) -> str:
    return f"  [{', '.join(f'{word}: {print_number(n)}' for word, n in counts)}]"


def _outcome(target_name: str, outcome: Label) -> str:
    return f"{print_name(target_name)} = {print_label(outcome)}"


def _score(score: Score) -> str:
    parts = [f"score {print_name(score.name)} = {_literal(score.base)}"]
    if odds := score.odds:
        against = "" if odds.against is None else f" against {print_label(odds.against)}"
        classes = print_label(odds.outcome) + against
        parts.append(f"odds of {classes} double every {_literal(odds.doubling)}")
    if score.bounds:
        parts.append("from {} to {}".format(*map(_literal, score.bounds)))
    return ", ".join(parts)


def _domain(values: tuple[Label, ...]) -> str:
    if len(values) == 1 and values[0] in tuple(Kind):
        return quoted(str(values[0]))
    return ", ".join(map(print_label, values))


def _reading(reading: Reading) -> str:
    settings = [CONVENTIONS[reading.convention]] if reading.convention else []
    settings += (f"missing {print_gap(code)}" for code in reading.gaps)
    return f" ({', '.join(settings)})" if settings else ""


def _within(expression: Expression, context: int) -> str:
    """The text, in brackets if it binds less tightly than its context."""
    text, binding = _text(expression)
    return text if binding >= context else f"({text})"


def _text(expression: Expression) -> tuple[str, int]:
    match expression:
        case Name() | Concept() | Field():
            return print_name(expression.name), _ATOM
        case Constant():
            value = expression.value
            return quoted(value) if isinstance(value, str) else _literal(expression), _ATOM
        case Compare(left, comparison, right):
            other = _equated(right) if comparison in ("=", "!=") else _within(right, _SUM)
            return f"{_within(left, _SUM)} {comparison} {other}", _TEST
        case Between(left, first, middle, second, right):
            low, term, high = (_within(each, _SUM) for each in (left, middle, right))
            return f"{low} {first} {term} {second} {high}", _TEST
        case Member(term, values, negated):
            members = ", ".join(map(_literal, values))
            return f"{_within(term, _SUM)} {'not in' if negated else 'in'} {{{members}}}", _TEST
        case Missing(term, negated):
            return f"{_within(term, _SUM)} {'is not' if negated else 'is'} missing", _TEST
        case Not(operand):
            return f"not {_within(operand, _ATOM)}", _TEST
        case And(operands):
            return " and ".join(_within(operand, _TEST) for operand in operands), _AND
        case Or(operands):
            return " or ".join(_within(operand, _AND) for operand in operands), _OR
        case Negative(operand):
            return f"-{_within(operand, _ATOM)}", _ATOM
        case Arithmetic(left, operation, right):
            binding = _SUM if operation in "+-" else _PRODUCT
            return f"{_within(left, binding)} {operation} {_within(right, binding + 1)}", binding
        case Variable(name):
            return f"?{name}", _ATOM
        case Anything():
            return "_", _ATOM
        case Binding(column, term):
            return f"{print_name(column)}: {_argument(term)}", _ATOM
        case Atom(relation, arguments, is_closure):
            inside = ", ".join(map(_argument, arguments))
            return f"{_relation_name(relation)}{'+' * is_closure}({inside})", _ATOM
        case Aggregate(function, over, body):
            words = [function, *([print_expression(over)] if over else []), "of"]
            rows = print_expression(body)
            return " ".join([*words, rows if isinstance(body, Atom) else f"({rows})"]), _ATOM


def _argument(argument: Expression) -> str:
    return backticked("_") if argument == Name("_") else print_expression(argument)


def _relation_name(name: str) -> str:
    return backticked(name) if name == "of" else print_name(name)


def _equated(term: Expression) -> str:
    """After `=` a bare word is a value, so a name needs backticks."""
    if isinstance(term, Name | Field):
        return backticked(term.name)
    return _literal(term) if isinstance(term, Constant) else _within(term, _SUM)


def _literal(constant: Constant) -> str:
    return constant.spelling or print_value(constant.value)
