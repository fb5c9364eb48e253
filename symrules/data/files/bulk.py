"""Splitting a large delimited file with polars.

polars pads short rows, keeps empty ones and leaves stray quotes undefined. So it gets a file only
if every line is a complete row, which a regular expression checks first.
"""

from collections.abc import Iterable, Sequence

import polars as pl

from symrules.data.files.layout import Layout
from symrules.support.threads import in_threads


def is_regular(pieces: Iterable[str], separator: str, layout: Layout) -> bool:
    """Whether each line has all its cells, properly quoted, and is not an empty row."""
    separator, used = pl.escape_regex(separator), set(layout.positions)
    cell = rf'(?:[^"\n{separator}]*|"(?:[^"\n]|"")*")'
    row = separator.join(cell if at in used else "" for at in range(layout.width))
    empty_row = rf"""\n[\s\x00\x1c-\x1f\u200b\ufeff"'{separator}]*\n"""

    def fits(piece: str) -> bool:
        text = pl.Series([f"\n{piece}\n"]).str
        return text.contains(rf"\A\n(?:{row}\n)*\z")[0] and not text.contains(empty_row)[0]

    try:
        return all(in_threads(fits, pieces))
    except pl.exceptions.ComputeError:  # too many columns for one expression
        return False


def split(piece: str, separator: str, width: int, positions: Sequence[int]) -> pl.DataFrame:
    """The cells at these positions, as strings, with each column named by its position."""
    schema = {str(at): pl.String for at in range(width)}
    return pl.read_csv(
        piece.encode(), has_header=False, separator=separator, schema=schema, columns=positions
    )
