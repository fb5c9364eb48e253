"""`symrules learn`."""

from __future__ import annotations

import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symrules.cli.common import FILE, emit, output_option, refuse_to_overwrite, trust_option
from symrules.cli.source import source_options
from symrules.errors import OptionError, RuleError, notice, quoted
from symrules.learners.registry import LEARNERS, make_learner

if TYPE_CHECKING:
    from symrules.data.labels import Labels
    from symrules.data.reader import Source
    from symrules.data.table import Table
    from symrules.learners.base import Learner

_WORDS = {"none": None, "true": True, "false": False}


def _settings(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, Any]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("expected NAME=VALUE, such as k=1")
    parts = (pair.partition("=") for pair in pairs)
    return {name.strip().replace("-", "_"): _setting(text.strip()) for name, _, text in parts}


def _setting(text: str) -> Any:
    """JSON where it reads as that, so that numbers, lists and mappings can be given."""
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else json.loads(text)
    except (ValueError, RecursionError):
        return text


@click.command("learn")
@click.argument("data")
@click.option("--target", metavar="COL", help="The column to predict; by default the last.")
@click.option(
    "--learner",
    metavar="NAME",
    help=f"One of {', '.join(LEARNERS)}. By default compact, or recla for a number.",
)
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="An option of the learner, such as max_rules=10.",
)
@click.option("--knowledge", type=FILE, multiple=True, help="A .rules or .pl file to build on.")
@click.option("--ignore", metavar="COL", multiple=True, help="A column that no rule may test.")
@click.option("--keep-identifiers", is_flag=True, help="Let rules test identifier columns.")
@click.option("--seed", type=int, default=0, help="The seed of the learner's random choices.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="Whether a numeric target is a class or a quantity.",
)
@click.option("--cv", is_flag=True, help="Also give the error of 10-fold cross-validation.")
@output_option
@click.option("--force", is_flag=True, help="Overwrite a file that was edited by hand.")
@trust_option
@source_options
def command(
    data: Source,
    target: str | None,
    learner: str | None,
    settings: dict[str, Any],
    seed: int,
    task: str | None,
    cv: bool,
    output: Path | None,
    force: bool,
    **common: Any,
) -> None:
    """Learn rules from a table."""
    from symrules.cli.compiling import announcing_compilation
    from symrules.cli.terminal import progress, show_rules
    from symrules.saving import text_in
    from symrules.training import train

    refuse_to_overwrite(output, data)
    if output and not force:
        _refuse_to_lose_edits(output)
    table, labels = data.training(target)
    options = {"random_state": seed} | {name: v for name, v in common.items() if v} | settings
    chosen = _choose_learner(learner, options, _is_regression(labels, task, learner))
    with announcing_compilation(), progress("Learning"):
        model = train(chosen, table, labels).model
    assert model is not None
    summary = _cross_validation(chosen, table, labels, seed) if cv else None
    if output is None or output == Path("-"):
        show_rules(str(model))
    else:
        emit(text_in(output.resolve().parent, model.program), output, model)
        click.echo(f"{output}: {model.size}", err=True)
    if summary:
        click.echo(summary, err=True)


def _refuse_to_lose_edits(output: Path) -> None:
    from symrules.files import read_source
    from symrules.language.parser import parse_file
    from symrules.logic.counts import is_as_learned

    try:
        if not output.is_file() or not (text := read_source(output)).strip():
            return
        if is_as_learned(parse_file(text)):
            return
    except RuleError:
        pass
    raise OptionError(f"{output} was edited, or not written by learn; give --force to replace it")


def _is_regression(labels: Labels, task: str | None, learner: str | None) -> bool:
    from symrules.data.labels import is_regression

    if learner == "recla" and task == "classification":
        raise OptionError("recla predicts numbers; choose another learner, or drop --task")
    if task or learner == "recla":
        return task != "classification"
    if found := is_regression(labels):
        notice(
            f"{quoted(labels.name)} is a number, so this is regression; "
            "give --task classification if its values are classes"
        )
    return found


def _choose_learner(name: str | None, options: dict[str, Any], regression: bool) -> Learner:
    """In regression, a learner of classes serves inside RECLA, with the options that are its own."""
    if not regression or name in (None, "recla"):
        return make_learner(name or ("recla" if regression else "compact"), **options)
    assert name is not None
    outer = {each.name for each in fields(make_learner("recla"))}
    inner = make_learner(name, **{key: v for key, v in options.items() if key not in outer})
    shared = {key: value for key, value in options.items() if key in outer}
    return make_learner("recla", **shared | {"classifier": inner})


def _cross_validation(learner: Learner, table: Table, labels: Labels, seed: int) -> str:
    import warnings

    from symrules.cli.terminal import progress
    from symrules.comparison import cross_validate
    from symrules.errors import SymrulesNotice

    # Each fold would repeat the notices of the fit itself.
    with progress("Cross-validating", 10) as advance, warnings.catch_warnings():
        warnings.simplefilter("ignore", SymrulesNotice)
        score = cross_validate(learner, table, labels, seed=seed, on_fold=advance)
    if learner.is_regressor:
        figures = f"{score.error:.4g} +/- {score.standard_error:.2g}"
        return f"cross-validated mean absolute error: {figures}"
    return f"cross-validated error: {score.error:.2%} +/- {score.standard_error:.2%}"
