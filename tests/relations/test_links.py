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


@pytest.mark.parametrize("key", ["id", "employee_id"])
def test_cases_that_are_rows_of_a_table_link_to_it_and_to_their_managers(key):
    staff = {key: range(1, 31), "manager_id": [*range(1, 6)] * 6}
    expected = f"{key} = manager_id = staff.{key} = staff.manager_id"
    assert str(linked(staff, {"staff": staff})) == expected


def test_a_key_of_two_columns_takes_in_no_further_namesake():
    cases = {"store": [*range(1, 6)] * 6, "week": sorted([*range(1, 7)] * 5)}
    cases["amount"] = [*range(1, 30, 2)] * 2
    sales = {name: column * 2 for name, column in cases.items()}
    assert str(linked(cases, {"sales": sales})) == "store = sales.store\nweek = sales.week"


def test_a_stray_gap_does_not_free_a_date_from_its_limit():
    payments = {"account": OWNERS, "card_issued": [DAY] * 60, "day": [None] + [DAY] * 59}
    links = linked(ACCOUNTS | {"opened": [DAY] * 30}, {"payments": payments}, as_of="opened")
    assert "payments.day < opened" in str(links)


def test_a_date_as_text_is_refused_beside_one_that_is_typed():
    payments = {"account": OWNERS, "card_issued": [DAY] * 60, "day": ["31/12/2024"] * 60}
    with pytest.raises(DataError, match=r'"payments\.day" holds dates without a date type'):
        linked(ACCOUNTS | {"opened": [DAY] * 30}, {"payments": payments}, as_of="opened")


def test_dates_as_numbers_are_refused_but_serial_numbers_are_not():
    cases, payments = ACCOUNTS | {"opened": [20240115] * 30}, {"account": OWNERS}
    with pytest.raises(DataError, match="holds dates without a date type"):
        linked(cases, {"payments": payments | {"day": [20231230, 20240201] * 30}})
    assert linked(cases, {"payments": payments | {"receipt": range(20240101, 20240161)}})


def test_dates_as_terms_are_refused(tmp_path):
    (facts := tmp_path / "facts.pl").write_text(
        "".join(f"paid({owner}, date(2024, 3, 1)).\n" for owner in OWNERS)
    )
    with pytest.raises(DataError, match="holds dates without a date type"):
        find_links(to_table(ACCOUNTS | {"opened": [DAY] * 30}), load_related(facts))


def test_undated_lines_are_reached_only_through_their_dated_order():
    lines = {"order_id": range(101, 161), "account_id": OWNERS}
    tables = {"lines": lines, "orders": lines | {"day": [DAY] * 60}}
    cases = ACCOUNTS | {"opened": [DAY] * 30}
    assert "lines.account_id" in str(linked(cases, tables, as_of="none"))
    assert str(linked(cases, tables, as_of="opened")).splitlines() == [
        "account_id = orders.account_id",
        "lines.order_id = orders.order_id",
        "orders.day < opened",
    ]


@pytest.mark.parametrize(
    ("name", "is_linked"), [("product_id", False), ("first_order_id", True), ("parent_id", True)]
)
def test_small_keys_point_into_their_own_table_only_if_their_name_says_so(name, is_linked):
    orders = {"order_id": range(1, 61), "account_id": OWNERS, name: [*range(1, 7)] * 10}
    links = linked(ACCOUNTS, {"orders": orders, "lines": {"order_id": [*range(1, 61)] * 2}})
    assert (f"orders.{name}" in str(links)) == is_linked
