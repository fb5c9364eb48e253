"""The rules that Weka's JRip and PART print, with or without the output around them.

JRip:  (age <= 30) and (housing = rent) => risk=high (41.0/2.0)
PART:  age <= 30 AND
       housing = rent: high (41.0/2.0)
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from symrules.errors import Position, RuleError, notice, quoted
from symrules.importers.assembly import assemble, unused_name
from symrules.importers.source import SourceText
from symrules.program import Program
from symrules.rules import Comment, Compare, Comparison, Constant, Name, Rule, all_of
from symrules.schema import Column, Kind, Target
from symrules.support.collector import collector_paused

_HEADINGS = ("JRIP rules:", "PART decision list")
_TOTAL = re.compile(r"Number of Rules\s*:\s*([0-9]{1,9})")
_COUNTS = re.compile(r" \(([0-9][0-9.,E]*)(?:/([0-9][0-9.,E]*))?\)\Z")
# The space after it is not consumed, since a value may start with a symbol too: x = >= 7.
_COMPARISON = re.compile(r" (<=|>=|!=|=|<|>)(?= )")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_PART_AND_GAPS = "PART shares a row with a gap among several rules; here a test on a gap fails"


class _Line(NamedTuple):
    text: str
    at: Position


class _Printed(NamedTuple):
    """A rule as Weka prints it. PART does not name the target."""

    tests: list[Compare]
    target: str | None
    label: str
    counts: str
    at: Position


@collector_paused()
def import_weka(text: str, source: str) -> Program:
    lines, total = _rule_lines(SourceText(text, source))
    is_jrip = any(line.text.startswith("=> ") or ") => " in line.text for line in lines)
    printed = list(map(_jrip_rule, lines) if is_jrip else _part_rules(lines))
    _require_whole_list(printed, total)
    columns = _columns([test for rule in printed for test in rule.tests])
    statements: list[Rule | Comment] = []
    for rule in printed:
        statements.append(Rule(all_of(rule.tests), rule.label, at=rule.at))
        if rule.counts:
            statements.append(Comment(f" {rule.counts}", trailing=True))
    name = printed[0].target or unused_name("class", columns)
    target = Target(name, tuple(sorted({rule.label for rule in printed})))
    remarks = [f"Imported from Weka's {'JRip' if is_jrip else 'PART'}."]
    if columns and not is_jrip:
        remarks.append(f"{_PART_AND_GAPS}.")
        notice(f"{_PART_AND_GAPS}, so such a row may get another class")
    return assemble(remarks, target, columns.values(), statements)


def _rule_lines(source: SourceText) -> tuple[list[_Line], int | None]:
    """The lines between the heading and the number of rules, if it has those; and that number."""
    lines = [
        _Line(text.strip(), source.position(number, len(text) - len(text.lstrip()) + 1))
        for number, text in enumerate(source.lines, 1)
        if text.strip("=- \t\r")
    ]
    headings = [index for index, line in enumerate(lines) if line.text in _HEADINGS]
    if len(headings) > 1:
        raise RuleError("this starts a second model; import one at a time", lines[headings[1]].at)
    lines, total = lines[headings[0] + 1 :] if headings else lines, None
    for index, line in enumerate(lines):
        if found := _TOTAL.fullmatch(line.text):
            lines, total = lines[:index], int(found[1])
            break
    if not lines:
        raise RuleError(f"{source.name} has no rules; give what Weka's JRip or PART printed")
    return lines, total


def _jrip_rule(line: _Line) -> _Printed:
    text, counts = _without_counts(line.text)
    body, _, verdict = f") {text}".rpartition(") => ")
    body = body.removeprefix(") ")
    target, equals, label = verdict.partition("=")
    if not (equals and target and body[:1] in ("", "(")) or verdict.startswith(") "):
        raise RuleError("expected a JRip rule, such as (age <= 30) => risk=high (9.0/1.0)", line.at)
    tests = [_test(each, line.at) for each in body[1:].split(") and (")] if body else []
    return _Printed(tests, target, label, counts, line.at)


def _part_rules(lines: list[_Line]) -> Iterator[_Printed]:
    tests: list[Compare] = []
    for line in lines:
        if line.text.endswith(" AND") and line is not lines[-1]:
            tests.append(_test(line.text.removesuffix(" AND"), line.at))
            continue
        text, counts = _without_counts(line.text)
        if text.startswith(": ") and not tests:
            yield _Printed([], None, text.removeprefix(": "), counts, line.at)
            continue
        last, colon, label = text.rpartition(": ")
        if not colon or text.startswith("|"):
            raise RuleError(
                "expected a rule of JRip, such as (age <= 30) => risk=high (9.0/1.0), "
                "or of PART, such as age <= 30: high (9.0/1.0)",
                line.at,
            )
        yield _Printed([*tests, _test(last, line.at)], None, label, counts, line.at)
        tests = []


def _without_counts(text: str) -> tuple[str, str]:
    """Weka does not say which classes the errors have, so its counts can only be a comment."""
    if not (found := _COUNTS.search(text)):
        return text, ""
    rows, errors = (number.removesuffix(".0") for number in found.groups("0"))
    return text[: found.start()], f"covered {rows}, {errors} wrong"


def _test(text: str, at: Position) -> Compare:
    """Weka quotes nothing, so the test is split at the first comparison that makes sense."""
    for found in _COMPARISON.finditer(text):
        comparison, start = cast(Comparison, found[1]), found.end() + 1
        is_nominal = comparison in ("=", "!=")
        if is_nominal or _NUMBER.fullmatch(text, start):
            value = Constant(text[start:] if is_nominal else float(text[start:]))
            return Compare(Name(text[: found.start()], at=at), comparison, value, at=at)
    raise RuleError(f"{quoted(text[:60])} is no test such as age <= 30 or housing = rent", at)


def _require_whole_list(rules: list[_Printed], total: int | None) -> None:
    for rule in rules:
        if rule.target != rules[0].target:
            raise RuleError("this rule has another target than the first", rule.at)
    if rules[-1].tests:
        raise RuleError("the last rule, which has no tests, is absent; copy it too", rules[-1].at)
    if total not in (None, len(rules)):
        message = f"Weka counts {total} rules, but there are {len(rules)}; copy them all"
        raise RuleError(f"{message}, or delete the line with their number", rules[-1].at)


def _columns(tests: list[Compare]) -> dict[str, Column]:
    """Only a nominal attribute is tested for equality, even if its values look like numbers."""
    values: dict[str, dict[str, None]] = {}
    for test in tests:
        listed = values.setdefault(cast(Name, test.left).name, {})
        if isinstance(value := cast(Constant, test.right).value, str):
            listed[value] = None
    return {
        name: Column(name, Kind.TEXT if listed else Kind.NUMBER, tuple(listed), bool(listed))
        for name, listed in values.items()
    }
