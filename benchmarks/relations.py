"""Relational learning: accuracy on folders of tasks, and speed on a large planted concept.

    python -m benchmarks.relations tasks FOLDER [TASK...] [--show]
    python -m benchmarks.relations scale 100000

A task is a folder with examples.csv (the class is last), related/ and folds.txt. If its cases
have a date, that is their `as_of`. Times are CPU seconds.
"""

import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from symrules import CompactRulesClassifier, SymrulesNotice, load_related
from symrules.data.files.reader import Source
from symrules.schema import Kind

ROWS_PER_CASE = 50
WARM_UP_CASES = 1_000  # So that imports and compiling do not flatter the ratio.
REPEATS = 5


def run_task(folder, shows):
    cases, labels = Source(folder / "examples.csv").training(None)
    truth = np.array(labels.classes, object)[labels.indices]
    as_of = next((column.name for column in cases.columns if column.kind is Kind.DATE), None)
    folds, related = np.loadtxt(folder / "folds.txt"), load_related(folder / "related")
    learner = CompactRulesClassifier(related=related, as_of=as_of, engine="numpy")
    wrong, sizes, times = 0, [], []
    for fold in np.unique(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        start = time.process_time()
        learner.fit(cases.take(train), labels.take(train))
        times.append(time.process_time() - start)
        wrong += np.sum(learner.predict(cases.take(test)) != truth[test])
        sizes.append(learner.model_.n_conditions)
    result = 100 * wrong / len(truth), np.mean(sizes), np.median(times)
    print("{:14}{:6.2f}% wrong {:6.1f} conditions {:6.2f} s".format(folder.name, *result))
    if shows:
        print(learner.model_)
    return result


def run_scale(n_cases):
    """A case is positive if it made a large cash payment in its last 90 days."""
    rng, n_rows = np.random.default_rng(0), n_cases * ROWS_PER_CASE
    opened, account = rng.integers(19_000, 19_500, n_cases), rng.integers(0, n_cases, n_rows)
    age, kind = rng.integers(-100, 700, n_rows), rng.integers(0, 4, n_rows)
    amount = rng.uniform(0, 1000, n_rows).round(2)
    labels = np.zeros(n_cases, np.int32)
    labels[account[(kind == 0) & (amount > 700) & (age > 0) & (age <= 90)]] = 1
    payments = {
        "account_id": account,
        "day": pl.Series(opened[account] - age).cast(pl.Date),
        "kind": pl.Series(["cash", "card", "cheque", "transfer"]).gather(kind),
        "amount": amount,
    }
    frame = pl.DataFrame({"account_id": range(n_cases), "opened": pl.Series(opened).cast(pl.Date)})
    start = time.process_time()
    related = load_related({"payments": pl.DataFrame(payments)})
    fitted = CompactRulesClassifier(related=related, as_of="opened").fit(frame, labels)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.process_time()
    wrong = np.mean(fitted.predict(frame) != labels)
    return seconds, time.process_time() - start, peak / 2**20, wrong


def run_warm(n_cases):
    warnings.simplefilter("ignore", SymrulesNotice)
    run_scale(WARM_UP_CASES)
    return run_scale(n_cases)


def compare_scales(n_cases):
    """Medians of runs in turn. Each has its own process, so none reuses another's memory."""
    sizes = [n_cases // 10, n_cases]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs = np.reshape(list(pool.map(run_warm, sizes * REPEATS)), (REPEATS, len(sizes), -1))
    tenth, whole = medians = np.median(runs, axis=0)
    line = "{:,} cases: {:.1f} s to learn, {:.2f} s to classify in Prolog, {:.2f} GB, {:.2%} wrong"
    for size, figures in zip(sizes, medians, strict=True):
        print(line.format(size, *figures))
    ratios = "{:.1f} times as long to learn, and {:.1f} to classify".format(*whole[:2] / tenth[:2])
    print(f"Ten times the rows take {ratios}")


def main(command, argument, *names):
    warnings.simplefilter("ignore", SymrulesNotice)
    if command == "scale":
        compare_scales(int(argument))
        return
    wanted = set(names) - {"--show"}
    folders = sorted(path.parent for path in Path(argument).glob("*/examples.csv"))
    results = [run_task(f, "--show" in names) for f in folders if f.name in wanted or not wanted]
    errors, sizes, times = np.array(results).T
    means = errors.mean(), sizes.mean(), np.exp(np.log(times).mean())
    print("{:14}{:6.2f}% wrong {:6.1f} conditions {:6.2f} s".format("mean", *means))


if __name__ == "__main__":
    main(*sys.argv[1:])
