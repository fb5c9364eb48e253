"""Relational learning: accuracy on folders of tasks, and speed on a large planted concept.

    python -m benchmarks.relations tasks FOLDER [TASK...] [--show]
    python -m benchmarks.relations scale 100000

A task is a folder with examples.csv (the class is last), related/ and folds.txt. If its cases
have a date, that is their `as_of`. Times are CPU seconds.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.data.table import Table
from symrules.learners.base import Caps
from symrules.learners.compact.compact import CompactRules
from symrules.learners.examples import Operator, encode
from symrules.relations.joins import Joiner
from symrules.relations.links import find_links
from symrules.relations.loading import load_related
from symrules.relations.search import as_cells, propose
from symrules.schema import Kind

ROWS_PER_CASE = 50


def fit(cases, labels, related):
    """The proposals, the table that the learner saw, and its rule list."""
    rng = np.random.default_rng(0)
    as_of = next((column.name for column in cases.columns if column.kind is Kind.DATE), None)
    links = find_links(cases, related, as_of=as_of)
    proposals = propose(cases, labels, None, related, links, rng)
    own = [cells for name, cells in cases.cells.items() if name not in links.case_entities]
    table = Table.of([*(each.cells for each in proposals), *own], cases.n_rows)
    costs = {each.cells.column.name: each.cost for each in proposals}
    examples = encode(table, labels, tuple(range(labels.max() + 1)), None, costs)
    return proposals, examples, CompactRules().learn(examples, Caps(), rng).rule_list


def predict(fitted, cases, related):
    proposals, examples, (rules, default) = fitted
    joiner = Joiner(related, cases)
    cells = cases.cells | {
        str(each.query): as_cells(each.query, joiner.column(each.query)) for each in proposals
    }
    predicted = np.full(cases.n_rows, default)
    for rule in reversed(rules):
        passes = [
            holds(test, examples, cells[examples.columns[test.column].name]) for test in rule.body
        ]
        predicted[np.logical_and.reduce(passes)] = rule.label
    return predicted


def holds(test, examples, cells):
    if test.operator is Operator.IS_MISSING:
        return ~cells.known
    value = test.code - 1
    if cells.column.kind.is_ordered and test.code:
        value = examples.levels[test.column][value] if test.threshold is None else test.threshold
    compare = {
        Operator.EQUAL: np.equal,
        Operator.NOT_EQUAL: np.not_equal if test.code else lambda *_: True,
        Operator.AT_MOST: np.less if test.strict else np.less_equal,
        Operator.AT_LEAST: np.greater if test.strict else np.greater_equal,
    }
    return cells.known & compare[test.operator](cells.array, value)


def show(fitted):
    proposals, examples, (rules, _) = fitted
    print(f"  {len(proposals)} queries proposed")
    for rule in rules:
        tests = (
            f"[{examples.columns[t.column].name}] {t.operator.name} {t.threshold or t.code}"
            for t in rule.body
        )
        print(f"  {rule.label} if {' and '.join(tests)}")


def conditions(fitted):
    _, examples, (rules, _) = fitted
    return sum(examples.costs[test.column] for rule in rules for test in rule.body)


def run_task(folder, shows):
    table = Source(folder / "examples.csv").whole()
    *names, target = table.cells
    cases, labels = table.select(names), table.cells[target].array
    folds, related = np.loadtxt(folder / "folds.txt"), load_related(folder / "related")
    wrong, sizes, times = 0, [], []
    for fold in np.unique(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        start = time.process_time()
        fitted = fit(cases.take(train), labels[train], related)
        times.append(time.process_time() - start)
        wrong += np.sum(predict(fitted, cases.take(test), related) != labels[test])
        sizes.append(conditions(fitted))
    result = 100 * wrong / len(labels), np.mean(sizes), np.median(times)
    print("{:14}{:6.2f}% wrong {:6.1f} conditions {:6.2f} s".format(folder.name, *result))
    if shows:
        show(fitted)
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
    cases, related = to_table(frame), load_related({"payments": pl.DataFrame(payments)})
    fitted = fit(cases, labels, related)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    wrong = np.mean(predict(fitted, cases, related) != labels)
    print(f"{n_cases:,} cases, {n_rows:,} rows: {seconds:.1f} s, {peak / 2**20:.2f} GB")
    print(f"  {wrong:.2%} of them are wrong")
    show(fitted)


def main(command, argument, *names):
    if command == "scale":
        run_scale(int(argument))
        return
    wanted = set(names) - {"--show"}
    folders = sorted(path.parent for path in Path(argument).glob("*/examples.csv"))
    results = [run_task(f, "--show" in names) for f in folders if f.name in wanted or not wanted]
    errors, sizes, times = np.array(results).T
    means = errors.mean(), sizes.mean(), np.exp(np.log(times).mean())
    print("{:14}{:6.2f}% wrong {:6.1f} conditions {:6.2f} s".format("mean", *means))


if __name__ == "__main__":
    main(*sys.argv[1:])
