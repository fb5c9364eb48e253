"""The lines of a user's data file, in the encoding that they name."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from symrules.errors import DataError

MAX_LINE = 2**24  # characters


def lines(path: Path, file: str, encoding: str | None) -> Iterator[str]:
    """The lines of a file, with every kind of line end as a newline."""
    try:
        with path.open(encoding=encoding or "utf-8-sig") as stream:
            while line := stream.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    limit = f"the limit of {MAX_LINE:,} characters"
                    raise DataError(f"{file} has a line beyond {limit}")
                yield line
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
