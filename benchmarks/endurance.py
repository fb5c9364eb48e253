"""Memory over many models and many calls, and the parsers under random damage."""

import faulthandler
import random
import resource
import sys
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import chdir
from itertools import count
from tempfile import TemporaryDirectory

import click

from symrules import SymrulesError, parse
from tests import mangling
from tests.tables import try_table

ROW = {"age": 70, "housing": "rent"}
FUZZERS = {
    "rules": mangling.try_rules,
    "knowledge": mangling.try_knowledge,
    "tables": try_table,
    "scores-and-relations": mangling.try_scores_and_relations,
    "facts": mangling.try_facts,
    "imports": mangling.try_imports,
}
HANG_SECONDS = 120  # Past every time limit of symrules' own; the run then ends with a traceback.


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


def measure_memory() -> None:
    def cycle(n: int) -> None:
        parse(f"if age > {n} and housing != h{n} then y = a otherwise y = b").predict(ROW)

    model = parse("if age > 65 and housing != own then y = a otherwise y = b")
    growth("models loaded and dropped", cycle, 10_000)
    growth("one-row calls", lambda n: model.predict({"age": n, "housing": f"h{n}"}), 1_000_000)


def fuzz(name: str, seconds: float, first_seed: int) -> int:
    """The number of faults. Each input has a seed of its own, which `--seed` repeats."""
    end, outcomes, slowest = time.monotonic() + seconds, Counter[str](), (0.0, first_seed)
    places = set()
    for seed in count(first_seed):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                FUZZERS[name](random.Random(seed))
            outcomes["accepted"] += 1
        except SymrulesError:
            outcomes["refused"] += 1
        except Exception as error:
            outcomes["faults"] += 1
            if (place := "".join(traceback.format_tb(error.__traceback__))) not in places:
                places.add(place)
                print(f"{name}, seed {seed}: {traceback.format_exc()}", flush=True)
        slowest = max(slowest, (time.process_time() - start, seed))
        if time.monotonic() >= end:
            break
    faulthandler.cancel_dump_traceback_later()
    shown = ", ".join(f"{outcomes[each]:,} {each}" for each in ("accepted", "refused", "faults"))
    print(f"{name}: {outcomes.total():,} inputs, {shown}", end="; ")
    print("the slowest took {:.1f} s (seed {})".format(*slowest), flush=True)
    return outcomes["faults"]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(["memory", *FUZZERS]))
@click.option("--seconds", default=600.0, show_default=True, help="For each fuzzer.")
@click.option("--seed", default=0, help="Of the first input.")
def main(names, seconds, seed):
    if not names or "memory" in names:
        measure_memory()
    fuzzers = [name for name in FUZZERS if name in names or not names]
    with TemporaryDirectory() as folder, chdir(folder):
        n_faults = sum(fuzz(name, seconds, seed) for name in fuzzers)
    sys.exit(1 if n_faults else 0)


if __name__ == "__main__":
    main()
