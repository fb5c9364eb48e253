"""Opening a file as whichever format its first bytes show."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from symrules.data.blocks import Format
from symrules.data.options import Options
from symrules.errors import DataError

_ARFF = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s")
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old or encrypted Excel file; save it as xlsx or CSV",
    b"\x1f\x8b": "is compressed; unpack it, or pipe it in with zcat and give - as the file",
}


def spooled(path: Path) -> IO[bytes]:
    """A temporary copy of a pipe, or of standard input for "-", since files are read twice."""
    if str(path) == "-" and sys.stdin is None:
        raise DataError("standard input is closed")
    copy = NamedTemporaryFile(prefix="symrules-")  # noqa: SIM115 - lives as long as its Source
    if str(path) == "-":
        shutil.copyfileobj(sys.stdin.buffer, copy)
    else:
        with path.open("rb") as stream:
            shutil.copyfileobj(stream, copy)
    copy.flush()
    return copy


def open_format(path: Path, file: str, options: Options) -> Format:
    """Each format's library is imported only when it is needed."""
    with path.open("rb") as stream:
        start = stream.read(2**16)
    for signature, fault in _UNREADABLE.items():
        if start.startswith(signature):
            raise DataError(f"{file} {fault}")
    if start.startswith(b"PK\x03\x04"):
        from symrules.data.workbook import Workbook

        return Workbook(path, file, options)
    if start.startswith(b"PAR1") and b"\0" in start:
        from symrules.data.parquet import Parquet

        return Parquet(path, file)
    if start and (path.suffix.lower() == ".arff" or _ARFF.match(start)):
        from symrules.data.weka import Arff

        return Arff(path, file, options)
    from symrules.data.delimited import Delimited

    return Delimited(path, file, options)
