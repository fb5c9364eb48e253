"""Writing a program to a file from which its Prolog knowledge can still be found."""

from dataclasses import replace
from pathlib import Path

from symrules.errors import SymrulesError
from symrules.files import read_source, write_text
from symrules.language.printer import print_file
from symrules.loader import relative_path
from symrules.program import Program, PrologFile
from symrules.rules import Use


def save_program(program: Program, path: Path) -> None:
    folder = path.parent
    knowledge = tuple(_on_disk(source, folder) for source in program.knowledge)
    write_text(path, text_in(folder, replace(program, knowledge=knowledge)))


def text_in(folder: Path, program: Program) -> str:
    """The text for a file in this folder."""
    paths = (relative_path(source.path, folder) for source in program.knowledge)
    statements = (Use(next(paths)) if isinstance(s, Use) else s for s in program.file.statements)
    return print_file(replace(program.file, statements=tuple(statements)))


def _on_disk(source: PrologFile, folder: Path) -> PrologFile:
    """A model unpickled elsewhere has only the text of its knowledge, so that is saved too."""
    if source.path.is_file():
        return source
    copy = folder / source.path.name
    if not copy.exists():
        write_text(copy, source.text)
    elif read_source(copy) != source.text:
        raise SymrulesError(f"{source.path} is gone and {copy} differs; save to another folder")
    return replace(source, path=copy)
