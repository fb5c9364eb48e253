"""Opening a file as whichever format its first bytes show."""

import re
import shutil
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import IO

from symrules.data.files.blocks import Format, library_errors
from symrules.data.files.options import Options
from symrules.errors import DataError
from symrules.support.files import scratch_file

_ARFF = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_COMPRESSED = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<lzma>\xfd7zXZ\0)")

MAX_UNPACKED = 2**32  # bytes; a small file must not be able to fill the disk


def spooled(path: Path) -> IO[bytes]:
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


def unpacked(path: Path, file: str) -> IO[bytes] | None:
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


def open_format(path: Path, file: str, options: Options) -> Format:
    """Each format's library is imported only when it is needed."""
    with path.open("rb") as stream:
        start = stream.read(2**16)
    if start.startswith(_OLD_EXCEL):
        raise DataError(f"{file} is an old or encrypted Excel file; save it as xlsx or CSV")
    if start.startswith(b"PK\x03\x04"):
        from symrules.data.files.workbook import Workbook

        return Workbook(path, file, options)
    if start.startswith(b"PAR1") and b"\0" in start:
        from symrules.data.files.parquet import Parquet

        return Parquet(path, file)
    if start and (path.suffix.lower() == ".arff" or _ARFF.match(start)):
        from symrules.data.files.weka import Arff

        return Arff(path, file, options)
    from symrules.data.files.delimited import Delimited

    return Delimited(path, file, options)
