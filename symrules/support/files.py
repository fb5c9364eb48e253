"""Reading a user's text files, and replacing files without risk to the old ones."""

import os
import secrets
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO, BinaryIO

from symrules.errors import RuleError, SymrulesError

MAX_SOURCE_BYTES = 32 * 2**20

# The temporary files and folders that now exist, for a process that is told to end.
_temporary: set[Path] = set()


def read_source(path: Path) -> str:
    """The text of a rule or knowledge file."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise RuleError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RuleError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_SOURCE_BYTES:
        raise RuleError(f"{path} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MB")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe holds nothing to lose, and must not be renamed over.
            with path.open("wb") as stream:
                yield stream
            return
        destination = path.resolve()
        draft = destination.with_name(f".{secrets.token_hex(6)}.part")
        _temporary.add(draft)
        try:
            with draft.open("xb") as file:
                if destination.exists():
                    shutil.copymode(destination, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
            _temporary.discard(draft)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SymrulesError(f"cannot write {path}: {error.strerror or error}") from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def scratch_file() -> IO[bytes]:
    """A named temporary file, which lasts until it is closed or no longer referred to."""
    file = NamedTemporaryFile(prefix="symrules-")  # noqa: SIM115 - the caller closes it
    _temporary.add(Path(file.name))
    weakref.finalize(file, _temporary.discard, Path(file.name))
    return file


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="symrules-") as name:
        _temporary.add(Path(name))
        try:
            yield Path(name)
        finally:
            _temporary.discard(Path(name))


def remove_temporary_files() -> None:
    """For any thread to call, just before the process ends without unwinding."""
    for path in list(_temporary):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()
