"""The errors of a document that can be found at once, since they need no Prolog."""

import re
from dataclasses import dataclass
from pathlib import Path

from symrules.editor.document import Document
from symrules.errors import Fix, ParseError, Position, RuleError, Span, SymrulesError
from symrules.language.fixes import fix_for, span_of
from symrules.language.loader import KnowledgeReader, link
from symrules.program import Program, PrologFile
from symrules.rules import Declaration, Use
from symrules.schema import Target

# The faults that no model can mend by declaring the names that its knowledge rests on.
_OF_KNOWLEDGE_ITSELF = re.compile(r'" has no value "|may not rest on itself|^two rules are named')


@dataclass(frozen=True)
class Problem:
    """What an editor underlines. `kind` is as in a finding of `check`."""

    kind: str
    message: str
    span: Span
    is_fault: bool = True
    fix: Fix | None = None


class _NeedsProlog(Exception):
    pass


def quick_problems(document: Document) -> list[Problem]:
    """Syntax errors; or else errors of names and types, unless Prolog files offer some names."""
    if faults := document.parsed.faults:
        return [problem_of(document, fault) for fault in faults]
    try:
        return linked(document, _refuse_prolog)[1]
    except _NeedsProlog:
        return []


def _refuse_prolog(paths: list[Path], target_name: str) -> tuple[PrologFile, ...]:
    raise _NeedsProlog


def linked(document: Document, read: KnowledgeReader) -> tuple[Program | None, list[Problem]]:
    """The checked program, or its errors. Knowledge gives no program."""
    if not document.parsed.written:
        return None, []
    try:
        return link(document.parsed.file, document.path, read), []
    except RuleError as error:
        faults = [fault for fault in error.faults if _is_certain(document, fault)]
        return None, [
            problem_of(document, fault) for fault in (faults if error.faults else [error])
        ]


def _is_certain(document: Document, fault: RuleError) -> bool:
    if document.is_model or isinstance(fault, ParseError):
        return True
    declarations = document.parsed.file.statements_of(Declaration)
    if '" has no class "' in fault.message:
        return any(isinstance(each.subject, Target) for each in declarations)
    return _OF_KNOWLEDGE_ITSELF.search(fault.message) is not None


def problem_of(document: Document, error: SymrulesError) -> Problem:
    if error.position and error.position.source == str(document.path):
        fix = fix_for(error) if isinstance(error, RuleError) else None
        return Problem("invalid", error.message, span_of(error.position), fix=fix)
    return elsewhere(document, "invalid", error.message, error.position)


def elsewhere(
    document: Document, kind: str, message: str, position: Position | None, is_fault: bool = True
) -> Problem:
    """A problem of another file shows at the line that uses it, and one with no place on top."""
    span = document.span(1, 1, 1, len(document.lines[0]) + 1)
    uses = [each for each in document.parsed.written if isinstance(each.statement, Use)]
    where = position.source if position else message
    for written in uses:
        if isinstance(use := written.statement, Use) and Path(use.path).name in where:
            span = document.span_over(written)
            break
    else:
        span = document.span_over(uses[0]) if uses and position else span
    return Problem(kind, f"{position}: {message}" if position else message, span, is_fault)
