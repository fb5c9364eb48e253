"""Cohen (1995): IREP, IREP*, RIPPER and RIPPER2 against C4.5rules, by cross-validation."""

import polars as pl
from protocol import parse_arguments, read_tables, show

from symrules import (
    C45RulesClassifier,
    IREPClassifier,
    IREPStarClassifier,
    RipperClassifier,
    compare,
)

arguments = parse_arguments(__doc__)
rivals = {
    "IREP": IREPClassifier(),
    "IREP*": IREPStarClassifier(),
    "RIPPER": RipperClassifier(k=1),
    "RIPPER2": RipperClassifier(k=2),
}
learners = rivals | {"C4.5rules": C45RulesClassifier()}
lines = []
for table, X, y in read_tables(arguments.paths):
    scores = compare(X, y, learners, folds=2 if arguments.quick else 10).scores
    lines.append({"table": table} | {name: 100 * score.error for name, score in scores.items()})
errors = pl.DataFrame(lines)
show(errors)


def record(name):
    lead, ratios = (errors["C4.5rules"] - errors[name]).round(9), errors[name] / errors["C4.5rules"]
    return {
        "against C4.5rules": name,
        "won-lost-tied": f"{(lead > 0).sum()}-{(lead < 0).sum()}-{(lead == 0).sum()}",
        "mean error ratio": ratios.filter(ratios.is_finite()).mean(),
        "median error ratio": ratios.filter(ratios.is_finite()).median(),
    }


show(pl.DataFrame(map(record, rivals)), digits=2)
