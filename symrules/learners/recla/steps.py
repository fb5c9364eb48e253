"""RECLA's trials in words. A fit keeps their figures, so it needs no replay."""

from collections.abc import Mapping
from typing import Any

from symrules.learners.trace import Trace
from symrules.support.wording import aligned, counted, figure


def trials_trace(details: Mapping[str, Any]) -> Trace:
    def cells(trial: Mapping[str, Any]) -> list[str]:
        cuts = " ".join(map(figure, trial["cuts"]))
        return [trial["strategy"], str(trial["n_intervals"]), figure(trial["error"]), cuts]

    trace = Trace()
    if options := details["tuned_options"]:
        settings = ", ".join(f"{name}={value}".lower() for name, value in options.items())
        trace.append(f"Tune C4.5: {settings}")
    trace.append("Trials, with their cross-validated errors")
    rows = [["strategy", "intervals", "error", "cuts"], *map(cells, details["trace"])]
    trace += (f"  {line}" for line in aligned(rows, left=(0, 3)).split("\n"))
    intervals = counted(len(details["medians"]), "interval")
    medians = " ".join(map(figure, details["medians"]))
    trace.append(f"Choose {details['strategy'] or 'no strategy'}: {intervals}, medians {medians}")
    return trace
