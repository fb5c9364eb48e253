"""Splitting a large delimited file of UTF-8 text with polars.

polars pads short rows and leaves stray quotes undefined, so it gets only a file that is regular.
It gets it in pieces, because its own streaming takes more memory the more cores there are.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from symrules.data.files.blocks import Block
from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.support.text import MAX_LINE
from symrules.support.threads import in_threads

PIECE = 2**22  # bytes at a time; more parse faster, but take more memory

_ONE_ROW = re.compile(rb'(?:[^"\r\n]|"[^"\r\n]*+")*+\r?\n')
_MAY_BE_EMPTY = pl.col(pl.String).str.contains(r"^[\s\x00\x1c-\x1f\u200b\ufeff']*$").fill_null(True)

as_strings = partial(pl.Series, dtype=pl.String)


def is_regular(path: Path, separator: str, layout: Layout) -> bool:
    """Whether each row of data is full and well quoted, or else a blank line."""
    escaped, used = pl.escape_regex(separator), set(layout.positions)
    cell = rf'(?:[^"\r\n{escaped}]*|"(?:[^"\r]|"")*")'
    row = escaped.join(cell if at in used else "" for at in range(layout.width))

    def fits(piece: bytes) -> bool:
        text = pl.Series([piece]).cast(pl.String).str
        is_plain = len(used) == layout.width and _has_plain_rows(piece, separator, layout.width)
        return is_plain or text.contains(rf"\A(?:(?:{row})?\r?\n)*\z")[0]

    with path.open("rb") as stream:
        above = (stream.readline(MAX_LINE) for _ in range(layout.first_row - 1))
        if not all(map(_ONE_ROW.fullmatch, above)):
            return False
    try:
        return all(in_threads(fits, _pieces(path, layout.first_row)))
    except pl.exceptions.PolarsError:  # not UTF-8, or too many columns for one expression
        return False


def _has_plain_rows(piece: bytes, separator: str, width: int) -> bool:
    """Without quotes it is enough to count each line's separators, which is much faster."""
    if b'"' in piece or not piece.endswith(b"\n"):
        return False
    text = np.frombuffer(piece, np.uint8)
    ends = np.flatnonzero(text == ord("\n"))
    if b"\r" in piece and np.count_nonzero(text == ord("\r")) > np.sum(text[ends - 1] == ord("\r")):
        return False
    above = np.searchsorted(np.flatnonzero(text == ord(separator)), ends)
    return bool((np.diff(above, prepend=0) == width - 1).all())


def blocks(
    path: Path, separator: str, layout: Layout, indices: Sequence[int]
) -> Iterator[tuple[Block, Row]]:
    """These columns of a regular file as strings, and the last row of each block."""
    schema = {str(at): pl.String for at in range(layout.width)}
    read = partial(pl.read_csv, separator=separator, schema=schema)
    # Without a header, polars would pass over blank lines at the start.
    header = separator.join(f'"{name}"' for name in schema).encode() + b"\n"
    start, wanted = layout.first_row, sorted({0, *(layout.positions[index] for index in indices)})
    for piece in _pieces(path, layout.first_row):
        frame = read(header + piece, columns=wanted)
        rows, start = np.arange(start, start + frame.height), start + frame.height
        keep = rows <= layout.last_row
        # Only a row whose first cell is blank needs its other cells, to tell what it holds.
        if (is_blank := frame.select("0").select(_MAY_BE_EMPTY).to_series()).any():
            frame = frame if frame.width == layout.width else read(header + piece)
            blanks = frame.with_row_index().filter(is_blank)
            for at, *cells in blanks.filter(pl.all_horizontal(_MAY_BE_EMPTY)).iter_rows():
                keep[at] = layout.holds_data(Row(int(rows[at]), cells))
        if len(rows := rows[keep]):
            frame = frame if keep.all() else frame.filter(keep)
            columns = {index: frame[str(layout.positions[index])] for index in indices}
            yield Block(rows, columns), Row(int(rows[-1]), frame.row(-1))


def _pieces(path: Path, first_row: int) -> Iterator[bytes]:
    """Whole rows of data, many at a time, each with a line end."""
    with path.open("rb") as stream:
        for _ in range(first_row - 1):
            stream.readline()
        while piece := stream.read(PIECE) + stream.readline(MAX_LINE):
            n_quotes = np.count_nonzero(np.frombuffer(piece, np.uint8) == ord('"'))
            rest = bytearray()  # of the last row, if the piece ends inside one of its cells
            while n_quotes % 2 and len(rest) < MAX_LINE and (line := stream.readline(MAX_LINE)):
                rest += line
                n_quotes += line.count(b'"')
            if stream.peek(1):
                yield piece + rest if rest else piece
            elif piece := (piece + rest).rstrip(b"\r\n"):  # Blank lines may end a file.
                yield piece + b"\n"
