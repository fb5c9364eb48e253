"""Every file of a data folder from the shell, and every learner on its large tables."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.tables import table_paths
from benchmarks.timing import best_seconds, fitting, run_command
from symrules import read_table
from symrules.learners.registry import LEARNERS

SMALL_ROWS = 1_000


def with_defaults(folder: Path, scratch: str) -> None:
    """NaN marks a command that failed."""
    for path in sorted([*folder.glob("*/*.arff"), *folder.glob("*/*.csv")]):
        target = ["--target", "class"] if path.parent.name == "monks" else []
        learning, _ = run_command(["learn", path, *target, "-o", "m.rules"], scratch)
        predicting, _ = run_command(["predict", "m.rules", path], scratch)
        print(f"{path.stem:20}learn {learning:6.2f} s   predict {predicting:6.2f} s", flush=True)


def every_learner(folder: Path, scratch: str) -> None:
    for learner in (name for name in LEARNERS if name != "recla"):
        paths = table_paths(folder, "large")
        results = [run_command(["learn", path, "--learner", learner], scratch) for path in paths]
        cells = (
            f"{p.stem} {s:.1f} s {mb:.0f} MB" for p, (s, mb) in zip(paths, results, strict=True)
        )
        print(f"{learner:12}{', '.join(cells)}", flush=True)


def slowest_small_fit(folder: Path) -> None:
    frames = {path.stem: read_table(path) for path in table_paths(folder, "classification")}
    seconds, name = max(
        (best_seconds(fitting("compact", frame)), name)
        for name, frame in frames.items()
        if len(frame) <= SMALL_ROWS
    )
    print(f"compact's slowest fit of up to {SMALL_ROWS:,} rows: {seconds:.2f} s, on {name}")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(folder):
    slowest_small_fit(folder)
    with TemporaryDirectory() as scratch:
        with_defaults(folder, scratch)
        every_learner(folder, scratch)


if __name__ == "__main__":
    main()
