"""Random damage to valid rule and knowledge files, for fuzzing."""

import re

RULES = """\
# Loan risk.
target risk: low, high
column age: integer
column debt: number
column `net income`: number
column housing: own, rent, "rent, shared"

define senior as age >= 65
define burden as debt / -`net income`

minor: if age < 18 then risk = high  # set by the credit committee
if senior and housing not in {rent, "rent, shared"} then risk = high
if burden > 0.4 and not (housing = own or 30 <= age < 50) then risk = high
if `net income` is missing then risk = high
otherwise risk = low  [low: 3, high: 1.5]

never risk = low if age < 18
format 1
"""
KNOWLEDGE = """\
:- use_module(library(lists)).
:- dynamic flagged/1.
:- table above/2.
concept(overextended).
feature(exposure).
part_of(rent, tenancy).
above(X, Y) :- part_of(X, Y).
above(X, Z) :- above(X, Y), part_of(Y, Z).
word --> [a], word.
word --> [].
exposure(Case, Total) :- findall(V, value(Case, debt, V), Vs),
    foldl([A, B, C]>>(C is A + B), Vs, 0, Total).
overextended(Case) :- value(Case, housing, H), above(H, tenancy), \\+ flagged(H), phrase(word, [a]).
"""
_RULE_PIECES = (
    "if then and or not in is missing never define as use target column otherwise true number date "
    "text boolean age risk senior burden own 1 -1 1e999 01 2024-03-01 0001-01-01T00:00 r1 "
    '( ) { } [ ] , : = != < >= + - * / # ` " \\ "" `` \0 \u2028 é \x1b'
)
_PROLOG_PIECES = (
    ":- --> => ?- , ; -> *-> ! | . ( ) [ ] { } ' \" ` % /* 0' \\ X _ Case 1 1.0Inf 1r3 a:b : ^ / "
    "// is call value concept feature table dynamic true fail end_of_file f() _{a:1} [] \0 é"
)


def mangled_rules(rng):
    texts = RULES, re.sub("(?m)^(column|target).*\n", "", RULES)
    return _mangled(rng.choice(texts), [*_RULE_PIECES.split(" "), "\n"], rng)


def mangled_knowledge(rng):
    return _mangled(KNOWLEDGE, [*_PROLOG_PIECES.split(" "), ".\n"], rng)


def _mangled(text, pieces, rng):
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        new = rng.choice(
            [[], [rng.choice(pieces)], [f" {rng.choice(pieces)} "], [rng.choice(words)]]
        )
        words[at : at + rng.choice([0, 1, 1, 3])] = new
    return "".join(words)
