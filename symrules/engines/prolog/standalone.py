"""A program as one Prolog file that needs nothing else."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from symrules.engines.prolog import terms
from symrules.engines.prolog.clauses import (
    ban_clauses,
    define_clauses,
    edge_clauses,
    rule_clauses,
    score_clauses,
    score_rule_clauses,
)
from symrules.engines.prolog.declarations import declaration_clauses
from symrules.engines.prolog.probabilities import probability_clauses
from symrules.language.printer import print_statement
from symrules.program import Program
from symrules.rules import Blank, Comment, Declaration, Relation, Rule, ScoreRule
from symrules.schema import Column, Kind, Target

ENCODING = ":- encoding(utf8).\n\n"
_DOCUMENTED_PREDICATE = re.compile(r"(?<=\n\n)(?=%!  \w+\()")
_MODULE_HEADER = re.compile(r"^\s*:-\s*module\(.*?\]\s*\)\s*\.", re.MULTILINE | re.DOTALL)
_END_OF_FILE = re.compile(r"^end_of_file\s*\.(?!\S).*", re.MULTILINE | re.DOTALL)
_CLAUSE_HEAD = re.compile(r"^\w+(?=\()", re.MULTILINE)
# The runtime's other predicates get a prefix, so as not to clash with a user's own.
_UNPREFIXED = {"calculate", "classify", "epoch_days", "known_value", "number_member", "value"}
_OPTIONAL = (
    "symrules_total",
    "calculate",
    "number_member",
    "symrules_must_be_defined",
    "symrules_same_text",
)
_DECIDING = "    fires(First, checked(Case), Outcome),"  # the line of classify/3
_FACTS_TO_COME = ":- dynamic symrules_column/3, symrules_category/3, symrules_names/2.\n"
_HEADER = """\
Rules for {target}, written by symrules. Edit the rule file, not this one.

    ?- classify([Column=Value, ...], Class, Rule).

Leave a missing value out of the list. Categories are atoms."""
_FIRES = """\
%!  fires(?Rule, +Case, ?Class) is nondet.
%
%   Each rule whose body holds for Case, in order.
"""
_ADDS = """\
%!  adds(?Score, ?Rule, +Case, ?Amount) is nondet.
%
%   Each rule of Score whose body holds for Case, with the Amount that it adds.
"""
_NEVER = """\
%!  never(+Case, ?Class) is nondet.
%
%   Class is banned for Case.
"""


def to_prolog(program: Program) -> str:
    clauses = f"{program_clauses(program)}\n\n{probability_clauses(program)}"
    parts = [_header(program), clauses, declaration_clauses(program), runtime(clauses)]
    if program.file.relations:
        from symrules.engines.prolog.facts import exported_clauses

        parts[-1] = parts[-1].replace(_DECIDING, f"    symrules_check_facts,\n{_DECIDING}")
        parts += exported_clauses(program)
    if program.knowledge:
        parts.append(":- discontiguous(concept/1).\n:- discontiguous(feature/1).")
    for source in program.knowledge:
        heading = terms.comment(f"Knowledge from {source.path.name}")
        # More may follow in this file, so the knowledge must not end it.
        code = _END_OF_FILE.sub("", _MODULE_HEADER.sub("", source.text))
        parts.append(f"{heading}\n\n{code.strip()}")
    text = "\n\n\n".join(part.strip() for part in parts) + "\n"
    return text if text.isascii() else ENCODING + text


def program_clauses(program: Program) -> str:
    """The clauses that both the engine and an exported file run."""
    bans = "\n".join(ban_clauses(program)) or "never(_, _) :-\n    fail."
    sections = [
        "\n".join([_FIRES, *_commented(program, Rule, rule_clauses(program))]),
        *_scores(program),
        f"{_NEVER}\n{bans}",
        "\n\n".join(define_clauses(program)),
        "\n".join(edge_clauses(program)),
    ]
    return "\n\n".join(filter(None, sections))


def runtime(clauses: str | None = None) -> str:
    """The runtime's predicates; given clauses, only those that classifying with them needs."""
    predicates = _runtime_predicates()
    if clauses is None:
        return "".join([_FACTS_TO_COME, *(text for _, text in predicates)])
    if "symrules_total(" in clauses:
        clauses += dict(predicates)["symrules_total"]  # for what it calls in turn
    return "".join(
        text for name, text in predicates if name not in _OPTIONAL or f"{name}(" in clauses
    )


@cache
def _runtime_predicates() -> list[tuple[str, str]]:
    source = files("symrules._prolog").joinpath("runtime.pl").read_text(encoding="utf-8")
    helpers = "|".join(set(_CLAUSE_HEAD.findall(source)) - _UNPREFIXED)
    source = re.sub(rf"\b(?:{helpers})(?=\()", r"symrules_\g<0>", source)
    _module_header, *predicates = _DOCUMENTED_PREDICATE.split(source)
    return [(text[4:].partition("(")[0], text) for text in predicates]


def _header(program: Program) -> str:
    lines = [_HEADER.format(target=terms.atom(program.target.name))]
    if any(column.kind is Kind.DATE for column in program.columns.values()):
        lines.append("A date is date(Year, Month, Day), or a number of days since 1970.")
    subjects: list[Column | Target] = [program.target, *program.columns.values()]
    lines += ["", *(f"    {print_statement(Declaration(each), '')}" for each in subjects)]
    lines += (f"    {print_statement(each, '')}" for each in program.file.statements_of(Relation))
    if program.file.relations and program.related is None:
        lines += ["", "The relations are not in this file: swipl THIS_FILE facts.pl"]
    return terms.comment("\n".join(lines))


def _scores(program: Program) -> Iterator[str]:
    if program.file.scores:
        yield from score_clauses(program)
        rules = "\n".join(_commented(program, ScoreRule, score_rule_clauses(program)))
        yield _ADDS + "\n" + (rules or "adds(_, _, _, _) :-\n    fail.")


def _commented(program: Program, kind: type, clauses: Iterator[str]) -> Iterator[str]:
    """Each rule's clause under the comments that stand above and beside the rule."""
    statements = program.file.statements
    notes: list[str] = []
    for statement, following in zip(statements, (*statements[1:], Blank()), strict=True):
        if isinstance(statement, Comment) and not statement.trailing:
            notes.append(statement.text)
            continue
        if isinstance(statement, kind):
            if isinstance(following, Comment) and following.trailing:
                notes.append(following.text)
            yield from (terms.comment(note.strip()) for note in notes)
            yield next(clauses)
        notes = []
    yield from clauses  # An implied default has no statement.
