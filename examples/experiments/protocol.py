"""The command line and the tables that the experiments share."""

import argparse
import warnings
from pathlib import Path

import polars as pl
from sklearn import datasets

from symrules import read_table


def parse_arguments(description, *, tables=True, plot=False):
    parser = argparse.ArgumentParser(description=description)
    if tables:
        sources = "ARFF or CSV tables, or folders of them, with the target last"
        parser.add_argument("paths", nargs="*", type=Path, help=f"{sources}; else scikit-learn's")
    if plot:
        parser.add_argument("--plot", type=Path, help="an image to write; needs matplotlib")
    parser.add_argument("--quick", action="store_true", help="a token run, to see that it works")
    warnings.simplefilter("ignore", UserWarning)  # Rare classes, unseen categories.
    return parser.parse_args()


def read_tables(paths, otherwise=("iris", "wine", "breast_cancer")):
    """Each table's name, inputs and target."""
    for path in paths:
        files = sorted([*path.glob("*.arff"), *path.glob("*.csv")]) if path.is_dir() else [path]
        for file in files:
            frame = read_table(file)
            frame = frame.filter(frame[:, -1].is_not_null())
            yield file.stem, frame[:, :-1], frame[:, -1].to_numpy()
    for name in () if paths else otherwise:
        bunch = getattr(datasets, f"load_{name}")()
        yield name, pl.DataFrame(bunch.data, schema=[*map(str, bunch.feature_names)]), bunch.target


def show(frame, digits=1):
    layout = {"tbl_formatting": "MARKDOWN", "tbl_rows": -1, "tbl_cols": -1, "tbl_width_chars": -1}
    hidden = {"tbl_hide_column_data_types": True, "tbl_hide_dataframe_shape": True}
    with pl.Config(float_precision=digits, fmt_str_lengths=200, **layout, **hidden):
        print(frame, end="\n\n")


def plot_lines(path, frame, x, y, by, *, logarithmic=False):
    """A line for each value of the column `by`."""
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    for (name,), line in frame.group_by(by, maintain_order=True):
        (axes.loglog if logarithmic else axes.plot)(line[x], line[y], marker="o", label=name)
    axes.legend()
    figure.savefig(path)
