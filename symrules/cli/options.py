"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from symrules.model import Model
    from symrules.relations.loading import Files

FILE = click.Path(dir_okay=False, path_type=Path)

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
positive_option = click.option(
    "--positive", metavar="LABEL", help="The class of interest; by default the rarer of two."
)
weight_option = click.option("--weight", metavar="COL", help="The column of the rows' weights.")
by_option = click.option("--by", metavar="COL", help="Split the figures by this column's values.")
labels_option = click.option(
    "--target", metavar="COL", help="The column of labels; by default the model's target."
)
related_option = click.option(
    "--related",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A table or Prolog file that the rules join to, or a folder of them.",
)
in_place_option = click.option("-i", "--in-place", is_flag=True, help="Replace MODEL itself.")


def output_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -o and pass `output`. Only `refuse_to_overwrite` needs --force, so that is not passed."""
    output = click.option(
        "-o", "--output", type=FILE, help="Write to this file, not to standard output."
    )
    force = click.option(
        "--force",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, given: context.meta.update(force=given),
        help="Let -o replace a rule file that would be lost.",
    )
    return output(force(command))


def model_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add MODEL, --related and --trust, and pass the loaded `model`."""

    @click.argument("model", type=FILE)
    @related_option
    @trust_option
    @wraps(command)
    def with_model(*, model: Path, related: tuple[Path, ...], trust: bool, **others: Any) -> Any:
        return command(model=load_model(model, related, trust), **others)

    return with_model


def related_files(paths: tuple[Path, ...]) -> "Files | None":
    """The files of --related, with those of the command's options that say how cells are spelt."""
    if not paths:
        return None
    from symrules.relations.loading import Files

    given = click.get_current_context().params
    options = {name: given.get(name) for name in ("decimal", "date_order", "encoding")}
    # A code for one column names a column of the cases.
    gaps = [code for code in given.get("missing", ()) if "=" not in code[1:]]
    return Files(paths, options | {"missing": gaps})


def load_model(path: Path, related: tuple[Path, ...], trust: bool, whole: bool = False) -> "Model":
    """The model with the data of --related; see `with_related` for `whole`."""
    from symrules.engines.related import with_related
    from symrules.model import Model, load

    program = load(path, trust=trust).program
    return Model(with_related(program, related_files(related), whole=whole, trust=trust))
