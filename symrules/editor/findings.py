"""The findings of `check`, with their edits. They take Prolog, so a child process seeks them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from symrules.analysis.check import Finding, check
from symrules.editor.document import Document
from symrules.editor.problems import Problem, elsewhere, linked, problem_of
from symrules.engines.prolog.knowledge import read_knowledge
from symrules.errors import Fix, Span, SymrulesError
from symrules.language.fixes import span_of
from symrules.language.parser import Written
from symrules.language.printer import print_expression, print_statement
from symrules.program import Program
from symrules.rules import And, Between, Condition, Not, Or, Rule, ScoreRule, all_of

_DEAD = ("impossible", "shadowed", "no_effect")


def slow_problems(path: Path, text: str) -> list[Problem]:
    document = Document(path, text)
    try:
        # Opening a file must never run its code, so nothing is trusted.
        program, problems = linked(document, partial(read_knowledge, trust=False))
        return [_problem(document, program, f) for f in check(program)] if program else problems
    except SymrulesError as error:
        return [problem_of(document, error)]


def _problem(document: Document, program: Program, finding: Finding) -> Problem:
    position = finding.position
    if position is None or position.source != str(document.path):
        return elsewhere(document, finding.kind, finding.message, position, finding.is_fault)
    span, fix = span_of(position), None
    if written := document.statement_at(position):
        if finding.kind not in ("redundant_test", "stale_counts"):
            span = document.span_over(written)
        rules = program.file.statements_of(Rule) + program.file.score_rules
        rule = next((each for each in rules if each.at == written.statement.at), None)
        if isinstance(rule, ScoreRule) or (rule and not rule.is_default):
            if finding.kind in _DEAD:
                fix = Fix("Delete this rule", _with_its_lines(document, written), "")
            for title, body in _mended_bodies(program, rule, finding):
                text = _rewritten(document, written, program, replace(rule, body=body))
                fix = Fix(title, document.span_over(written), text)
    return Problem(finding.kind, finding.message, span, finding.is_fault, fix)


def _mended_bodies(
    program: Program, rule: Rule | ScoreRule, finding: Finding
) -> Iterator[tuple[str, Condition]]:
    if finding.kind == "redundant_test":
        for test, body in _without_each_test(rule.body):
            text = print_expression(test)
            if finding.position == (test.at or rule.at) and f"test {text} is " in finding.message:
                yield f"Delete the test {text}", body
    for ban in program.file.bans if finding.kind in ("broken_ban", "unproved_ban") else ():
        if f'"{print_statement(ban, program.target.name)}"' in finding.message:
            title = f"Add and not ({print_expression(ban.body)})"
            yield title, all_of([rule.body, Not(ban.body)])


def _without_each_test(condition: Condition) -> Iterator[tuple[Condition, Condition]]:
    """Each part that could be struck out, and what the condition then is."""
    if isinstance(condition, Not):
        yield from ((test, Not(rest)) for test, rest in _without_each_test(condition.operand))
    elif isinstance(condition, And | Or | Between):
        parts = condition.halves if isinstance(condition, Between) else condition.operands
        join = Or if isinstance(condition, Or) else all_of
        for index, part in enumerate(parts):
            before, after = parts[:index], parts[index + 1 :]
            yield part, join((*before, *after)) if parts[2:] else (*before, *after)[0]
            for test, rest in _without_each_test(part):
                yield test, join((*before, rest, *after))


def _rewritten(
    document: Document, written: Written, program: Program, rule: Rule | ScoreRule
) -> str:
    """A rule's new text. As in `fmt`, the comments that were inside it move above it."""
    code_ends = {token.line: token.end_column for token in written.tokens}
    inner = range(written.tokens[0].line, written.tokens[-1].line)
    comments = (document.lines[line - 1][code_ends.get(line, 1) - 1 :].strip() for line in inner)
    return "\n".join([*filter(None, comments), print_statement(rule, program.target.name)])


def _with_its_lines(document: Document, written: Written) -> Span:
    """A statement, and the lines that it stands on if they hold nothing else."""
    span = document.span_over(written)
    rest = document.lines[span.end_line - 1][span.end_column - 1 :]
    if span.line_text[: span.column - 1].strip() or rest.strip():
        return span
    return document.span(span.line, 1, span.end_line + 1, 1)
