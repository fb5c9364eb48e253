"""Scoring, comparing and searching on a real Dask cluster of worker processes."""

import os
import sys

import joblib
import numpy as np
import pandas as pd
import pytest

from symrules import DataError, ReclaRegressor, compare, load, parse, predict_dask

pytestmark = pytest.mark.services

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"pay": RNG.integers(20, size=300).astype(float), "job": RNG.choice(["cook", "vet"], 300)},
    index=np.arange(300) * 2,
).mask(RNG.random((300, 2)) < 0.1)
RISK = np.where((FRAME["pay"] > 9) & (FRAME["job"] == "vet"), "low", "high")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def partitioned(frame):
    import dask.dataframe as dd

    return dd.from_pandas(frame, npartitions=8)


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_workers_score_in_their_own_prolog_without_the_models_files(client, tmp_path):
    (tmp_path / "k.pl").write_text("concept(rich).\nrich(C) :- value(C, pay, P), P > 9.\n")
    rules = 'use "k.pl"\nif rich and job = vet then risk = low\notherwise risk = high\n'
    (tmp_path / "m.rules").write_text(rules)
    model = load(tmp_path / "m.rules").recount(FRAME, RISK)
    (tmp_path / "k.pl").unlink()

    scored = predict_dask(model, partitioned(FRAME)).compute()
    assert scored.index.equals(FRAME.index)
    assert scored["prediction"].tolist() == RISK.tolist()
    assert scored["rule"].tolist() == np.where(RISK == "low", "r1", "otherwise").tolist()
    assert scored["confidence"].tolist() == model.predict_proba(FRAME).max(axis=1).tolist()
    # The scheduler is free to leave a worker idle.
    engines = client.run(lambda: (os.getpid(), "pyswip" in sys.modules)).values()
    assert any(has_prolog and pid != os.getpid() for pid, has_prolog in engines)


def test_empty_partitions_are_scored_and_the_result_is_saved(client, tmp_path):
    model = parse("if pay > 9 then y = 1\notherwise y = 0")
    frame = partitioned(FRAME.reset_index())
    predict_dask(model, frame[frame["index"] < 20]).to_parquet(tmp_path)
    saved = pd.read_parquet(tmp_path)
    assert saved["prediction"].tolist() == (FRAME["pay"][:10] > 9).astype(int).tolist()
    assert saved["confidence"].isna().all()


def test_a_missing_column_is_reported_before_any_work():
    with pytest.raises(DataError, match="wage"):
        predict_dask(parse("if wage > 9 then y = 1\notherwise y = 0"), partitioned(FRAME))


def test_compare_runs_its_folds_on_the_workers(client):
    alone, before = compare(FRAME, RISK, "oner", folds=4).scores["oner"], tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        spread = compare(FRAME, RISK, "oner", folds=4, n_jobs=-1).scores["oner"]
    assert tasks_done(client) > before
    assert (spread.error, spread.n_conditions) == (alone.error, alone.n_conditions)


def test_recla_runs_its_search_on_the_workers(client):
    y = FRAME["pay"].fillna(0).to_numpy() + RNG.random(300)
    regressor = ReclaRegressor(splitting="ep", search="vni", max_intervals=6)
    alone, before = regressor.fit(FRAME, y).trace_, tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        spread = regressor.set_params(n_jobs=-1).fit(FRAME, y).trace_
    assert tasks_done(client) > before
    assert spread == alone
