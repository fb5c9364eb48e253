"""Rates of prediction from a data frame, beside one pyswip query per row and beside JRip.

The query is `classify/2` of the exported file, on a list of the columns that the model reads.
"""

import time
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import click
import numpy as np
import polars as pl

from benchmarks.peers import time_peers
from benchmarks.tables import noisy_table, table_paths
from benchmarks.timing import best_seconds
from symrules import Model, OneRClassifier, RipperClassifier, parse, read_table
from symrules.engines.prolog import terms

ROWS, QUERIED_ROWS, SINGLE_CALLS = 200_000, 2_000, 20_000
CONCEPTS = {
    "none": ("", "x0 > 0.5 and c0 = a"),
    "define": ("define notable as x0 > 0.5 and c0 = a", "notable"),
    "Prolog": ('use "{folder}/concept.pl"', "notable"),
}
PROLOG_CONCEPT = "concept(notable).\nnotable(C) :- value(C, x0, X), X > 0.5, value(C, c0, a).\n"


def random_bodies(n_rules: int) -> list[str]:
    """Conditions of three tests over the 20 columns of the noisy table."""
    rng = np.random.default_rng(0)

    def test(column: int) -> str:
        if column < 10:
            return f"x{column} {rng.choice(['>', '<='])} {rng.uniform(0.3, 0.7):.4f}"
        return f"c{column - 10} = {rng.choice(list('abcde'))}"

    return [" and ".join(map(test, rng.permutation(20)[:3])) for _ in range(n_rules)]


def random_rules(n_rules: int) -> str:
    bodies = random_bodies(n_rules)
    rules = "".join(f"if {body} then class = k{n % 3}\n" for n, body in enumerate(bodies))
    return rules + "otherwise class = k0\n"


def query_rate(model: Model, frame: pl.DataFrame, module: str) -> float:
    from pyswip import Prolog

    names = [column.name for column in model.program.inputs()]
    rows = frame.head(QUERIED_ROWS).select(names).to_dicts()
    atoms = {name: terms.atom(name) for name in names}
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.pl")).write_text(model.to_prolog())
        list(Prolog.query(f"{module}:consult({terms.atom(str(path))})"))

    def query_each() -> list[object]:
        classes = []
        for row in rows:
            case = ",".join(f"{atoms[n]}= {v!r}" for n, v in row.items() if v is not None)
            [answer] = Prolog.query(f"{module}:classify([{case}], Class)")
            classes.append(answer["Class"])
        return classes

    assert query_each() == model.predict(rows).tolist()
    return len(rows) / best_seconds(query_each)


def rate(model: Model, frame: object, engine: str = "prolog") -> float:
    return len(frame) / best_seconds(lambda: model.predict(frame, engine=engine))


def learned_models(folder: Path, pandas: bool, jrip: bool) -> None:
    titles = "rules", "per row", "Prolog", "ratio", "JRip", "ratio", "numpy", "ratio"
    print(f"{'rows a second':16}" + "".join(f"{title:>12}" for title in titles))
    ratios = []
    for path in table_paths(folder, "large"):
        frame = read_table(path)
        model = RipperClassifier().fit(frame[:, :-1], frame[:, -1]).model_
        many = frame[np.random.default_rng(0).integers(len(frame), size=ROWS)]
        given = many.to_pandas() if pandas else many
        prolog, numpy = rate(model, given), rate(model, given, "numpy")
        queried = query_rate(model, many, terms.atom(path.stem))
        peer = time_peers(frame, ["jrip"])["jrip"].rows_per_second if jrip else np.nan
        ratios.append((prolog / queried, prolog / peer, numpy / peer))
        print(
            f"{path.stem:16}{model.n_rules:12}{queried:12,.0f}{prolog:12,.0f}{ratios[-1][0]:12.1f}"
            f"{peer:12,.0f}{ratios[-1][1]:12.2f}{numpy:12,.0f}{ratios[-1][2]:12.1f}",
            flush=True,
        )
    means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{'geometric mean':16}{means[0]:48.1f}{means[1]:24.2f}{means[2]:24.1f}")


def written_models() -> None:
    frame, text = noisy_table(100_000), random_rules(30)
    model = parse(text)
    ours, queried = rate(model, frame), query_rate(model, frame, "written")
    print(f"30 rules, 20 columns: {ours:,.0f} rows/s, {ours / queried:.0f} times a query per row")

    row = frame.row(0, named=True)
    seconds = best_seconds(lambda: [model.predict(row) for _ in range(SINGLE_CALLS)])
    print(f"one row from a dict: {1e6 * seconds / SINGLE_CALLS:.1f} microseconds")

    with TemporaryDirectory() as folder:
        Path(folder, "concept.pl").write_text(PROLOG_CONCEPT)
        for kind, (line, test) in CONCEPTS.items():
            model = parse(f"{line.format(folder=folder)}\nif {test} then class = k1\n{text}")
            print(f"with a concept ({kind}): {rate(model, frame):,.0f} rows/s")

    text, start = random_rules(10_000), time.perf_counter()
    parse(text).predict(row)
    print(f"10,000 rules, from text to a first answer: {time.perf_counter() - start:.2f} s")


def intervals_of_noise() -> None:
    rng = np.random.default_rng(0)
    noise = pl.DataFrame({"x": rng.random(1_000_000)})
    training = noise.head(53_000)  # 1R makes about 3,200 rules of these.
    model = OneRClassifier().fit(training, rng.integers(2, size=len(training))).model_
    start = time.perf_counter()
    model.predict(noise)
    seconds = time.perf_counter() - start
    print(f"1R's {model.n_rules:,} rules on a million rows, the first time: {seconds:.2f} s")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--pandas", is_flag=True, help="Predict from pandas frames rather than polars ones.")
@click.option("--jrip/--no-jrip", default=True, help="Whether to time JRip, which is slow to fit.")
def main(folder, pandas, jrip):
    written_models()
    intervals_of_noise()
    learned_models(folder, pandas, jrip)


if __name__ == "__main__":
    main()
