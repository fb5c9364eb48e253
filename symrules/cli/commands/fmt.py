"""`symrules fmt`."""

from functools import partial
from pathlib import Path

import click

from symrules.cli.options import FILE, in_place_option, output_option, trust_option
from symrules.cli.output import emit, is_same_file
from symrules.support.files import read_source, write_text


@click.command("fmt")
@click.argument("model", type=FILE)
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if it would change.")
@in_place_option
@output_option
@trust_option
def command(model: Path, check: bool, in_place: bool, output: Path | None, trust: bool) -> None:
    """Put a rule file in the standard layout."""
    from symrules.cli.terminal import show_rules
    from symrules.engines.prolog.knowledge import read_knowledge
    from symrules.language.loader import link
    from symrules.language.parser import parse_file
    from symrules.language.printer import print_file
    from symrules.language.saving import moved

    text = read_source(model)
    file = parse_file(text, str(model))
    # A knowledge file has no default, and may name columns that only a model declares.
    is_model = not file.statements or any(rule.is_default for rule in file.rules)
    inputs = link(file, model, partial(read_knowledge, trust=trust)).paths if is_model else set()
    formatted = print_file(file)
    if check and formatted != text:
        click.echo(f"{model} is not in the standard layout; run symrules fmt -i on it", err=True)
        raise click.exceptions.Exit(1)
    if check:
        return
    if in_place or is_same_file(output, model):
        write_text(model, formatted)
    elif output:
        emit(print_file(moved(file, model.parent, output.parent)), output, *inputs)
    else:
        show_rules(formatted)
