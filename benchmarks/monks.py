"""Errors and sizes on the standard training and test files of the three MONK's problems."""

from pathlib import Path

import click

from symrules import read_table
from symrules.data.frames.tables import to_table
from symrules.data.labels import to_labels
from symrules.learners.registry import make_learner
from symrules.support.wording import aligned
from symrules.training.fit import train

LEARNERS = ("c45", "c45rules", "brutedl", "brutedl-all")


def errors(model, frame) -> str:
    wrong = model.predict(frame, engine="numpy") != frame["class"].to_numpy()
    return f"{wrong.sum()}/{len(frame)}"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder):
    lines = [["problem", "learner", "training errors", "test errors", "rules", "nodes", "pruned"]]
    for problem in "monks-1", "monks-2", "monks-3":
        training, test = (
            read_table(folder / "monks" / f"{problem}-{part}.arff") for part in ("train", "test")
        )
        test.columns = training.columns  # One test file names its columns differently.
        table, labels = to_table(training.drop("class")), to_labels(training["class"])
        for name in LEARNERS:
            trained = train(make_learner(name), table, labels)
            model, details = trained.model, trained.details
            nodes = (str(details.get(size, "")) for size in ("unpruned_tree_size", "tree_size"))
            scores = errors(model, training), errors(model, test), str(model.n_rules)
            lines.append([problem, name, *scores, *nodes])
    print(aligned(lines, left=(0, 1)))


if __name__ == "__main__":
    main()
