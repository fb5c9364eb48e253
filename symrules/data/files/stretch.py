"""The rows of a UTF-8 file, or a piece of them in memory, as bytes that can be read again."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from symrules.data.files.blocks import MAX_LINE

SLICE = 2**19  # bytes, which stay in the processor's cache


class Stretch:
    """What follows the first lines of a source.

    Attributes
    ----------
    has_plain_top
        Whether those lines end in line feeds, as they must for polars to count them.
    tail
        The last bytes.
    """

    def __init__(self, source: Path | bytes, n_lines_above: int = 0) -> None:
        self._source, self.n_lines_above = source, n_lines_above
        with self.open() as stream:
            top = [stream.readline(MAX_LINE).removesuffix(b"\r\n") for _ in range(n_lines_above)]
            self.has_plain_top = not any(b"\r" in line for line in top)
            self._start = stream.tell()
            stream.seek(max(self._start, stream.seek(0, io.SEEK_END) - SLICE))
            self.tail = stream.read()

    def open(self) -> BinaryIO:
        """The whole source, from its first line."""
        source = self._source
        return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")

    @property
    def n_blank_lines(self) -> int:
        """At the end."""
        return max(0, self.tail.count(b"\n", len(without_blank_lines(self.tail))) - 1)

    def slices(self) -> Iterator[bytes]:
        with self.open() as stream:
            stream.seek(self._start)
            while part := stream.read(SLICE):
                # A line end of two bytes stays whole.
                yield part + stream.read(1) if part.endswith(b"\r") else part


def without_blank_lines(data: bytes) -> bytes:
    """Up to the last byte that is no line end."""
    return data.rstrip(b"\r\n")
