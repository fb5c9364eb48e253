"""How the rows of a report differ from those that the model counted."""

from collections.abc import Iterator

from symrules.analysis.labelled import LabelledRun
from symrules.analysis.monitor import Comparison
from symrules.language.fingerprint import has_fresh_counts
from symrules.report.markup import Html, capitalised, grid, tag


def moves(run: LabelledRun) -> Iterator[Html]:
    """Nothing if there are no fresh counts, or if these are the counted rows."""
    if not has_fresh_counts(run.decisions.program):
        return
    comparison = Comparison(run.decisions, run.labels, run.weights)
    if comparison.is_counted_data:
        return
    result = comparison.result()
    yield tag("p", result.summary)
    if result.has_moved:
        header = [*map(capitalised, result.HEADINGS)]
        yield grid(header, (move.cells() for move in result.moves), "figures")
    yield from (tag("p", note) for note in result.notes)
