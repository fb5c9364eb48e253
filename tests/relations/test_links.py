"""Links found from names and shared values."""

from datetime import date

import polars as pl
import pytest

from symrules.data.frames.tables import to_table
from symrules.errors import DataError, OptionError, SymrulesNotice
from symrules.relations.links import find_links
from symrules.relations.loading import load_related

ACCOUNTS = {"account_id": range(1, 31), "amount": [*range(1, 16)] * 2}
OWNERS = [*range(1, 31)] * 2
DAY = date(2024, 1, 1)


def linked(cases, tables, **options):
    related = load_related({name: pl.DataFrame(columns) for name, columns in tables.items()})
    return find_links(to_table(pl.DataFrame(cases)), related, **options)


def test_integers_link_by_name_and_not_by_chance():
    payments = {"payment_id": range(1, 61), "Account": OWNERS, "amount": [1, 2, 3] * 20}
    links = linked(ACCOUNTS, {"payments": payments})
    assert str(links) == "account_id = payments.Account"
    assert links.case_entities == ("account_id",)


def test_a_bare_id_is_not_the_id_of_another_table():
    payments = {"id": range(1, 61), "customer_id": OWNERS}
    assert str(linked({"id": range(1, 31)}, {"payments": payments})) == "id = payments.customer_id"


def test_integers_in_facts_link_by_their_values(tmp_path):
    facts = (f"has_car({t}, {100 + t}). " + f"short({100 + t})." * (t % 9 == 0) for t in range(30))
    (tmp_path / "facts.pl").write_text("\n".join(facts))
    links = find_links(to_table(pl.DataFrame({"train": range(30)})), load_related(tmp_path))
    assert str(links) == "train = has_car.1\nhas_car.2 = short.1"


def test_a_given_link_replaces_the_one_found():
    payments = {"account": OWNERS, "payee": [3, 4] * 30}
    links = linked(ACCOUNTS, {"payments": payments}, links={"payments.account": "amount"})
    assert str(links) == "amount = payments.account"
    with pytest.raises(OptionError, match=r'did you mean "payments\.payee"'):
        linked(ACCOUNTS, {"payments": payments}, links={"payments.paye": "amount"})


def test_a_relation_that_nothing_links_to_is_reported():
    weather = {"sky": ["clear", "grey"]}
    with pytest.raises(DataError, match='shares its values with "weather"'):
        linked(ACCOUNTS, {"weather": weather})
    with pytest.warns(SymrulesNotice, match='nothing links to "weather"'):
        linked(ACCOUNTS, {"weather": weather, "payments": {"account": OWNERS}})


def test_a_key_of_another_type_is_named():
    with pytest.raises(DataError, match="keys of different types"):
        linked(ACCOUNTS, {"payments": {"account": [f"A-{each}" for each in OWNERS]}})


def test_a_table_that_holds_the_target_is_refused():
    with pytest.raises(DataError, match='"loans" holds the target "bad"'):
        linked(ACCOUNTS, {"loans": {"account": OWNERS, "Bad": [0, 1] * 30}}, target="bad")


def test_dates_on_both_sides_need_a_decision():
    cases = ACCOUNTS | {"opened": [DAY] * 30}
    tables = {"payments": {"account": OWNERS, "day": [DAY] * 60, "refunded": [DAY, None] * 30}}
    with pytest.raises(OptionError, match="could see the future"):
        linked(cases, tables)
    assert str(linked(cases, tables, as_of="opened")).splitlines()[1:] == ["payments.day < opened"]
    assert not linked(cases, tables, as_of="none").times
    with pytest.raises(OptionError, match="must be a date column"):
        linked(cases, tables, as_of="amount")


def test_integers_that_are_named_for_a_role_link_to_their_own_table():
    few = [*range(1, 6)] * 6
    staff = {"id": range(1, 31), "manager": few, "grade": few[::-1]}
    assert str(linked({"id": range(1, 31)}, {"staff": staff})) == "id = staff.id = staff.manager"
