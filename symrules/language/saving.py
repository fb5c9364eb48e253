"""Writing a program to a file from which its Prolog knowledge can still be found."""

from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from symrules.errors import notice
from symrules.language.loader import relative_path
from symrules.language.printer import print_file
from symrules.program import Program, PrologFile
from symrules.rules import RuleFile, Use
from symrules.support.files import read_source, write_text


def save_program(program: Program, path: Path) -> None:
    folder = path.parent
    knowledge = tuple(_on_disk(source, folder) for source in program.knowledge)
    write_text(path, text_in(folder, replace(program, knowledge=knowledge)))


def text_in(folder: Path, program: Program) -> str:
    """The text for a file in this folder."""
    paths = (relative_path(source.path, folder) for source in program.knowledge)
    statements = (Use(next(paths)) if isinstance(s, Use) else s for s in program.file.statements)
    return print_file(replace(program.file, statements=tuple(statements)))


def moved(file: RuleFile, origin: Path, folder: Path) -> RuleFile:
    """A file whose `use` lines lead from another folder to the same knowledge."""
    statements = (
        Use(relative_path(origin / each.path, folder)) if isinstance(each, Use) else each
        for each in file.statements
    )
    return replace(file, statements=tuple(statements))


def _on_disk(source: PrologFile, folder: Path) -> PrologFile:
    """If the file is gone or has changed, the text that the model runs is saved beside it."""
    stem = source.path.stem
    numbered = (folder / f"{stem}-{number}.pl" for number in count(2))
    for path in chain([source.path, folder / source.path.name], numbered):
        if path != source.path and not path.exists():
            write_text(path, source.as_written)
            notice(f"{source.path.name} is gone or has changed, so the model's copy is in {path}")
        if path.is_file() and read_source(path) == source.as_written:
            break
    return replace(source, path=path)
