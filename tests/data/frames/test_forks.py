"""A forked process inherits polars' pool without its threads, and must not wait for them."""

import multiprocessing
from datetime import datetime

import polars as pl
import pytest
from tables import values

from symrules import DataError, read_table
from symrules.data.files.reader import Source
from symrules.data.frames.tables import to_table
from symrules.support import forks

N_ROWS = 150_000


@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork_tables_are_read_or_refused_with_advice(write, monkeypatch):
    monkeypatch.setattr(forks, "_PATIENCE", 0.2)
    path = write("t.csv", "n,word\n" + "1,a\n" * N_ROWS)
    frame = read_table(path).with_columns(
        text=pl.col("word").cast(pl.String),
        kind=pl.col("word").cast(pl.String).cast(pl.Categorical),
        gappy=pl.when(pl.int_range(N_ROWS) > 0).then(2),
        truth=pl.when(pl.int_range(N_ROWS) > 0).then(True),
        day=datetime(2024, 3, 1),
    )
    frame["text"].sort()
    expected = values(to_table(frame).take(slice(2)))

    def work():
        assert Source(path).whole().n_rows == N_ROWS
        assert values(to_table(frame).take(slice(2))) == expected
        for attempt in (lambda: read_table(path), lambda: to_table(frame.lazy())):
            with pytest.raises(DataError, match="spawn"):
                attempt()

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
