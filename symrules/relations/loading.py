"""Loading related data from files, folders and frames."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.data.table import Table
from symrules.errors import DataError, OptionError, quoted, visible
from symrules.relations.facts import Facts, NotAFact
from symrules.relations.keys import Texts
from symrules.relations.relation import Related, Relation

_PROLOG = {".pl", ".pro", ".prolog"}
_TABLES = {".csv", ".tsv", ".tab", ".arff", ".xlsx", ".parquet"}
_PACKED = {".gz", ".bz2", ".xz"}


@dataclass(frozen=True)
class Files:
    """Files and folders, with the options of `read_table` for the tables among them."""

    paths: tuple[Path, ...]
    options: dict[str, Any]


def inferred(name: str, data: Any) -> Table:
    """A table of a `Source` or a frame, typed by its cells."""
    if isinstance(data, Source):
        return data.whole()
    try:
        return to_table(data)
    except DataError as error:
        # A file's errors give its name, but a frame has none of its own.
        raise DataError(f"in the relation {quoted(name)}: {error}") from None


def load_related(
    related: Any,
    list_solutions: Callable[[Path], str] | None = None,
    read: Callable[[str, Any], Table | None] = inferred,
) -> Related:
    """Read a file, a folder, a dict of frames or files by name, or a list of any of these.

    `list_solutions` is called for a Prolog file that holds more than plain facts. It returns
    the solutions of all the file's predicates as the text of facts, without operators.
    `read` types each table, given its name, or gives None to leave it out.
    """
    if isinstance(related, Related):
        return related
    texts, facts, relations = Texts(), Facts(), []
    options = related.options if isinstance(related, Files) else {}
    for name, item in dict(_items(related)).values():
        if isinstance(item, Path) and item.suffix.lower() in _PROLOG:
            try:
                facts.add(_text(item), visible(str(item)))
            except NotAFact:
                if list_solutions is None:
                    raise
                facts.add(list_solutions(item), f"the solutions of {visible(str(item))}")
        else:
            table = read(name, Source(item, **options) if isinstance(item, Path) else item)
            if table is not None:
                relations.append(Relation.of(name, table, texts))
    tables = Counter(relation.name for relation in relations)
    relations += [Relation.of(name, table, texts, is_facts=True) for name, table in facts.tables()]
    for relation in relations:
        if tables[relation.name] + relation.is_facts > 1:
            raise DataError(f"two relations are named {quoted(relation.name)}; rename one")
    if not relations and read is inferred:
        raise DataError("the related data holds no table and no fact")
    return Related(tuple(sorted(relations, key=lambda relation: relation.name)), texts)


def stamp(related: Any) -> tuple[object, ...] | None:
    """Equal for the same data, and different once a file changes. Frames have none."""
    if isinstance(related, Related):
        return (related,)
    stamps: list[object] = [related.options] if isinstance(related, Files) else []
    for name, item in dict(_items(related)).values():
        if not (isinstance(item, Path) and item.is_file()):
            return None
        state = item.stat()
        stamps.append((name, item.resolve(), state.st_size, state.st_mtime_ns, state.st_ctime_ns))
    return tuple(stamps)


def _items(related: Any) -> Iterator[tuple[object, tuple[str, Any]]]:
    """Each frame or file with its name, under a key by which one given twice is read once."""
    if isinstance(related, Mapping):
        for name, item in related.items():
            is_path = isinstance(item, str | os.PathLike)
            yield (name, id(item)), (str(name), Path(item) if is_path else item)
    elif isinstance(related, Files):
        yield from _items(related.paths)
    elif isinstance(related, list | tuple):
        for each in related:
            yield from _items(each)
    elif isinstance(related, str | os.PathLike):
        for path in files_in(Path(related)):
            yield path.resolve(), (_unpacked(path).stem, path)
    else:
        raise OptionError(
            "related must be a file, a folder, a list of them, or a dict of frames by name, "
            f'such as {{"payments": frame}}, not a {type(related).__name__}'
        )


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Hidden files and a spreadsheet's lock files are not data.
    files = [
        each
        for each in sorted(path.glob("[!.~]*"))
        if _unpacked(each).suffix.lower() in _TABLES or each.suffix.lower() in _PROLOG
    ]
    if not files:
        raise DataError(f"the folder {visible(str(path))} holds no table and no Prolog file")
    return files


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"cannot read {visible(str(path))}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise DataError(f"{visible(str(path))} is not UTF-8 text; save it as UTF-8") from None
