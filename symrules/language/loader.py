"""From files to a program: following `use` lines, then checking the whole."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from symrules.errors import Position, RuleError, notice, quoted
from symrules.language.checker import check_file
from symrules.language.parser import parse_file
from symrules.program import Program, PrologFile
from symrules.rules import (
    Blank,
    Comment,
    Declaration,
    Rule,
    RuleFile,
    Statement,
    Use,
    without_spare_blanks,
)
from symrules.support.files import read_source

MAX_USE_DEPTH = 32

# Reads and vets Prolog files, given their paths and the target's name. That takes an engine, so
# the caller passes it in.
KnowledgeReader = Callable[[list[Path], str], tuple[PrologFile, ...]]


def load_program(path: str | os.PathLike[str], read_knowledge: KnowledgeReader) -> Program:
    path = Path(path)
    return link(parse_file(read_source(path), str(path)), path, read_knowledge)


def parse_program(text: str, read_knowledge: KnowledgeReader) -> Program:
    """As `load_program`; `use` lines are relative to the working folder."""
    return link(parse_file(text), Path("<text>"), read_knowledge)


def restore_program(text: str, knowledge: Sequence[PrologFile]) -> Program:
    """The program that had this text and knowledge. No file is read, and Prolog is not started."""
    return check_file(parse_file(text), knowledge)


def link(file: RuleFile, path: Path, read_knowledge: KnowledgeReader) -> Program:
    """Check a file that was read from `path`, together with the files that it uses."""
    if not file.statements:
        raise RuleError(f'{path} has no rules; the least model is "otherwise TARGET = CLASS"')
    inliner = Inliner(path.parent, file.target_name)
    whole = replace(file, statements=inliner.inline(file.statements, path))
    knowledge = inliner.knowledge(read_knowledge)
    if file.format == 1:
        knowledge = tuple(map(_as_in_format_1, knowledge))
    return check_file(replace(whole, target_name=inliner.target_name), knowledge)


def _as_in_format_1(source: PrologFile) -> PrologFile:
    """A file of the first format must go on deciding as it did, so its knowledge is not respelt."""
    if source.original is None:
        return source
    notice(
        f'{source.path.name} has values such as "ann" or 2.0, which match no cell in format 1; '
        'change the model\'s line "format 1" to "format 2", and recount it'
    )
    return replace(source, text=source.original, original=None)


def relative_path(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


class Inliner:
    """Puts each `.rules` file in the place of its `use` line, once, and gathers the `.pl` files.

    `use` lines that remain are relative to `folder`, and match `knowledge` one for one.
    """

    def __init__(self, folder: Path, target_name: str) -> None:
        self.folder = folder
        self.target_name = target_name
        self._prolog_paths: list[Path] = []
        self._seen: set[Path] = set()
        self._declared: set[str] = set()

    def inline(self, statements: Iterable[Statement], path: Path) -> tuple[Statement, ...]:
        return without_spare_blanks(self._expand(list(statements), path, (path.resolve(),)))

    def knowledge(self, read: KnowledgeReader) -> tuple[PrologFile, ...]:
        return read(self._prolog_paths, self.target_name) if self._prolog_paths else ()

    def _expand(
        self, statements: list[Statement], path: Path, chain: tuple[Path, ...]
    ) -> Iterator[Statement]:
        # If two files declare a name, the file that uses the other wins.
        overruled = set(self._declared)
        self._declared.update(s.subject.name for s in statements if isinstance(s, Declaration))
        was_kept = True  # the statement before, to which a trailing comment belongs
        for statement in statements:
            parts = [statement]
            if isinstance(statement, Use):
                parts = list(self._follow(statement, path.parent / statement.path, chain))
            elif isinstance(statement, Declaration) and statement.subject.name in overruled:
                parts = []
            elif isinstance(statement, Rule) and statement.is_default and len(chain) > 1:
                notice(f'the "otherwise" line of {path} is left out, since that file is knowledge')
                parts = []
            elif isinstance(statement, Comment) and not was_kept:
                parts = [Comment(statement.text)]
            was_kept = bool(parts) and not isinstance(parts[-1], Comment | Blank)
            yield from parts

    def _follow(self, use: Use, path: Path, chain: tuple[Path, ...]) -> Iterator[Statement]:
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
            raise RuleError(f"no knowledge file {quoted(str(path))}", use.at)
        if (resolved := path.resolve()) in chain:
            cycle = " uses ".join(each.name for each in (*chain[chain.index(resolved) :], resolved))
            raise RuleError(f"a file may not use itself: {cycle}", use.at)
        if len(chain) > MAX_USE_DEPTH:
            raise RuleError(f'"use" goes deeper than the limit of {MAX_USE_DEPTH} files', use.at)
        if resolved in self._seen:
            return
        self._seen.add(resolved)
        if path.suffix.lower() == ".pl":
            self._prolog_paths.append(path)
            yield replace(use, path=relative_path(path, self.folder))
            return
        file = parse_file(read_source(path), str(path))
        self._agree_on_target(file, use.at)
        yield from self._expand(list(file.statements), path, (*chain, resolved))

    def _agree_on_target(self, file: RuleFile, at: Position | None) -> None:
        self.target_name = self.target_name or file.target_name
        if file.target_name not in ("", self.target_name):
            names = quoted(file.target_name), quoted(self.target_name)
            raise RuleError("the knowledge is about {}, but the target is {}".format(*names), at)
