"""A saved file opens in every later release, so the sample of each format is never edited."""

from pathlib import Path

import pytest

from symrules import load

ROW = {"age": 40, "net income": 600, "housing": "own", "opened": "2025-01-01", "note": None}


def test_format_1_opens_whole_with_its_counts_fresh():
    path = Path(__file__).with_name("format-1.rules")
    model = load(path)
    assert str(model) == path.read_text(encoding="utf-8")
    rows = [ROW | {"insured": False}, ROW | {"insured": True}]
    assert model.predict_proba(rows)[:, 1] == pytest.approx([2 / 3, 1 / 3])
