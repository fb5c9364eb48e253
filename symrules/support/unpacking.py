"""A plain file in place of a pipe or a compressed file, and errors for a damaged one."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO

from symrules.errors import DataError, visible
from symrules.support.files import scratch_file

_COMPRESSED = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<lzma>\xfd7zXZ\0)")

MAX_UNPACKED = 2**32  # bytes; a small file must not be able to fill the disk


class PlainFile:
    """A user's file, or a temporary copy of what it holds, which lasts as long as this object."""

    def __init__(self, path: Path, file: str) -> None:
        with read_errors(file):
            self._copy = _spooled(path) if str(path) == "-" or path.is_fifo() else None
            stored = Path(self._copy.name) if self._copy else path.absolute()
            self._copy = _unpacked(stored, file) or self._copy
        self.path = Path(self._copy.name) if self._copy else stored


def _spooled(path: Path) -> IO[bytes]:
    """A temporary copy of a pipe, or of standard input for "-", since files are read twice."""
    if str(path) == "-" and sys.stdin is None:
        raise DataError("standard input is closed")
    copy = scratch_file()
    if str(path) == "-":
        shutil.copyfileobj(sys.stdin.buffer, copy)
    else:
        with path.open("rb") as stream:
            shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy


def _unpacked(path: Path, file: str) -> IO[bytes] | None:
    """A temporary copy of what a gzip, bzip2 or xz file holds, or None for any other file."""
    with path.open("rb") as stream:
        signature = _COMPRESSED.match(stream.read(16))
    if not signature or not signature.lastgroup:
        return None
    copy = scratch_file()
    with ExitStack() as on_failure:
        on_failure.enter_context(copy)
        module = import_module(signature.lastgroup)
        with library_errors(file, "a compressed file"), module.open(path) as stream:
            while part := stream.read(2**20):
                copy.write(part)
                if copy.tell() > MAX_UNPACKED:
                    limit = f"{MAX_UNPACKED >> 30} GB"
                    raise DataError(f"{file} unpacks to more than {limit}; unpack it first")
        copy.flush()
        on_failure.pop_all()
    return copy


@contextmanager
def read_errors(file: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {file}: {error.strerror or error}") from None


@contextmanager
def library_errors(file: str, format_name: str) -> Iterator[None]:
    """Report whatever a damaged file makes a library raise; Rust's panics are no `Exception`."""
    try:
        yield
    except (DataError, KeyboardInterrupt, SystemExit, MemoryError, Warning):
        raise
    except BaseException as error:
        reason = visible(str(error).partition("\n")[0][:200])
        raise DataError(f"{file} cannot be read as {format_name}: {reason}") from None
