"""Writing a command's result, without replacing an input or a rule file that would be lost."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click

from symrules.errors import OptionError, RuleError
from symrules.support.files import read_source, replacing

_MODEL_WRITERS = ("learn", "recount", "update", "fmt", "import")


def refuse_to_overwrite(output: Path | None, *inputs: Any) -> None:
    """Guard rule files, every file that the command line names, and the files of `inputs`.

    An input is a path, or a source or a model, which knows its paths.
    """
    if output is None or output == Path("-") or not output.is_file():
        return
    context = click.get_current_context()
    named = [value for name, value in context.params.items() if name != "output"]
    for path in _paths([*named, *inputs]):
        if is_same_file(output, path):
            raise OptionError(f"{output} is an input of this command; write to another file")
    if not context.meta.get("force") and (reason := _reason_to_keep(output, context.command.name)):
        raise OptionError(f"{output} {reason}; give --force to replace it")


def _reason_to_keep(path: Path, command: str | None) -> str | None:
    """Only a model as it was learned can be made again, and only a model may take its place."""
    from symrules.language.fingerprint import is_as_learned
    from symrules.language.parser import parse_file

    try:
        if not (text := read_source(path)).strip():
            return None
        file = parse_file(text)
    except RuleError:
        # It may be a rule file with a mistake in it.
        if command == "learn" or path.suffix.lower() == ".rules":
            return "was edited, or not written by learn"
        return None
    if not is_as_learned(file):
        return "holds rules that were edited, or not written by learn"
    return None if command in _MODEL_WRITERS else f"is a model, and {command} does not write one"


def is_same_file(output: Path | None, path: Path) -> bool:
    return output is not None and output.is_file() and path.is_file() and output.samefile(path)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path) and value.is_dir():  # Only --related takes a folder.
        from symrules.relations.loading import files_in

        yield from files_in(value)
    elif isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _paths(each)
    elif hasattr(value, "program"):
        yield from value.program.paths
    elif hasattr(value, "path"):
        yield Path(value.path)


@contextmanager
def writing(output: Path | None, *inputs: Any) -> Iterator[BinaryIO]:
    """Standard output, or a file that is replaced only once the new one is complete."""
    if output is None or output == Path("-"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    refuse_to_overwrite(output, *inputs)
    with replacing(output) as file:
        yield file


def emit(text: str, output: Path | None, *inputs: Any) -> None:
    """Write text as UTF-8, ending with a line break."""
    with writing(output, *inputs) as stream:
        stream.write(text.encode() + (b"\n" if text and not text.endswith("\n") else b""))


def emit_json(value: Any, output: Path | None, *inputs: Any) -> None:
    emit(json.dumps(value, indent=2, default=str), output, *inputs)


def emit_result(result: Any, as_json: bool, output: Path | None, *inputs: Any) -> None:
    """Write a result as its text or, `as_json`, as its `to_dict`."""
    if as_json:
        emit_json(result.to_dict(), output, *inputs)
    else:
        emit(str(result), output, *inputs)
