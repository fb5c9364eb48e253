"""Planted concepts must be found, and hold for entities that the search never saw."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

from symrules.data.frames.tables import to_table
from symrules.relations.joins import Joiner
from symrules.relations.links import find_links
from symrules.relations.loading import load_related
from symrules.relations.query import Constant, terms
from symrules.relations.search import propose

N = 400
COLOURS = ["red", "green", "blue", "grey"]


def searched(cases, labels, related, seed=0, **options):
    cases, related = to_table(pl.DataFrame(cases)), loaded(related)
    links = find_links(cases, related, **options)
    labels = np.asarray(labels)
    labels = labels if labels.dtype.kind == "f" else labels.astype(int)
    return [
        p.query for p in propose(cases, labels, None, related, links, np.random.default_rng(seed))
    ]


def loaded(related):
    if isinstance(related, dict):
        related = {name: pl.DataFrame(columns) for name, columns in related.items()}
    return load_related(related)


def answers(queries, cases, related):
    joiner = Joiner(loaded(related), to_table(pl.DataFrame(cases)))
    return np.nan_to_num(np.array([joiner.column(query) for query in queries], float).T, nan=-1e9)


def accuracy_on_new_entities(world, n_leaves=2, **options):
    """Of a tree with so few leaves that the queries must do the work."""
    cases, labels, related = world(np.random.default_rng(1))
    queries = searched(cases, labels, related, **options)
    tree = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0)
    tree.fit(answers(queries, cases, related), labels)
    cases, labels, related = world(np.random.default_rng(2))
    assert 0.1 < np.mean(labels) < 0.9
    return tree.score(answers(queries, cases, related), labels)


def any_of(owners, holds, n=N):
    return np.bincount(owners, holds, n) > 0


def family(rng, n=150):
    """Each person but the founders has two parents among those shortly before."""
    parent = np.zeros((n, n), int)
    for child in range(20, n):
        parent[child - 5 - rng.choice(15, 2, replace=False), child] = 1
    return parent


def pairs_world(rng, parent, concept):
    names = np.array([f"p{rng.integers(10**6)}_{at}" for at in range(len(parent))])
    near = np.abs(np.subtract.outer(*[np.arange(len(parent))] * 2)) < 45
    picks = [rng.permutation(np.argwhere(side & near))[:150] for side in (concept, ~concept)]
    x, y = np.concatenate(picks).T
    elder, child = np.nonzero(parent)
    related = {"parent": {"elder": names[elder], "child": names[child]}}
    return {"x": names[x], "y": names[y]}, concept[x, y], related


def grandparent(rng):
    parent = family(rng)
    return pairs_world(rng, parent, parent @ parent > 0)


def sibling(rng):
    parent = family(rng)
    return pairs_world(rng, parent, parent.T @ parent > 0)


def ancestor(rng):
    reach = parent = family(rng)
    for _ in range(6):
        reach = np.sign(reach + reach @ reach)
    return pairs_world(rng, parent, reach > 0)


def chain(rng):
    buyer, order = rng.integers(0, N, 900), rng.integers(0, 900, 1800)
    product, colour = rng.integers(0, 200, 1800), rng.choice([*COLOURS, *"abc"], 200)
    related = {
        "orders": {"id": range(900), "customer_id": buyer},
        "lines": {"order_id": order, "product_id": product},
        "products": {"product_id": range(200), "colour": colour},
    }
    return {"customer_id": range(N)}, any_of(buyer[order], colour[product] == "red"), related


def payments(rng, n_rows=4000):
    opened, owner = rng.integers(0, 300, N), rng.integers(0, N, n_rows)
    age = rng.integers(-50, 400, n_rows)
    amount, kind = rng.uniform(0, 1000, n_rows).round(2), rng.choice(COLOURS, n_rows)

    def dates(days):
        return [date(2020, 1, 1) + timedelta(int(day)) for day in days]

    rows = {"account": owner, "day": dates(opened[owner] - age), "amount": amount, "kind": kind}
    return {"account_id": range(N), "opened": dates(opened)}, rows, age


def same_row(rng):
    cases, rows, _ = payments(rng)
    labels = any_of(rows["account"], (rows["kind"] == "red") & (rows["amount"] > 750))
    return cases, labels, {"payments": rows}


def window(rng):
    cases, rows, age = payments(rng)
    labels = np.bincount(rows["account"], (age > 0) & (age <= 90), N) >= 3
    return cases, labels, {"payments": rows}


def total(rng):
    cases, rows, _ = payments(rng)
    labels = np.bincount(rows["account"], rows["amount"] * (rows["kind"] == "red"), N) > 1300
    return cases, labels, {"payments": rows}


def disjunction(rng):
    cases, rows, _ = payments(rng)
    kind, amount = rows["kind"], rows["amount"]
    holds = ((kind == "red") & (amount > 850)) | ((kind == "blue") & (amount < 100))
    return cases, any_of(rows["account"], holds), {"payments": rows}


def unpaid_order(rng):
    buyer, paid = rng.integers(0, N, 1200), rng.integers(0, 1200, 3000)
    state = rng.choice(["cleared", "bounced"], 3000, p=[0.6, 0.4])
    related = {
        "orders": {"order_id": range(1200), "customer_id": buyer},
        "receipts": {"order_id": paid, "state": state},
    }
    labels = any_of(buyer, ~any_of(paid, state == "cleared", 1200))
    return {"customer_id": range(N)}, labels, related


def taller(rng):
    height, (x, y) = rng.normal(170, 9, 200).round(1), rng.integers(0, 200, (2, N))
    people = {"person_id": range(200), "height": height, "weight": rng.normal(70, 9, 200)}
    return {"left": x, "right": y}, height[x] > height[y], {"people": people}


def more_goals(rng):
    scorer, (x, y) = rng.integers(0, 80, 900), rng.integers(0, 80, (2, N))
    names, goals = np.array([f"team {at}" for at in range(80)]), np.bincount(scorer, minlength=80)
    related = {"goals": {"team": names[scorer], "minute": rng.integers(0, 90, 900)}}
    return {"home": names[x], "away": names[y]}, goals[x] > goals[y], related


def taxonomy(rng):
    above = [0, 0, 0, 0, *(at // 2 - 1 if at < 12 else rng.integers(3, at) for at in range(4, 120))]
    is_under = [at == 1 for at in range(4)]
    for at in range(4, 120):
        is_under.append(is_under[above[at]])
    kind, names = rng.integers(12, 120, N), np.array([f"kind{at}" for at in range(120)])
    related = {
        "isa": {"kind": names[1:], "parent": names[above[1:]]},
        "items": {"item_id": range(N), "kind": names[kind]},
    }
    return {"item_id": range(N)}, np.array(is_under)[kind], related


def two_column_key(rng):
    shop, week = np.divmod(np.arange(N), 20)
    owner, colour = rng.integers(0, N, 900), rng.choice(COLOURS, 900)
    related = {"sales": {"colour": colour, "shop": shop[owner], "week": week[owner]}}
    return {"shop": shop, "week": week}, any_of(owner, colour == "red"), related


def manager(rng):
    boss, pay = rng.integers(0, 60, N), rng.uniform(20, 90, N)
    related = {"staff": {"id": range(N), "manager_id": boss, "pay": pay}}
    return {"staff_id": range(N)}, pay > pay[boss], related


@pytest.mark.parametrize(
    "world",
    [
        grandparent,
        sibling,
        ancestor,
        chain,
        unpaid_order,
        taller,
        more_goals,
        two_column_key,
        manager,
    ],
)
def test_a_concept_without_thresholds_is_exact_on_new_entities(world):
    assert accuracy_on_new_entities(world) == 1


def test_a_class_of_a_taxonomy_is_named():
    assert accuracy_on_new_entities(taxonomy) == 1


@pytest.mark.parametrize(
    ("world", "n_leaves", "as_of"),
    [(same_row, 2, "none"), (total, 2, "none"), (window, 2, "opened"), (disjunction, 3, "none")],
)
def test_a_concept_with_thresholds_is_close_on_new_entities(world, n_leaves, as_of):
    assert accuracy_on_new_entities(world, n_leaves, as_of=as_of) > 0.97


def test_a_threshold_inside_a_join_is_round():
    best = searched(*window(np.random.default_rng(1)), as_of="opened")[0]
    assert Constant(90.0) in set(terms(best.body))


def test_ten_trains_teach_the_short_closed_car(tmp_path):
    kinds = {"a": "short closed", "b": "short open", "c": "long closed", "d": "long open"}

    def trains(prefix, layouts):
        facts = [
            f"has_car({prefix}{t}, {prefix}{t}_{c}). "
            + " ".join(f"{word}({prefix}{t}_{c})." for word in kinds[car].split())
            for t, cars in enumerate(layouts)
            for c, car in enumerate(cars)
        ]
        (path := tmp_path / f"{prefix}.pl").write_text("\n".join(facts))
        return {"train": [f"{prefix}{t}" for t in range(len(layouts))]}, path

    seen = ["ad", "bac", "ca", "dba", "ab", "bc", "cbd", "bb", "dc", "bcc"]
    cases, related = trains("t", seen)
    best = searched(cases, ["a" in cars for cars in seen], related)[:1]
    assert "not" not in str(best[0])
    unseen = ["a", "cb", "dddda", "bcbc", "d"]
    assert answers(best, *trains("new", unseen)).ravel().tolist() == [1, 0, 1, 0, 0]


def test_a_leak_from_the_future_is_not_seen():
    cases, rows, age = payments(np.random.default_rng(1))
    labels = np.arange(N) % 2 == 0
    rows["kind"] = np.where((age <= 0) & labels[rows["account"]], "collection", rows["kind"])
    assert "collection" in str(searched(cases, labels, {"payments": rows}, as_of="none")[0])
    assert searched(cases, labels, {"payments": rows}, as_of="opened") == []


def test_every_query_on_dated_rows_says_that_they_are_earlier():
    queries = searched(*same_row(np.random.default_rng(1)), as_of="opened")
    assert queries
    assert all(str(q).count("payments(") == str(q).count(" < opened") for q in queries)


def test_little_is_proposed_from_noise():
    rng = np.random.default_rng(0)
    cases, _, related = same_row(rng)
    found = [searched(cases, rng.random(N) < 0.3, related, as_of="opened") for _ in range(4)]
    assert sum(map(len, found)) <= 2


def test_a_number_is_explained_by_the_sum_behind_it():
    rng = np.random.default_rng(1)
    cases, rows, _ = payments(rng)
    spent = np.bincount(rows["account"], rows["amount"] * (rows["kind"] == "red"), N)
    queries = searched(cases, spent + rng.normal(0, 50, N), {"payments": rows}, as_of="none")
    assert np.allclose(answers(queries[:1], cases, {"payments": rows}).ravel(), spent)


def test_a_hub_neither_hangs_the_search_nor_hides_the_concept():
    rng = np.random.default_rng(1)
    source = np.concatenate([rng.integers(0, N, 900), np.zeros(300_000, int), np.arange(N)])
    target = np.concatenate([rng.integers(0, N, 300_900), np.zeros(N, int)])
    flagged = rng.random(N) < 0.2
    related = {
        "follows": {"user_id": source, "followed_id": target},
        "users": {
            "user_id": range(N),
            "state": np.where(flagged & (np.arange(N) > 0), "bad", "ok"),
        },
    }
    labels = any_of(source, related["users"]["state"][target] == "bad")
    queries = searched({"user_id": range(N)}, labels, related)
    assert np.array_equal(answers(queries[:1], {"user_id": range(N)}, related).ravel(), labels)


def test_the_same_seed_gives_the_same_queries():
    world = disjunction(np.random.default_rng(1))
    assert searched(*world, as_of="none") == searched(*world, as_of="none")


def test_a_later_date_in_an_earlier_row_is_not_seen_before_it_comes():
    cases, rows, _ = payments(np.random.default_rng(1))
    labels = np.arange(N) % 2 == 0
    rows["refunded"] = [date(2030, 1, 1) if labels[owner] else None for owner in rows["account"]]
    assert searched(cases, labels, {"payments": rows}, as_of="none")
    assert searched(cases, labels, {"payments": rows}, as_of="opened") == []


def test_the_search_reaches_into_lists_and_terms(tmp_path):
    rng = np.random.default_rng(0)
    colours, sizes = rng.choice(COLOURS, (100, 3)), rng.integers(0, 1000, (100, 3))
    parts = [
        ", ".join(map("part({}, {})".format, *row)) for row in zip(colours, sizes, strict=True)
    ]
    (tmp_path / "kits.pl").write_text("".join(f"kit(k{k}, [{p}]).\n" for k, p in enumerate(parts)))
    cases, labels = {"kit": [f"k{k}" for k in range(100)]}, (colours == "red").any(axis=1)
    best = searched(cases, labels, tmp_path)[0]
    assert [atom.relation for atom in best.body] == ["kit", "[member]", "=part"]
    assert np.array_equal(answers([best], cases, tmp_path).ravel(), labels)


def test_a_summary_that_only_echoes_a_stronger_query_is_still_proposed():
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(150), rng.integers(1, 12, 150))
    n_visits = np.bincount(owners)
    people = {"person_id": range(150), "age": n_visits + rng.normal(0, 0.1, 150)}
    related = {"visits": {"person_id": owners}, "people": people}
    queries = searched({"person_id": range(150)}, n_visits > 6, related)
    assert "max ?age of (people(person_id: person_id, age: ?age))" in map(str, queries)


def test_no_long_variant_of_a_noisy_count_is_proposed():
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(150), rng.integers(5, 30, 150))
    labels = (np.bincount(owners) > 17) != (rng.random(150) < 0.12)
    noise = {name: rng.random(len(owners)) for name in "abcdef"}
    queries = searched({"person_id": range(150)}, labels, {"visits": {"person_id": owners} | noise})
    assert queries and max(len(query.body) for query in queries) <= 2
