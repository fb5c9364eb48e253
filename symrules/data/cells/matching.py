"""Finding a model's columns and categories in data that spells them a little differently."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from symrules.data.cells.raw import Scalar
from symrules.data.cells.spelling import POINT, folded, readings
from symrules.errors import DataError, listed, quoted, suggestion
from symrules.schema import Kind, category_key, plain_text

_IGNORED_ENDING = re.compile(r"\A(-?[0-9]+)\.0+\Z|(?<=\w)\.\Z")


def positions(
    wanted: Sequence[str], names: Sequence[str], where: str, taken: Iterable[str] = ()
) -> list[int]:
    """Where each wanted column stands among `names`.

    A name that is `taken` belongs to another column of the model, so it matches only itself.
    """
    exact = _unique((name, index) for index, name in enumerate(names))
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    if repeated := [name for name in wanted if name not in exact and name in names]:
        raise DataError(f"{where} has more than one column {quoted(repeated[0])}; rename one")
    known = {*wanted, *taken}
    spare = {index: name for index, name in enumerate(names) if name not in known}
    loose = _unique((folded(name), index) for index, name in spare.items())
    rivals = Counter(folded(name) for name in known.difference(names))
    for name in wanted:
        if name not in exact and rivals[folded(name)] == 1 and folded(name) in loose:
            exact[name] = loose[folded(name)]
    if absent := [name for name in wanted if name not in exact]:
        others = f" (nor {listed(absent[1:])})" if absent[1:] else ""
        hint = suggestion(absent[0], spare.values())
        raise DataError(f"{where} has no column {quoted(absent[0])}{others}{hint}")
    return [exact[name] for name in wanted]


def _unique(pairs: Iterable[tuple[Hashable, int]]) -> dict[Any, int]:
    """The pairs whose key occurs once."""
    pairs = list(pairs)
    counts = Counter(key for key, _ in pairs)
    return {key: index for key, index in pairs if counts[key] == 1}


def loose_key(text: str) -> str:
    """A key for class labels, sheet names and hints, under which "yes." is also "Yes"."""
    return _IGNORED_ENDING.sub(r"\1", folded(text))


class Categories:
    """The categories of a column. A value matches the category with the same key.

    Categories that share a key are twins, and each matches only its exact spelling.
    """

    def __init__(self, names: Sequence[str], key: Callable[[str], str] = category_key) -> None:
        self.names, self.key = names, key
        self.exact = {name: code for code, name in enumerate(names)}

    def find(self, value: Scalar) -> int | None:
        text = plain_text(value)
        if text in self.exact:
            return self.exact[text]
        if type(value) in (int, float):
            # Whatever made this a number has lost the spelling of a code such as 02.
            return self.by_number.get(value)
        return self.by_key.get(self.key(text))

    @cached_property
    def by_key(self) -> dict[str, int]:
        """The code for each key, except those of twins."""
        return _unique((self.key(name), code) for code, name in enumerate(self.names))

    @cached_property
    def by_number(self) -> dict[Scalar, int]:
        """The code for each number that exactly one category spells."""
        numbers = (readings(name, Kind.NUMBER).get(POINT) for name in self.names)
        return _unique((number, code) for code, number in enumerate(numbers) if number is not None)


@lru_cache(maxsize=256)
def categories_of(names: tuple[str, ...]) -> Categories:
    return Categories(names)
