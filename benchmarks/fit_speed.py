"""Fit times beside Weka's and C5.0's, on the same rows in the same run.

The tables are 90% of each in the folder's `large` group, and of a 100,000-row noisy table.
"""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean

import click
import polars as pl

from benchmarks.peers import time_peers
from benchmarks.tables import folds, noisy_table, table_paths
from benchmarks.timing import best_seconds, fitting
from symrules import read_table
from symrules.data.labels import to_labels

RIVALS = {
    "ripper": ("jrip", "c5.0"),
    "oner": ("weka-oner",),
    "c45": ("j48",),
    "c45rules": ("jrip", "c5.0"),
    "compact": ("jrip", "c5.0"),
}
NOISY, NOISY_ROWS = "noisy", 100_000


def training_frames(
    folder: Path, group: str, names: Sequence[str]
) -> Iterator[tuple[str, pl.DataFrame]]:
    frames = {path.stem: read_table(path) for path in table_paths(folder, group, names)}
    if not names or NOISY in names:
        frames[NOISY] = noisy_table(NOISY_ROWS)
    for name, frame in frames.items():
        training, _ = folds(to_labels(frame[:, -1]))[0]
        yield name, frame[training]


def report(learner: str, rivals: list[str], seconds: dict[str, dict[str, float]]) -> None:
    """A line per table: our seconds, then each rival's and how many times ours that is."""
    print(
        f"\n{learner:20}{'seconds':>10}" + "".join(f"{rival:>11}{'ratio':>8}" for rival in rivals)
    )
    lines = dict(seconds)
    from_files = [times for table, times in seconds.items() if table != NOISY]
    for title, some in (("geometric mean", seconds.values()), ("  without noisy", from_files)):
        if some:
            lines[title] = {who: geometric_mean(t[who] for t in some) for who in (learner, *rivals)}
    for title, times in lines.items():
        cells = (f"{times[rival]:11.3f}{times[rival] / times[learner]:8.1f}" for rival in rivals)
        print(f"{title:20}{times[learner]:10.4f}" + "".join(cells))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--learner", "learners", multiple=True, type=click.Choice(RIVALS), default=tuple(RIVALS)
)
@click.option("--group", default="large", show_default=True)
@click.option(
    "--table", "names", multiple=True, help=f"Only these tables, which may include {NOISY}."
)
@click.option("--rscript", default="Rscript", help="Of an R that has the package C50.")
@click.option("--pandas", is_flag=True, help="Fit pandas frames rather than polars ones.")
def main(folder, learners, group, names, rscript, pandas):
    peers = list(dict.fromkeys(peer for learner in learners for peer in RIVALS[learner]))
    if "c5.0" in peers and not shutil.which(rscript):
        click.echo(f"Leaving out C5.0: no {rscript}; see --rscript.", err=True)
        peers.remove("c5.0")
    seconds = {}
    for name, frame in training_frames(folder, group, names):
        timings = time_peers(frame, peers, rscript)
        rates = (f"{peer} {timing.rows_per_second:,.0f}" for peer, timing in timings.items())
        print(f"{name}: {len(frame):,} rows; predictions a second: {', '.join(rates)}", flush=True)
        seconds[name] = {peer: timing.fit_seconds for peer, timing in timings.items()}
        for learner in learners:
            seconds[name][learner] = best_seconds(fitting(learner, frame, pandas=pandas))
    for learner in learners:
        report(learner, [peer for peer in RIVALS[learner] if peer in peers], seconds)


if __name__ == "__main__":
    main()
