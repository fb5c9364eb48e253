"""Reading Prolog knowledge files, and checking that their code is pure."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from symrules.engines.prolog import terms
from symrules.engines.prolog.engine import Compound, Engine, TimeLimitError, ask, interruptibly
from symrules.engines.prolog.modules import Module
from symrules.errors import KnowledgeError, Position, notice, quoted
from symrules.program import PrologFile
from symrules.support.files import read_source

MAX_BRACKETS = 2_000
_SECONDS_TO_LOAD = 60.0
_MAX_WARNINGS = 10  # For each file; more would bury the other notices.
_BRACKET = re.compile(r"[][(){}]")


class Outline(NamedTuple):
    """A file's clauses without comments or lists of values, and its facts counted by predicate."""

    clauses: list[str]
    facts: Counter[str]


def read_knowledge(paths: list[Path], target_name: str, trust: bool) -> tuple[PrologFile, ...]:
    """Read files that share one module. Unless they are trusted, none of their code runs."""
    texts = [read_source(path) for path in paths]
    for path, text in zip(paths, texts, strict=True):
        if is_too_deep(text):
            raise KnowledgeError(f"{path} nests brackets past the limit of {MAX_BRACKETS:,}")
    module = Module("")

    def inspect(engine: Engine) -> Compound | list[Compound]:
        engine.start_clock()
        sources = terms.listing(map(terms.string, texts))
        return engine.ask(
            "knowledge", "inspect_knowledge", module.name, sources, terms.label(bool(trust))
        )

    try:
        report = interruptibly(inspect, _SECONDS_TO_LOAD)
    except TimeLimitError as error:
        raise KnowledgeError(f"cannot load {', '.join(map(str, paths))}: {error}") from None
    if isinstance(report, Compound):
        index, line, column, message = report.arguments
        raise KnowledgeError(message, _position(paths[index], texts[index], line, column))
    return tuple(
        _described(path, text, summary, target_name, trust)
        for path, text, summary in zip(paths, texts, report, strict=True)
    )


def outlines(knowledge: tuple[PrologFile, ...]) -> Iterator[Outline]:
    """What may be shown of each file to someone who is not to see its data."""
    module, texts = Module(""), [source.text for source in knowledge]
    files = ask("outline", "outline", module.name, terms.listing(map(terms.string, texts)))
    for text, parts in zip(texts, files, strict=True):
        spans = (part.arguments for part in parts if part.name == "clause")
        clauses = [_edited(text, edits, start, stop) + "." for start, stop, edits in spans]
        yield Outline(clauses, Counter(part.arguments[0] for part in parts if part.name == "fact"))


def _edited(text: str, edits: Iterable[Compound], start: int, stop: int) -> str:
    """A span of the text, after those edits that lie in it and not inside another."""
    pieces: list[str] = []
    for first, last, replacement in sorted(edit.arguments for edit in edits):
        if start <= first < stop:
            pieces += text[start:first], replacement
            start = last
    return "".join(pieces) + text[start:stop]


def is_too_deep(text: str) -> bool:
    """Prolog's reader recurses on brackets, and would overflow the C stack."""
    steps = (1 if bracket in "[({" else -1 for bracket in _BRACKET.findall(text))
    return (
        max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MAX_BRACKETS
    )


def _described(path: Path, text: str, summary: Compound, target: str, trust: bool) -> PrologFile:
    concepts, features, reads, predicates, warnings, edits = summary.arguments
    pairs = [pair.arguments for pair in reads]
    lines = {column.arguments[0]: line for column, line in pairs if isinstance(column, Compound)}
    if target in lines:
        message = f"{quoted(target)} is the target, so knowledge may not read it"
        raise KnowledgeError(message, _position(path, text, lines[target], 1))
    for line, message in (warning.arguments for warning in warnings[:_MAX_WARNINGS]):
        notice(f"{path}:{line}: {message}")
    defined = [pair.arguments for pair in predicates]
    source = PrologFile(
        path=path.resolve(),
        text=text,
        concepts=tuple(concepts),
        features=tuple(features),
        reads=tuple(lines),
        reads_any=any(column == "any" for column, _ in pairs),
        predicates=tuple(dict.fromkeys(name for name, arity in defined if arity in (1, 2))),
        wider_predicates=tuple((name, arity) for name, arity in defined if arity > 2),
        trusted=trust,
    )
    if edits:
        return replace(source, text=_edited(text, edits, 0, len(text)), original=text)
    return source


def _position(path: Path, text: str, line: int, column: int) -> Position:
    lines = text.split("\n")
    return Position(str(path), line, column, lines[min(line, len(lines)) - 1])
