"""1R's table of every attribute's rules and errors, on the weather data of Witten and Frank."""

import polars as pl
from protocol import parse_arguments, show

from symrules import OneRClassifier, print_expression

WEATHER = b"""\
outlook,temperature,humidity,windy,play
sunny,85,85,false,no
sunny,80,90,true,no
overcast,83,86,false,yes
rainy,70,96,false,yes
rainy,68,80,false,yes
rainy,65,70,true,no
overcast,64,65,true,yes
sunny,72,95,false,no
sunny,69,70,false,yes
rainy,75,80,false,yes
sunny,75,70,true,yes
overcast,72,90,true,yes
overcast,81,75,false,yes
rainy,71,91,true,no
"""

parse_arguments(__doc__, tables=False)
days = pl.read_csv(WEATHER)
fitted = OneRClassifier(min_bucket=3).fit(days.drop("play"), days["play"])
lines = [
    {
        "if": print_expression(branch.condition),
        "then": branch.outcome,
        "errors": f"{branch.errors:g}/{branch.total:g}",
        "attribute's errors": f"{attribute.errors:g}/{attribute.total:g}",
    }
    for attribute in fitted.attributes_
    for branch in attribute.branches
]
show(pl.DataFrame(lines))
print(fitted.model_)
