"""A program as strings and tuples, so that a pickle of it names none of our classes."""

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from symrules.errors import Position
from symrules.language.loader import restore_program
from symrules.language.printer import print_file
from symrules.program import Program, PrologFile
from symrules.rules import (
    ALWAYS,
    Ban,
    Blank,
    Comment,
    Define,
    Node,
    Rule,
    ScoreRule,
    Statement,
    walk,
)

Plain = tuple[tuple[Any, ...], ...]


def to_plain(program: Program) -> tuple[str, Plain, Plain]:
    """The text; each Prolog file's fields; and where each part of each statement was written."""
    knowledge = (asdict(source) | {"path": str(source.path)} for source in program.knowledge)
    positions = (tuple(node.at and astuple(node.at) for node in each) for each in _nodes(program))
    return print_file(program.file), tuple(tuple(k.items()) for k in knowledge), tuple(positions)


def from_plain(text: str, knowledge: Plain, positions: Plain) -> Program:
    """The inverse of `to_plain`. It needs neither the files nor Prolog."""
    files = [PrologFile(Path(each.pop("path")), **each) for each in map(dict, knowledge)]
    program = restore_program(text, files)
    # The text is tidied and has its `use` lines inlined, so its own positions would mislead.
    for nodes, places in zip(_nodes(program), positions, strict=False):
        for node, place in zip(nodes, places, strict=False):
            object.__setattr__(node, "at", place and Position(*place))
    return replace(program)  # A copy, without what was cached from the text's positions.


def _nodes(program: Program) -> list[list[Node]]:
    statements = program.file.statements
    return [_parts(each) for each in statements if not isinstance(each, Comment | Blank)]


def _parts(statement: Statement) -> list[Node]:
    if isinstance(statement, Define):
        return [statement, *walk(statement.expression)]
    if isinstance(statement, Rule | ScoreRule | Ban) and statement.body is not ALWAYS:
        return [statement, *walk(statement.body)]
    return [statement]
