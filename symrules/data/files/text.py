"""Opening a table that is stored as text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from symrules.data.files.blocks import MAX_LINE
from symrules.errors import DataError


@contextmanager
def open_text(path: Path, file: str, encoding: str | None) -> Iterator[TextIO]:
    """The text, with every kind of line end as a newline."""
    try:
        with path.open(encoding=encoding or "utf-8-sig") as stream:
            yield stream
    except UnicodeError:
        raise not_text(file, encoding) from None


def not_text(file: str, encoding: str | None) -> DataError:
    # cp1252 leaves five bytes undefined, which Latin-1 accepts.
    western = "latin-1" if codecs.lookup(encoding or "utf-8").name == "cp1252" else "cp1252"
    others = [name for name in (western, "utf-16") if name != encoding]
    return DataError(
        f"{file} is not {encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
        f"as in {' or '.join(f'--encoding {name}' for name in others)}"
    )


def lines(stream: TextIO, file: str) -> Iterator[str]:
    while line := stream.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise DataError(f"{file} has a line beyond the limit of {MAX_LINE:,} characters")
        yield line
