"""The options for learning, shared by the commands that learn."""

import functools
import json
from collections.abc import Callable
from typing import Any

import click

from symrules.cli.options import FILE, related_files, related_option, trust_option

_WORDS = {"none": None, "true": True, "false": False}

folds_option = click.option(
    "--folds", type=int, default=10, show_default=True, help="The number of folds."
)
jobs_option = click.option(
    "--jobs", type=int, default=1, help="Folds to run at once; -1 for one on each core."
)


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


def _links(context: click.Context, option: click.Parameter, pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("expected two columns, such as payments.account=account_id")
    return {one.strip(): other.strip() for one, _, other in (pair.partition("=") for pair in pairs)}


def _cut(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None or "=" not in text:
        return text and text.strip().lower()
    return _settings(context, option, [text])


def learning_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass `target`, `task`, `seed` and the learner's `options`."""

    @click.option("--target", metavar="COL", help="The column to predict; by default the last.")
    @click.option(
        "--task",
        type=click.Choice(["classification", "regression"]),
        help="Whether a numeric target is a class or a quantity.",
    )
    @click.option(
        "--set",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_settings,
        help="An option of the learner, such as max_rules=10.",
    )
    @click.option(
        "--cut",
        metavar="GOAL",
        callback=_cut,
        help="Where a scorecard flags a row: f1, share=0.01, precision=0.9, recall=0.8 or cost=5.",
    )
    @click.option("--knowledge", type=FILE, multiple=True, help="A .rules or .pl file to build on.")
    @related_option
    @click.option(
        "--link",
        "links",
        metavar="TABLE.COL=COL",
        multiple=True,
        callback=_links,
        help="A join, where those that are found are wrong.",
    )
    @click.option(
        "--as-of",
        metavar="COL",
        help="The date before which a row sees related rows; none for no limit.",
    )
    @trust_option
    @click.option("--ignore", metavar="COL", multiple=True, help="A column that no rule may test.")
    @click.option("--keep-identifiers", is_flag=True, help="Let rules test identifier columns.")
    @click.option("--seed", type=int, default=0, help="The seed of all random choices.")
    @functools.wraps(command)
    def with_options(*, seed: int, settings: dict[str, Any], **others: Any) -> Any:
        names = (
            "cut",
            "related",
            "links",
            "as_of",
            "knowledge",
            "trust",
            "ignore",
            "keep_identifiers",
        )
        others["related"] = related_files(others["related"])
        given = {name: value for name in names if (value := others.pop(name))}
        return command(seed=seed, options={"random_state": seed} | given | settings, **others)

    return with_options
