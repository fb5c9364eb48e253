from itertools import product

import numpy as np
import polars as pl
from encoded import PLAY, WEATHER, examples_of, learn, lines


def test_weather_without_pruning_gives_jrips_rules():
    assert lines(learn("ripper", examples_of(WEATHER, PLAY), prune=False)) == [
        "if humidity >= 85 and outlook = sunny then y = no",
        "if outlook = rainy and windy = true then y = no",
        "otherwise y = yes",
    ]


def test_nominal_weather_without_pruning_gives_jrips_rules():
    humidity = ["high" if level == "h" else "normal" for level in "hhhhnnnhnnnhnh"]
    warmth = [{"h": "hot", "m": "mild", "c": "cool"}[level] for level in "hhhmcccmcmmmhm"]
    examples = examples_of(WEATHER | {"temperature": warmth, "humidity": humidity}, PLAY)
    assert lines(learn("ripper", examples, prune=False)) == [
        "if humidity = high and outlook = sunny then y = no",
        "if outlook = rainy and windy = true then y = no",
        "otherwise y = yes",
    ]


def test_contact_lenses_without_pruning_gives_jrips_rules():
    """Cendrowska's table, which has a row for every combination."""
    domains = {
        "age": ["young", "middle", "old"],
        "sight": ["myope", "hypermetrope"],
        "astigmatism": ["no", "yes"],
        "tears": ["reduced", "normal"],
    }

    def lenses(age, sight, astigmatism, tears):
        if tears == "reduced":
            return "none"
        if astigmatism == "yes":
            return "hard" if sight == "myope" or age == "young" else "none"
        return "none" if (age, sight) == ("old", "myope") else "soft"

    rows = list(product(*domains.values()))
    frame = pl.DataFrame(
        rows, {name: pl.Enum(each) for name, each in domains.items()}, orient="row"
    )
    examples = examples_of(frame, [lenses(*row) for row in rows])
    assert lines(learn("ripper", examples, prune=False)) == [
        "if astigmatism = yes and tears = normal and sight = myope then y = hard",
        "if tears = normal and astigmatism = no and sight = hypermetrope then y = soft",
        "if tears = normal and sight = myope then y = soft",
        "otherwise y = none",
    ]


def test_min_cover_keeps_a_rule_from_resting_on_few_rows():
    examples = examples_of({"x": range(20)}, np.arange(20) < 3)
    assert len(learn("ripper", examples, prune=False, min_cover=3).rules) == 2
    assert len(learn("ripper", examples, prune=False, min_cover=4).rules) == 1


def test_passes_clear_away_rules_that_fit_noise():
    rng = np.random.default_rng(0)
    x = rng.random((6, 3000))
    y = ((x[0] > 0.6) & (x[1] > 0.5)) ^ (rng.random(3000) < 0.1)
    examples = examples_of({f"x{i}": column for i, column in enumerate(x)}, y)
    sizes = {
        k: [len(learn("ripper", examples, k=k, seed=seed).rules) for seed in range(7)]
        for k in (0, 2)
    }
    assert np.median(sizes[2]) == 2 < np.median(sizes[0])
