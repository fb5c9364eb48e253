import json
import re
import tomllib
from importlib.metadata import EntryPoint
from importlib.resources import files
from pathlib import Path

import pytest
from pygments.token import Keyword, String

from symrules.language.highlight import spans
from symrules.language.parser import _lark, parse_file
from symrules.language.words import KEYWORDS, SOFT_KEYWORDS

TEXT = """\
target y: no, yes
column x: number
use "k.rules"
relation pays(who, n: number)
define d as x is not missing or x in {1} and b = true and c = false
score s = 0, odds of yes against no double every 20, from -9 to 9
if count of pays(x, _) > sum n of pays(who: x) then y = no
if mean n of pays(who: x) > min n of pays(who: x) + max n of pays(who: x) then y = no
otherwise y = no
never yes if d
rising yes with x
falling no with x
"""
PLAIN = 'if score > count and `if` = "then" then to = with  # never'


def by_the_terminal(text):
    return {piece for piece, role in spans(text) if role in ("keyword", "value")}


def by_pygments(text):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    entry = EntryPoint("symrules", project["entry-points"]["pygments.lexers"]["symrules"], "")
    return {piece for token, piece in entry.load()().get_tokens(text) if token in (Keyword, String)}


def by_textmate(text):
    """TextMate's method: the pattern that matches first wins, and `begin` lasts until `end`."""
    grammar = json.loads(files("symrules._grammar").joinpath("rules.tmLanguage.json").read_text())
    words = set()
    for line in text.splitlines():
        rules, offset = grammar["patterns"], 0
        while found := [
            (match, rule)
            for rule in rules
            if (match := re.compile(rule.get("match") or rule["begin"]).search(line, offset))
        ]:
            match, rule = min(found, key=lambda pair: pair[0].start())
            scopes = {"0": rule} | rule.get("captures", {}) | rule.get("beginCaptures", {})
            for group, scope in scopes.items():
                if re.match(
                    r"keyword\.(?!operator)|constant\.language|string", scope.get("name", "")
                ):
                    words.update((match[int(group)] or "").split())
            if "begin" in rule:
                end = {"match": rule["end"], "captures": rule.get("endCaptures", {})}
                rules = [end, *(each for each in rule["patterns"] if "match" in each), *rules]
            if (offset := match.end()) == len(line):
                break
    return words


def test_the_keywords_are_those_of_the_grammar():
    assert parse_file(TEXT).statements
    reserved = {each.pattern.value for each in _lark().terminals if each.pattern.type == "str"}
    assert set(filter(str.isalpha, reserved)) == KEYWORDS


@pytest.mark.parametrize("coloured", [by_the_terminal, by_pygments, by_textmate])
def test_every_keyword_is_coloured_but_only_where_it_is_one(coloured):
    assert coloured(TEXT) == KEYWORDS | SOFT_KEYWORDS | {'"k.rules"'}
    assert coloured(PLAIN) == {"if", "and", "then", '"then"'}
