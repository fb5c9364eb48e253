"""Scores, relations, import, monitor and update, from Python and from the shell.

Each is timed on a small and a large generated input. In Python the model and the frames are at
hand; the shell starts, reads its files and writes its result.
"""

import resource
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import polars as pl

import symrules
from benchmarks.tables import noisy_table
from benchmarks.timing import run_command

# By name, a call and the command that does the same, in the working folder.
Jobs = dict[str, tuple[Callable[[], object], str]]
PAYMENTS_PER_CASE = 20
REPEAT_UNDER_SECONDS = 1  # A quick run is repeated, since noise is a large part of it.


def scores(n_rows: int) -> Jobs:
    frame = noisy_table(n_rows)
    frame.write_csv("d.csv")
    X, y = frame[:, :-1], frame[:, -1]
    learner = symrules.ScorecardClassifier()
    model = learner.fit(X, y).model_
    model.save("m.rules")
    return {
        "learn": (lambda: learner.fit(X, y), "learn d.csv --learner scorecard"),
        "predict": (lambda: model.predict(X), "predict m.rules d.csv"),
        "predict, numpy": (
            lambda: model.predict(X, engine="numpy"),
            "predict m.rules d.csv --engine numpy",
        ),
        "reasons": (lambda: model.reasons(X), "predict m.rules d.csv --reasons 3"),
        "explain": (lambda: str(model.explain(X[:1])), "explain m.rules d.csv --row 1"),
        "check": (lambda: model.check(X), "check m.rules d.csv"),
        "report": (lambda: model.report(X, y), "report m.rules d.csv"),
        "export to SQL": (model.to_sql, "export m.rules --to sql"),
    }


def relations(n_cases: int) -> Jobs:
    """A case is late if it made a large cash payment before it opened."""
    rng, n_rows = np.random.default_rng(0), n_cases * PAYMENTS_PER_CASE
    opened, account = rng.integers(19_000, 19_500, n_cases), rng.integers(n_cases, size=n_rows)
    age, kind = rng.integers(-100, 700, n_rows), rng.choice(["cash", "card", "cheque"], n_rows)
    amount = rng.uniform(0, 1000, n_rows).round(2)
    late = account[(kind == "cash") & (amount > 900) & (age > 0)]
    day = pl.Series(opened[account] - age).cast(pl.Date)
    payments = pl.DataFrame({"account_id": account, "day": day, "kind": kind, "amount": amount})
    X = pl.DataFrame({"account_id": range(n_cases), "opened": pl.Series(opened).cast(pl.Date)})
    y = pl.Series("status", np.where(np.isin(np.arange(n_cases), late), "late", "paid"))
    payments.write_csv("payments.csv")
    X.with_columns(y).write_csv("d.csv")
    related, data = {"payments": payments}, "d.csv --related payments.csv"
    learner = symrules.CompactRulesClassifier(related=related, as_of="opened")
    model = learner.fit(X, y).model_
    model.save("m.rules")
    return {
        "learn": (lambda: learner.fit(X, y), f"learn {data} --as-of opened"),
        "predict": (lambda: model.predict(X, related=related), f"predict m.rules {data}"),
        "explain": (
            lambda: str(model.explain(X[:1], related=related)),
            f"explain m.rules {data} --row 1",
        ),
    }


def imports(n_rules: int) -> Jobs:
    rng = np.random.default_rng(0)
    rules = rng.integers([20, 1000, 50, 3], size=(n_rules, 4)).tolist()
    when = "WHEN x{} <= {} AND shop = 's{}' THEN 'c{}'\n"
    sql = f"CASE {''.join(when.format(*rule) for rule in rules)} ELSE 'c0' END"
    line = "(x{} <= {}) and (shop = s{}) => class=c{} (9.0/1.0)\n"
    weka = f"{''.join(line.format(*rule) for rule in rules)} => class=c0 (9.0/1.0)\n"
    Path("r.sql").write_text(sql)
    Path("r.txt").write_text(weka)
    return {
        "SQL": (lambda: symrules.from_sql(sql), "import r.sql --from sql"),
        "Weka": (lambda: symrules.from_weka(weka), "import r.txt --from weka"),
    }


def life(n_rows: int) -> Jobs:
    """In the new rows one column has shifted, so a threshold is out of place."""
    old, new = noisy_table(n_rows), noisy_table(n_rows, 1).with_columns(pl.col("x3") + 0.2)
    model = symrules.RipperClassifier().fit(old[:, :-1], old[:, -1]).model_
    model.save("m.rules")
    new.write_csv("d.csv")
    X, y = new[:, :-1], new[:, -1]
    return {
        "monitor": (lambda: model.monitor(X, y), "monitor m.rules d.csv"),
        "update": (lambda: model.update(X, y), "update m.rules d.csv"),
    }


GROUPS = {
    "scores": (scores, "rows", 1_000, 200_000),
    "relations": (relations, "cases", 200, 20_000),
    "import": (imports, "rules", 20, 5_000),
    "life": (life, "rows", 1_000, 200_000),
}


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(call: Callable[[], object], command: str, by_cpu: bool) -> tuple[float, float]:
    """Seconds in Python and in the shell. A command that fails gives NaN."""
    clock = cpu_seconds if by_cpu else time.perf_counter

    def in_python() -> float:
        start = clock()
        call()
        return clock() - start

    def in_shell() -> float:
        start = clock()
        seconds, _ = run_command(command.split(), ".")
        return clock() - start if by_cpu and isfinite(seconds) else seconds

    def best(run: Callable[[], float]) -> float:
        seconds = run()
        return min(seconds, run()) if seconds < REPEAT_UNDER_SECONDS else seconds

    return best(in_python), best(in_shell)


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--cpu", is_flag=True, help="Count processor time, for a busy machine.")
def main(groups, cpu):
    warnings.simplefilter("ignore", symrules.SymrulesNotice)
    print("seconds".ljust(20) + 2 * ("Python".rjust(12) + "shell".rjust(8)))
    for group in groups or GROUPS:
        prepare, unit, *sizes = GROUPS[group]
        tables = []
        for size in sizes:
            with TemporaryDirectory() as folder, chdir(folder):
                tables.append({name: measure(*job, cpu) for name, job in prepare(size).items()})
        print(f"{group:20}" + "".join(f"{size:,} {unit}".rjust(20) for size in sizes))
        for name in tables[0]:
            cells = ("{:12.3f}{:8.2f}".format(*table[name]) for table in tables)
            print(f"  {name:18}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
