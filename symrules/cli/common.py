"""Arguments and output that commands share."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO

import click

from symrules.errors import OptionError
from symrules.files import replacing

FILE = click.Path(dir_okay=False, path_type=Path)

output_option = click.option(
    "-o", "--output", type=FILE, help="Write to this file, not to standard output."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Give the result as JSON.")
trust_option = click.option(
    "--trust", is_flag=True, help="Run Prolog without vetting it; it can then do all that you can."
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["prolog", "numpy"]),
    default="prolog",
    help="Give numpy on a host without SWI-Prolog.",
)
in_place_option = click.option("-i", "--in-place", is_flag=True, help="Replace MODEL itself.")


def model_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add MODEL and --trust, and pass the loaded `model`."""

    @click.argument("model", type=FILE)
    @trust_option
    @wraps(command)
    def with_model(*, model: Path, trust: bool, **others: Any) -> Any:
        from symrules.model import load

        return command(model=load(model, trust=trust), **others)

    return with_model


def refuse_to_overwrite(output: Path | None, *inputs: Any) -> None:
    """Guard every file that the command line names, and the files of `inputs` too.

    An input is a path, or a source or a model, which knows its paths.
    """
    given = click.get_current_context().params
    named = [value for name, value in given.items() if name != "output"]
    for path in _paths([*named, *inputs]):
        if is_same_file(output, path):
            raise OptionError(f"{output} is an input of this command; write to another file")


def is_same_file(output: Path | None, path: Path) -> bool:
    return output is not None and output.is_file() and path.is_file() and output.samefile(path)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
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
