"""Splitting a large delimited file of UTF-8 text with polars.

polars pads short rows, keeps empty ones and leaves stray quotes undefined. So it gets a file only
if every line is a complete row, which a regular expression checks first.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from symrules.data.files.blocks import MAX_LINE, Block
from symrules.data.files.layout import Layout
from symrules.support.threads import in_threads

PIECE = 2**22  # bytes at a time; more parse faster, but take more memory

_ONE_ROW = re.compile(rb'(?:[^"\r\n]|"[^"\r\n]*+")*+\r?\n')


def is_regular(path: Path, separator: str, layout: Layout) -> bool:
    """Whether each line is one row, and each row of data is full, well quoted and not empty."""
    separator, used = pl.escape_regex(separator), set(layout.positions)
    cell = rf'(?:[^"\r\n{separator}]*|"(?:[^"\r\n]|"")*")'
    row = separator.join(cell if at in used else "" for at in range(layout.width))
    empty_row = rf"""\n[\s\x00\x1c-\x1f\u200b\ufeff"'{separator}]*\n"""

    def fits(piece: bytes) -> bool:
        text = pl.Series([b"\n%b\n" % piece]).cast(pl.String).str
        return text.contains(rf"\A\n(?:{row}\r?\n)*\z")[0] and not text.contains(empty_row)[0]

    with path.open("rb") as stream:
        above = (stream.readline(MAX_LINE) for _ in range(layout.first_row - 1))
        if not all(map(_ONE_ROW.fullmatch, above)):
            return False
    try:
        return all(in_threads(fits, _pieces(path, layout)))
    except pl.exceptions.PolarsError:  # not UTF-8, or too many columns for one expression
        return False


def blocks(
    path: Path, separator: str, layout: Layout, indices: Sequence[int]
) -> Iterator[tuple[Block, str]]:
    """These columns of a regular file as strings, and the last line of each block."""
    schema = {str(at): pl.String for at in range(layout.width)}
    start, wanted = layout.first_row, [layout.positions[index] for index in indices] or [0]
    for piece in _pieces(path, layout):
        frame = pl.read_csv(
            piece, has_header=False, separator=separator, schema=schema, columns=wanted
        )
        columns = {index: frame[str(layout.positions[index])] for index in indices}
        block = Block(np.arange(start, start + frame.height), columns)
        yield block, piece[piece.rfind(b"\n") + 1 :].decode()
        start += frame.height


def _pieces(path: Path, layout: Layout) -> Iterator[bytes]:
    """The lines of data, many at a time, without the last line end of each piece."""
    n_left = layout.last_row - layout.first_row + 1
    with path.open("rb") as stream:
        for _ in range(layout.first_row - 1):
            stream.readline()
        while n_left > 0 and (piece := stream.read(PIECE) + stream.readline(MAX_LINE)):
            if layout.options.last_row:
                kept = piece.removesuffix(b"\n").split(b"\n")[:n_left]
                piece, n_left = b"\n".join(kept), n_left - len(kept)
            is_last = not stream.peek(1)  # blank lines may end a file
            yield piece.rstrip(b"\r\n") if is_last else piece.removesuffix(b"\n")
