"""Files of facts, and the ways to name related data."""

import polars as pl
import pytest

from symrules.errors import DataError, OptionError
from symrules.relations.loading import load_related
from symrules.schema import Kind


def rows(related):
    return {
        f"{relation.name}/{len(relation.keys)}": [
            tuple(related.texts.value(int(key)) for key in row)
            for row in zip(*relation.keys, strict=True)
        ]
        for relation in related.relations
    }


@pytest.fixture
def facts(tmp_path):
    def load(text, **options):
        (tmp_path / "facts.pl").write_text(text, encoding="utf-8")
        return load_related(tmp_path / "facts.pl", **options)

    return load


def test_facts_are_read_as_prolog_reads_them(facts):
    text = r"""
        :- dynamic seen/1.  % p(no).
        :- format("a. b").
        p(a, -1.5e1). p( 'it''s, \x41\' , 2 ). /* p(no, 0). */ p("50% é",
           3).
        p(a). 'odd name'(b). done."""
    assert rows(facts(text)) == {
        "p/2": [("a", -15), ("it's, A", 2), ("50% é", 3)],
        "p/1": [("a",)],
        "odd name/1": [("b",)],
        "seen/1": [],
    }


def test_the_parts_of_lists_and_terms_are_relations(facts):
    assert rows(facts("ring(d, [a, f(b, 1)]). ring(e, [a,f('b',1)]). ring(g, []).")) == {
        "ring/2": [("d", "[a,f(b,1)]"), ("e", "[a,f(b,1)]"), ("g", "[]")],
        "[member]/2": [("[a,f(b,1)]", "a"), ("[a,f(b,1)]", "f(b,1)")],
        "=f/3": [("f(b,1)", "b", 1)],
    }


def test_quoted_dates_are_dates(facts):
    [paid] = facts("paid(1, '2024-02-29', 2.5).").relations
    assert paid.kinds == (Kind.INTEGER, Kind.DATE, Kind.NUMBER)


@pytest.mark.parametrize("clause", ["q(X) :- p(X).", "q(a - b).", "q(a", "q('a).", "q(a) q(b)."])
def test_what_is_no_plain_fact_is_left_to_prolog_or_refused_with_its_line(facts, clause):
    with pytest.raises(DataError, match=r"facts\.pl:2:\d+: this is not a plain fact"):
        facts(f"p(a).\n{clause}")
    listed = facts(f"p(a).\n{clause}", list_solutions=lambda path: "p(a). q(a).")
    assert rows(listed) == {"p/1": [("a",)], "q/1": [("a",)]}


def test_deep_nesting_is_refused(facts):
    with pytest.raises(DataError, match="nested more than"):
        facts(f"p({'[' * 5000}{']' * 5000}).")


def test_folders_files_and_frames_mix_and_a_file_given_twice_is_read_once(tmp_path):
    (tmp_path / "cars.csv").write_text("train,wheels\nt1,2\nt2,3\n")
    (tmp_path / "facts.pl").write_text("late(t1).")
    (tmp_path / "README.md").write_text("Not data.")
    related = load_related([tmp_path, tmp_path / "facts.pl", {"stops": pl.DataFrame({"at": [4]})}])
    assert rows(related) == {
        "cars/2": [("t1", 2), ("t2", 3)],
        "late/1": [("t1",)],
        "stops/1": [(4,)],
    }
    with pytest.raises(DataError, match='two relations are named "late"'):
        load_related([tmp_path, {"late": pl.DataFrame({"at": [4]})}])


def test_a_frame_needs_a_name():
    with pytest.raises(OptionError, match="dict of frames by name"):
        load_related(pl.DataFrame({"at": [4]}))


def test_a_fault_in_a_frame_names_its_relation():
    with pytest.raises(DataError, match='in the relation "orders": column "tags"'):
        load_related({"orders": pl.DataFrame({"id": [1], "tags": [["new"]]})})
