"""Holte (1993): the accuracy of 1R and C4.5 over 25 random splits, two thirds for training."""

import polars as pl
from protocol import parse_arguments, read_tables, show
from sklearn.model_selection import ShuffleSplit, cross_val_score

from symrules import C45Classifier, OneRClassifier

arguments = parse_arguments(__doc__)
splits = ShuffleSplit(2 if arguments.quick else 25, test_size=1 / 3, random_state=0)
learners = {"1R": OneRClassifier(engine="numpy"), "C4.5": C45Classifier(engine="numpy")}
accuracies = pl.DataFrame(
    {"table": table}
    | {name: 100 * cross_val_score(each, X, y, cv=splits).mean() for name, each in learners.items()}
    for table, X, y in read_tables(arguments.paths)
).with_columns(gap=pl.col("C4.5") - pl.col("1R"))
show(accuracies)
show(
    pl.concat([accuracies.mean(), accuracies.median()]).with_columns(
        table=pl.Series(["mean", "median"])
    )
)
