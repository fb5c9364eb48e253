"""Lin (1996): BruteDL against storing all rules, in 25 trials with 10% to 70% of the rows."""

from itertools import product, zip_longest

import numpy as np
import polars as pl
from protocol import parse_arguments, plot_lines, read_tables, show

from symrules import BruteDLClassifier, print_expression

STORES = ("best", "all")
DEPTH = 2


def trials(X, y, n_trials):
    """Each trial tests on the last 30% of a shuffle, and trains on ever more of the rest."""
    for trial, percent in product(range(n_trials), range(10, 80, 10)):
        rows = np.random.default_rng(trial).permutation(len(y))
        train, test = rows[: len(y) * percent // 100], rows[len(y) * 7 // 10 :]
        learners = (BruteDLClassifier(store=s, max_depth=DEPTH, engine="numpy") for s in STORES)
        yield trial, percent, [each.fit(X[train], y[train]) for each in learners], test


def scores(fitted, X, y):
    by_default = fitted.model_.decide(X, "numpy") == fitted.model_.n_rules
    return {"accuracy %": 100 * fitted.score(X, y), "default %": 100 * by_default.mean()}


def text(rule):
    return f"{print_expression(rule.body)} -> {rule.outcome}"


def knockout(best, stored):
    """The two lists side by side, if storing all rules removed one of the three best."""
    kept = [[text(rule) for rule in each.model_.rules[:-1]] for each in (best, stored)]
    for removal in stored.removed_:
        if text(removal["rule"]) in kept[0][:3]:
            lists = pl.DataFrame(list(zip_longest(*kept, fillvalue="")), STORES, orient="row")
            return lists, f"{text(removal['rule'])} fell to {text(removal['specialisation'])}"
    return None


arguments = parse_arguments(__doc__, plot=True)
lines, example = [], None
for table, X, y in read_tables(arguments.paths, ("iris",)):
    for trial, percent, pair, test in trials(X, y, 1 if arguments.quick else 25):
        for store, fitted in zip(STORES, pair, strict=True):
            line = {"table": table, "training %": percent, "store": store}
            lines.append(line | scores(fitted, X[test], y[test]))
        if example is None and (found := knockout(*pair)):
            example = f"{table}, trial {trial + 1} at {percent}%: {found[1]}\n", found[0]
results = pl.DataFrame(lines).group_by("table", "training %", "store", maintain_order=True).mean()
show(results.pivot("store", index=["table", "training %"]))
if example:
    print(example[0])
    show(example[1].head(12))
if arguments.plot:
    curves = results.with_columns(curve=pl.format("{}, {}", "table", "store"))
    plot_lines(arguments.plot, curves, "training %", "accuracy %", "curve")
