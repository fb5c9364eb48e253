"""`learn` with a rare class, a cut, weights and related data."""

import pytest


@pytest.fixture(autouse=True)
def files(write):
    rows = (f"{n % 20},{1 + n % 3},{'yes' if n % 20 >= 18 else 'no'}\n" for n in range(200))
    write("rare.csv", "x,w,y\n" + "".join(rows))


def test_a_rare_class_gets_a_scorecard_and_a_notice(run):
    result = run("learn", "rare.csv")
    assert '"yes" is rare (10.0%)' in result.stderr and "best F1" in result.stderr
    assert "odds of yes double" in result.stdout and "flags 10.00% of rows" in result.stdout
    assert "score" not in run("learn", "rare.csv", "--learner", "compact").stdout


def test_the_weights_are_counted_and_are_no_input(run):
    text = run("learn", "rare.csv", "--weight", "w", "--positive", "no", "--cut", "cost=2").stdout
    assert "column w" not in text and "odds of no double" in text and "[yes: 39]" in text


def test_a_cut_is_refused_for_a_list(run):
    result = run("learn", "rare.csv", "--learner", "ripper", "--cut", "f1", status=2)
    assert "--learner scorecard" in result.stderr


def test_a_link_joins_columns_of_any_names(run, write):
    write("people.csv", "who,y\n" + "".join(f"p{n},{'ab'[n % 2]}\n" for n in range(60)))
    write(
        "pets.csv", "owner,kind\n" + "".join(f"p{n},{('cat', 'dog')[n % 2]}\n" for n in range(60))
    )
    result = run("learn", "people.csv", "--related", "pets.csv", "--link", "pets.owner=who")
    assert "who = pets.owner" in result.stderr and "pets(who, " in result.stdout
    assert (
        "names"
        in run("learn", "people.csv", "--related", "pets.csv", "--link", "a=b", status=2).stderr
    )
