"""How the text of a cell is written for Prolog, whatever the other rows hold.

Prolog compares atoms exactly. So all spellings of a category become one atom, in cells and in
rules alike: the one that the knowledge files use, if they name it, or else the model's own.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial

from symrules.data.cells.matching import Categories, categories_of
from symrules.engines.prolog import terms
from symrules.program import Program
from symrules.schema import category_key, plain_text

Spell = Callable[[str], str]

_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,99})(?P<fraction>(\.[0-9]+)?([eE][+-]?[0-9]+)?)")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+)?")
_TOKEN = re.compile(
    r"""%[^\n]* | /\*.*?\*/ | 0'(?:\\.|''|.) | "(?:[^"\\]|\\.)*"
    | (?: '(?P<quoted>(?:[^'\\]|\\x\w+\\|\\.|'')*)' | (?P<word>\w+) ) (?P<call>\()?""",
    re.VERBOSE | re.DOTALL,
)


def spelling(program: Program, name: str) -> Spell:
    """A function that writes a column's cells as Prolog terms.

    A category is an atom, and a class is its label. In a column without a type, each cell is a
    number, a date or an atom, as its own text suggests.
    """
    if name == program.target.name and name not in program.columns:
        labels = {plain_text(label): terms.label(label) for label in program.target.classes}
        return partial(_typed_alone, labels.get)
    is_typed = name in program.columns or name in program.features
    if is_typed and not is_read_by_knowledge(program, name):
        return terms.atom
    named = knowledge_spellings(program)
    twins = twin_keys(categories_for(program, name))

    def as_named(text: str) -> str | None:
        key = category_key(text) if named else ""
        return terms.atom(named[key]) if key in named and key not in twins else None

    if is_typed:
        return lambda text: as_named(text) or terms.atom(text)
    return partial(_typed_alone, as_named)


def _typed_alone(known: Callable[[str], str | None], text: str) -> str:
    if term := known(text):
        return term
    if numeral := _NUMERAL.fullmatch(text):
        return terms.number(float(text)) if numeral["fraction"] else text
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return terms.value(datetime.fromisoformat(text))
    return terms.atom(text)


def categories_for(program: Program, name: str) -> Categories:
    """What a column's cells, or a feature's values, are matched with."""
    if name not in program.features:
        return categories_of(program.column(name).categories)
    return categories_of(tuple(program.categories_tested.get(name, ())))


def twin_keys(categories: Categories) -> set[str]:
    """The keys that several categories share, such as that of "own" and "Own"."""
    if len(categories.by_key) == len(categories.names):
        return set()
    return {*map(category_key, categories.names)} - categories.by_key.keys()


def is_read_by_knowledge(program: Program, name: str) -> bool:
    return any(source.reads_any or name in source.reads for source in program.knowledge)


def knowledge_spellings(program: Program) -> dict[str, str]:
    """The atoms in a program's Prolog files by `category_key`, without those that share one."""
    return _spellings(tuple(source.text for source in program.knowledge))


@lru_cache(maxsize=8)
def _spellings(texts: tuple[str, ...]) -> dict[str, str]:
    tokens = (token for text in texts for token in _TOKEN.finditer(text))
    atoms = [atom for atom in dict.fromkeys(map(_atom, tokens)) if atom is not None]
    return {key: atoms[code] for key, code in Categories(atoms).by_key.items()}


def _atom(token: re.Match[str]) -> str | None:
    """The atom that a token spells, unless it names a predicate or has an unusual escape."""
    word, quoted = token["word"], token["quoted"]
    if token["call"]:
        return None
    if word:
        return word if word[0].isalpha() and not word[0].isupper() else None
    if quoted is None or "\\" in (text := quoted.replace("''", "'").replace("\\'", "'")):
        return None
    return text
