"""Opening a file as whichever format its first bytes show."""

import re
from pathlib import Path

from symrules.data.files.blocks import Format
from symrules.data.files.options import Options
from symrules.errors import DataError

_ARFF = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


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

        return Parquet(path, file, options)
    if start and (path.suffix.lower() == ".arff" or _ARFF.match(start)):
        from symrules.data.files.weka import Arff

        return Arff(path, file, options)
    from symrules.data.files.delimited import Delimited

    return Delimited(path, file, options)
