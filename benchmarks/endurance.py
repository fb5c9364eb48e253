"""Memory over many models and many calls, and the parsers under random damage."""

import random
import resource
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from symrules import SymrulesError, parse
from tests.mangling import mangled_knowledge, mangled_rules
from tests.tables import try_table

ROWS = [{"age": 70, "debt": 1.5, "net income": 0, "housing": "rent"}]


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def growth(title: str, step: Callable[[int], object], n_steps: int) -> None:
    """The first tenth of the steps fills the caches; the rest should add nothing."""
    for n in range(n_steps):
        if n == n_steps // 10:
            before = peak_megabytes()
        step(n)
    print(f"{n_steps:,} {title}: peak memory grew by {peak_megabytes() - before:.1f} MB")


def try_rules(rng: random.Random) -> None:
    model = parse(mangled_rules(rng))
    assert parse(str(model)) == model
    assert model.decide(ROWS).tolist() == model.decide(ROWS, "numpy").tolist()


def try_knowledge(rng: random.Random) -> None:
    Path("k.pl").write_text(mangled_knowledge(rng), encoding="utf-8")
    parse('use "k.pl" if overextended and exposure > 0 then y = a otherwise y = b').predict(ROWS)


def fuzz(attempt: Callable[[random.Random], None], seconds: float) -> None:
    """Any error but our own ends the run, with its traceback."""
    rng, end, n_attempts = random.Random(1), time.monotonic() + seconds, 0
    while time.monotonic() < end:
        with suppress(SymrulesError), warnings.catch_warnings(action="ignore"):
            attempt(rng)
        n_attempts += 1
    print(f"{attempt.__name__}: {n_attempts:,} damaged files")


@click.command(help=__doc__)
@click.option("--seconds", default=600.0, show_default=True, help="For each fuzzer.")
def main(seconds):
    def cycle(n: int) -> None:
        parse(f"if age > {n} and housing != h{n} then y = a otherwise y = b").predict(ROWS[0])

    model = parse("if age > 65 and housing != own then y = a otherwise y = b")
    growth("models loaded and dropped", cycle, 10_000)
    growth("one-row calls", lambda n: model.predict({"age": n, "housing": f"h{n}"}), 1_000_000)
    with TemporaryDirectory() as folder, chdir(folder):
        fuzz(try_rules, seconds)
        fuzz(try_knowledge, seconds)
        fuzz(try_table, seconds)


if __name__ == "__main__":
    main()
