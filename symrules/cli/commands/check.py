"""`symrules check`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symrules.cli.options import (
    FILE,
    json_option,
    load_model,
    output_option,
    related_option,
    trust_option,
)
from symrules.cli.output import emit, emit_json
from symrules.cli.source import source_options
from symrules.errors import ParseError, RuleError, visible

if TYPE_CHECKING:
    from symrules.data.files.reader import Source

FINDINGS = 1
DOES_NOT_PARSE = 2


@click.command("check")
@click.argument("model", type=FILE)
@click.argument("data", required=False)
@source_options
@json_option
@output_option
@related_option
@trust_option
def command(
    model: Path,
    data: Source | None,
    as_json: bool,
    output: Path | None,
    related: tuple[Path, ...],
    trust: bool,
) -> None:
    """Find dead rules, needless tests, unknown names and broken bans."""
    from symrules.analysis.check import Finding
    from symrules.support.wording import counted

    loaded, status = None, FINDINGS
    try:
        loaded = load_model(model, related, trust)
    except RuleError as error:
        if not error.faults:
            raise
        findings = [Finding.of_error(fault) for fault in error.faults]
        if isinstance(error, ParseError):
            status = DOES_NOT_PARSE
    else:
        findings = loaded.check(data)
    n_faults = sum(finding.is_fault for finding in findings)
    if as_json:
        result = {"faults": n_faults, "findings": [finding.to_dict() for finding in findings]}
        emit_json(result, output, loaded, data)
    else:
        summary = f"{counted(n_faults, 'fault')} found." if n_faults else "No faults found."
        lines = [visible(str(finding)) for finding in findings]
        emit("\n".join([*lines, summary]), output, loaded, data)
    if n_faults:
        raise click.exceptions.Exit(status)
