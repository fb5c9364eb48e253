"""The options for reading a table, shared by every command that takes one."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import click

from symrules.cli.progress import waiting_for_input


def _types(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("expected COLUMN=TYPE, such as zip=text")
    return {name: kind for name, _, kind in (pair.rpartition("=") for pair in pairs)}


def _option(flag: str, name: str, metavar: str | None, text: str, **more: Any) -> tuple[str, Any]:
    return name, click.option(flag, name, metavar=metavar, help=text, **more)


_OPTIONS = dict(
    [
        _option(
            "--type",
            "types",
            "COL=TYPE",
            "Read a column as number, date, boolean, text, or categories in order: size=S,M,L.",
            multiple=True,
            callback=_types,
        ),
        _option("--missing", "missing", "[COL=]TEXT", "Another spelling of a gap.", multiple=True),
        _option("--decimal", "decimal", "point|comma", "The decimal mark."),
        _option("--date-order", "date_order", "dmy|mdy", "Whether day or month comes first."),
        _option("--encoding", "encoding", "NAME", "The encoding, if it is not UTF-8."),
        _option("--separator", "separator", "CHAR", "The character between cells, or tab."),
        _option("--sheet", "sheet", "NAME", "The sheet of a workbook, by name or number."),
        _option("--no-header", "no_header", None, "Name the columns x0, x1, ...", is_flag=True),
        _option("--header-row", "header_row", "N", "The row with the column names.", type=int),
        _option("--first-row", "first_row", "N", "The first row of data.", type=int),
        _option("--last-row", "last_row", "N", "The last row of data.", type=int),
    ]
)


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reader's options, and pass the parameter `data` as a Source, or None."""

    @functools.wraps(command)
    def with_source(*arguments: Any, data: Any, **parameters: Any) -> Any:
        options = {name: parameters.pop(name) for name in _OPTIONS}
        if data is not None:
            from symrules.data.files.reader import Source

            with waiting_for_input() if data == "-" else nullcontext():
                data = Source(data, header=not options.pop("no_header"), **options)
        return command(*arguments, data=data, **parameters)

    for option in reversed(_OPTIONS.values()):
        with_source = option(with_source)
    return with_source
