"""Random damage to valid rules, knowledge, facts, SQL and Weka's output, for fuzzing.

Each `try_` function makes one damaged input, and uses it in the working folder. It may raise a
`SymrulesError`; anything else is a fault.
"""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from symrules import SymrulesError, from_sql, from_weka, parse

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
CARD = """\
target risk: low, refer, high  [rows: 9, weight: 4.5]
column age: integer (missing 0, missing -1)  [missing: 2]
column debt: number (decimal comma)
column opened: date (day first)
column housing: own, rent, ...  [missing: 1, other: 3]
score points = -48, odds of high against low double every 20, from -100 to 900
score extra = 0
define senior as age >= 65
arrears: if debt >= 2 then points += 45  [low: 1, high: 4]
if not senior and housing in {rent} then points -= 12
if opened < 2024-03-01 or points > 3 then extra += 7
if points >= 0 then risk = high  [high: 4]
if points + extra >= -15 then risk = refer
otherwise risk = low  [low: 3, high: 1.5]
"""
PRICE = """\
target price: number
score price = 200.5, from 50 to 900
if housing = own then price += 12.5
price += 0.8 * (debt - 120) / 3
if age > 3 then price -= 0.25 * (age - 30)
if age is missing then price = 0
"""
DIRECTED = """\
score points = 5, odds of high double every 10
if debt > 1 then points += 3
if 30 <= age < 50 and debt > 7 then points += 2
if opened > 2024-01-01 then points -= 20
if points >= 6 then risk = high
otherwise risk = low
rising high with debt
falling high with opened
never risk = high if debt < 0
"""
JOINS = """\
relation parent(older, younger)
relation payments(account, day: date (day first), amount: number, kind: text)
score points = 0, odds of high double every 10
rising high with age
if 30 < age <= 60 and payments(account: id, amount: ?a) and ?a > 3 then points += 2
if age > 60 and payments(account: id, amount: ?a) and ?a > 3 then points += 3
define spent as sum amount of payments(account: id, opened - day <= 90)
if count of payments(account: id, kind = cash, day < opened) >= 2 then points += 3
if parent(id, ?z) and parent(?z, heir) and not parent(heir, _) then risk = high
if parent+(id, heir) or parent("ann", id) and spent > 50 then risk = refer
if payments(account: id, amount: ?a) and (?a > debt or ?a is missing) then risk = high
if max ?a of (parent(id, ?c) and payments(account: ?c, amount: ?a)) < 30 then risk = refer
if points > 0 then risk = high
otherwise risk = low
"""
FACTS = """\
% A family. /* With a comment. */
:- dynamic parent/2, adopted/1.
parent(ann, bob).  parent(bob, 'Cy O''Neil').
parent("Cy O'Neil", dee). /* A cycle: */ parent(dee, ann).
payments(ann, '2024-01-05', 40, cash).
payments(bob, '2024-02-05', -6.5e1, 'c\\x61\\sh').
payments(ann, '2024-02-06T10:30', 7, card).
owns(ann, [car(red, 4), bike, []]).
"""
CLAUSES = """\
parent(X, Y) :- mother(X, Y), \\+ adopted(Y).
mother(eve, Y) :- member(Y, [ann, 7]).
"""
PARTS = """\
relation owns(who, things)
relation `[member]`(list, item)
relation `=car`(term, colour: text, wheels: number)
if owns(id, ?l) and `[member]`(?l, ?i) and `=car`(?i, _, ?n) and ?n > 3 then risk = high
"""
SQL = """\
SELECT id, CASE
  WHEN age NOT BETWEEN 18 AND 75 OR "net income" IS NULL THEN 'high' -- a comment
  WHEN COALESCE(debt, 0) / NULLIF(age, 0) < -1.5e1 AND NOT insured THEN 'high'
  WHEN t.housing IN ('own', 'rent') AND (debt + 2 * age) <> 7 THEN
    CASE housing WHEN 'own' THEN 'low' ELSE 'refer' END
  WHEN opened >= DATE '2024-03-01' AND insured IS NOT TRUE THEN 'it''s'
  WHEN age IS DISTINCT FROM 3 AND CAST(debt AS DOUBLE) > 1 THEN 'refer'
  ELSE 'low'
END AS risk FROM loans AS t;
"""
JRIP = """\
JRIP rules:
===========

(housing = own) and (net income <= -0.99) => the class=<=50K (51.0/7.0)
(age >= 7) and (debt <= 1.0E-4) and (housing = rent) => the class=very bad (38.0/0.0)
 => the class=1 (281.0/17.0)

Number of Rules : 3
"""
PART = """\
housing != own AND
net income > 1.0E-4: very bad (29.98/0.33)

age <= 30 AND
housing = rent: good (23.97)

: bad (53.2/27.35)
"""
ROWS = {
    "id": ["ann", "bob", "dee", None],
    "heir": ["dee", "dee", "ann", "bob"],
    "age": [70, 17, None, 40],
    "debt": [1.5, None, -3.0, 1e308],
    "net income": [0, -1, 2, None],
    "housing": ["rent", "own", None, "tent"],
    "opened": ["2024-03-01", None, "2023-12-31", "2024-06-01"],
    "insured": [True, False, None, False],
}
RELATED = {
    "parent": {"older": ["ann", "bob", "cy", "dee"], "younger": ["bob", "cy", "dee", "bob"]},
    "payments": {
        "account": ["ann", "ann", "bob", None],
        "day": ["2024-01-05", "2024-02-05", None, "2024-02-05"],
        "amount": [40, 60, 25, None],
        "kind": ["cash", "cash", None, "card"],
    },
}
_NUMBERS = "0 1 2 7 0.5 1e-320 1e308 1e999 1000000000 9007199254740993 99999999999999999999"
_SCORE_PIECES = (
    "score odds of against double every from to += -= rising falling with points price relation "
    "count sum mean min max parent payments ?a ?z _ + id day amount kind first decimal rows ..."
)
_SQL_PIECES = (
    "CASE WHEN THEN ELSE END AND OR NOT IN IS NULL TRUE BETWEEN LIKE SELECT AS WITH FROM COALESCE "
    "NULLIF CAST INTERVAL DATE ( ) () [ ] , ; . :: || % = <> < - + * / ' '' \" \"\" ` /* -- ? $1 "
    "1e 0x1F '2024-13-01' 'nan' \0 \x1b é"
)
_WEKA_PIECES = 'and AND => = <= >= > != ( ) : / ? NaN Infinity - 1E (1.0) ` " \\ # \r \0 \x1b é'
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


def try_rules(rng):
    _use(parse(mangled_rules(rng)))


def try_knowledge(rng):
    Path("k.pl").write_text(mangled_knowledge(rng), encoding="utf-8")
    parse('use "k.pl" if overextended and exposure > 0 then y = a otherwise y = b').predict(ROWS)


def try_scores_and_relations(rng):
    text = rng.choice([CARD, PRICE, DIRECTED, JOINS, JOINS])
    model = parse(_damaged(text, f"{_RULE_PIECES} {_SCORE_PIECES}", rng))
    model = model.with_related(RELATED) if text is JOINS else model
    _use(model)
    uses = (model.check, model.to_prolog, model.to_sql)
    for use in (*uses, lambda: model.reasons(ROWS), lambda: model.monitor(ROWS)):
        with suppress(SymrulesError):
            use()
    str(model.explain({name: cells[0] for name, cells in ROWS.items()}))


def try_facts(rng):
    text = _damaged(rng.choice([FACTS, FACTS + CLAUSES]), _PROLOG_PIECES, rng)
    Path("facts.pl").write_text(text, encoding="utf-8")
    _use(parse(rng.choice([JOINS, PARTS + JOINS])).with_related("facts.pl"))


def try_imports(rng):
    read, text, pieces = rng.choice(
        [
            *[(from_sql, SQL, _SQL_PIECES)] * 2,
            (from_sql, _exported_sql(), _SQL_PIECES),
            (from_weka, JRIP, _WEKA_PIECES),
            (from_weka, PART, _WEKA_PIECES),
        ]
    )
    _use(read(_damaged(text, pieces, rng)))


@cache
def _exported_sql():
    return parse(RULES.partition("never")[0]).to_sql()


def _use(model):
    """The model's text must read back, and both engines must agree on some rows."""
    try:
        assert parse(str(model)) == model
    except SymrulesError as error:
        raise AssertionError("the model's own text is refused") from error
    prolog, numpy = model.decisions(ROWS), model.decisions(ROWS, "numpy")
    np.testing.assert_array_equal(prolog.rules, numpy.rules)
    np.testing.assert_array_equal(prolog.predictions, numpy.predictions)


def _damaged(text, pieces, rng):
    """Most damage stops at the syntax, so half the time a part gives way to one of its kind."""
    if rng.random() < 0.5:
        return _mangled(text, [*pieces.split(" "), "\n"], rng)
    for _ in range(rng.randint(1, 2)):
        kind = rng.choice([r"\b[0-9.]+\b", r"\??[a-z_]\w*", r"[-+*/<>=!]+", r".+\n"])
        parts = list(re.finditer(kind, text))
        old, new = rng.choice(parts), rng.choice(parts)[0]
        new = rng.choice(_NUMBERS.split()) if new[0].isdigit() else new
        text = text[: old.start()] + new + text[old.end() :]
    return text


def _mangled(text, pieces, rng):
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        new = rng.choice(
            [[], [rng.choice(pieces)], [f" {rng.choice(pieces)} "], [rng.choice(words)]]
        )
        words[at : at + rng.choice([0, 1, 1, 3])] = new
    return "".join(words)
