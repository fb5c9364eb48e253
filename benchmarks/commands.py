"""Every command and learner from the shell, with peak memory, on tables of several shapes.

Each shape is run at a tenth of its rows in `scaling`, and at ten times that.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.scaling import SHAPES
from benchmarks.tables import noisy_table
from benchmarks.timing import run_command
from symrules.learners.registry import LEARNERS

COMMANDS = {
    "predict": "predict m.rules d.csv",
    "predict, numpy": "predict m.rules d.csv --engine numpy",
    "explain": "explain m.rules d.csv --row 1",
    "query": "query m.rules case(N,_C),classify(_C,_,otherwise) --data d.csv",
    "check": "check m.rules d.csv",
    "diff": "diff m.rules old.rules d.csv",
    "fmt": "fmt m.rules",
    "recount": "recount m.rules d.csv",
    "evaluate": "evaluate m.rules d.csv",
    "report": "report m.rules d.csv",
    "export": "export m.rules --to prolog",
    "compare": "compare d.csv --learner oner --learner irep --folds 2 --task classification",
}


def measure(arguments: str, folder: str, **environment: str) -> tuple[float, float]:
    return run_command(arguments.split(), folder, environment)


def learning(learner: str) -> str:
    if learner == "recla":
        return "learn d.csv --learner recla --target x0"
    return f"learn d.csv --learner {learner} --task classification"


def prepare(folder: str, frame) -> None:
    frame.write_csv(Path(folder, "d.csv"))
    measure(f"{learning('ripper')} -o m.rules", folder)
    measure(f"{learning('irep')} -o old.rules", folder)


def small_table() -> None:
    with TemporaryDirectory() as folder:
        prepare(folder, noisy_table(1_000))
        for name in ("ripper", "compact", "scorecard"):
            seconds, _ = measure(learning(name), folder, NUMBA_CACHE_DIR=f"{folder}/{name}")
            print(f"{'first learn, ' + name:24}{seconds:8.2f} s", flush=True)
        learners = {name: learning(name) for name in LEARNERS}
        for name, arguments in ({"--help": "--help"} | learners | COMMANDS).items():
            seconds, megabytes = min(measure(arguments, folder) for _ in range(3))
            print(f"{name:24}{seconds:8.2f} s{megabytes:8.0f} MB", flush=True)


def shaped_table(shape: str, learners: list[str]) -> None:
    make, n_rows = SHAPES[shape]
    print(f"\n{shape:24}{n_rows // 10:16,} rows{n_rows:16,} rows")
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        prepare(small, make(n_rows // 10))
        prepare(large, make(n_rows))
        for name, arguments in ({name: learning(name) for name in learners} | COMMANDS).items():
            results = (measure(arguments, folder) for folder in (small, large))
            cells = (f"{seconds:8.2f} s{megabytes:8.0f} MB" for seconds, megabytes in results)
            print(f"{name:24}{''.join(cells)}", flush=True)


@click.command(help=__doc__)
@click.option("--shape", "shapes", multiple=True, type=click.Choice(["small", *SHAPES]))
@click.option("--learner", "learners", multiple=True, type=click.Choice(LEARNERS))
def main(shapes, learners):
    for shape in shapes or ["small", *SHAPES]:
        if shape == "small":
            small_table()
        else:
            shaped_table(shape, list(learners or LEARNERS))


if __name__ == "__main__":
    main()
