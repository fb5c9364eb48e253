"""`learn` with a rare class, a cut, weights and related data."""

import pytest


@pytest.fixture(autouse=True)
def files(write):
    rows = (f"{n % 20},{1 + n % 3},{'yes' if n % 20 >= 18 else 'no'}\n" for n in range(200))
    write("rare.csv", "x,w,y\n" + "".join(rows))


def test_a_rare_class_gets_a_scorecard_and_a_notice(run):
    result = run("learn", "rare.csv")
    assert '"yes" is rare (10.0%)' in result.stderr and "best F1" in result.stderr
    assert "odds of yes double" in result.stdout and "flagged 10.00% of rows" in result.stdout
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


def test_spaces_below_a_title_are_refused_with_advice_that_works(run, write):
    rows = "".join(f"{n % 9} {'pq'[n % 9 > 4]}\n" for n in range(40))
    write("t.txt", f"Survey of early March\nsize y\n{rows}")
    assert "--header-row" in run("learn", "t.txt", status=2).stderr
    assert "if size " in run("learn", "t.txt", "--header-row", 2).stdout


def test_related_tables_are_read_with_the_options_and_the_model_records_them(run, write):
    amounts = {n: "-999" if n % 3 == 0 else f"{n % 9},500" for n in range(90)}
    write("pay.tsv", "who\tamount\n" + "".join(f"p{n}\t{a}\n" for n, a in amounts.items()) * 2)
    write("t.csv", "who,y\n" + "".join(f"p{n},{'ab'[n % 9 in (1, 2)]}\n" for n in amounts))
    options = "--missing", "-999", "--decimal", "comma"
    run("learn", "t.csv", "--related", "pay.tsv", *options, "-o", "m.rules")
    write("pay.tsv", "who\tamount\np0\t-999\np1\t1,500\n")
    lines = run("predict", "m.rules", "t.csv", "--related", "pay.tsv").stdout.splitlines()
    assert [line[0] for line in lines[1:3]] == ["a", "b"]


def test_a_related_table_is_read_in_the_given_encoding(run, write):
    write("m.rules", "relation vip(name) if vip(who) then y = a otherwise y = b")
    write("vip.csv", "").write_bytes(b"name\nRen\xe9\n")
    write("t.csv", "").write_bytes(b"who\nRen\xe9\n")
    result = run("predict", "m.rules", "t.csv", "--related", "vip.csv", "--encoding", "cp1252")
    assert result.stdout.splitlines()[1].startswith("a,")
