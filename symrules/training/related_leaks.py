"""Finding the target in the related data by its values, whatever it is called there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symrules.data.labels import Labels
from symrules.data.table import Cells
from symrules.errors import DataError, notice, quoted
from symrules.relations.gain import Labelled
from symrules.relations.keys import GAP, Flags, Keys, Rows, Texts, numbers
from symrules.relations.links import Links, Place
from symrules.relations.relation import Relation
from symrules.schema import Column, Kind
from symrules.training.targets import is_leak

_MOST_CASES = 5000  # More would only confirm what these show.
# The deviance of the labels that must match: ten cases of two even classes just reach it.
# Lower would refuse data that matches by chance, and higher would miss a leak in a short table.
_LEAST_DEVIANCE = 13


class _Match(NamedTuple):
    """One row of a relation that each case joins to by some columns, or -1.

    It is -1 too where the row `is_future`, though that is no gap in the data.
    """

    relation: Relation
    columns: tuple[int, ...]
    rows: Rows
    is_future: Flags

    def keys(self, column: int) -> Keys:
        return np.where(self.rows < 0, GAP, self.relation.keys[column][self.rows])

    @property
    def others(self) -> list[Place]:
        columns = range(len(self.relation.columns))
        return [Place(self.relation, at) for at in columns if at not in self.columns]


def check_related_leaks(links: Links, texts: Texts, labels: Labels, is_numeric: bool) -> None:
    """Refuse related data that repeats the labels, and name a column that all but does."""
    cases = np.arange(0, links.cases.n_rows, links.cases.n_rows // _MOST_CASES | 1)
    labels, texts = labels.take(cases), Texts(texts)
    classes = [each if type(each) in (int, float) else str(each) for each in labels.classes]
    answers = np.array([texts.key(each) for each in classes])[labels.indices]
    suspects = []
    for match in _matches(links, cases):
        name, is_joined = quoted(match.relation.name), match.rows >= 0
        past = np.flatnonzero(~match.is_future)
        if not match.others and _beats_chance(labels.indices):
            inside, outside = (set(labels.indices[side]) for side in (is_joined, ~is_joined))
            if len(inside) == 1 and inside.isdisjoint(outside):
                label = quoted(str(labels.classes[inside.pop()]))
                raise DataError(
                    f"the relation {name} holds the target: it lists just the cases whose class "
                    f"is {label}, so rules could read the answer; remove it from the related data"
                )
        for place in match.others:
            keys = match.keys(place.column)
            is_known = keys != GAP
            if (keys == answers)[is_known].all() and _beats_chance(labels.indices[is_known]):
                raise DataError(
                    f"the relation {name} holds the target in its column {quoted(place.name)}, "
                    "so rules could read the answer; remove that column, or the whole relation"
                )
            if is_leak(_as_cells(place, keys[past]), labels.take(past), is_numeric):
                suspects.append(str(place))
    for suspect in dict.fromkeys(suspects):
        notice(
            f"the related column {quoted(suspect)} all but equals the target, so it may be a leak; "
            "if it is known only once the outcome is, remove it"
        )


def _beats_chance(classes: NDArray[np.int32]) -> bool:
    everything = Labelled(np.arange(len(classes)), classes, np.ones(len(classes)))
    return everything.impurity >= _LEAST_DEVIANCE


def _as_cells(place: Place, keys: Keys) -> Cells:
    if place.kind.is_ordered:
        return Cells(Column(place.name, Kind.NUMBER), numbers(keys))
    # A text column holds codes, and -1 for a gap.
    codes = np.unique(keys, return_inverse=True)[1]
    return Cells(Column(place.name, Kind.TEXT), np.where(keys == GAP, -1, codes))


def _matches(links: Links, cases: Rows) -> Iterator[_Match]:
    """The joins from the cases, and those that lead on from a case's one row in a relation."""
    own = {Place(links.cases, at): keys[cases] for at, keys in enumerate(links.cases.keys)}
    as_of = next((numbers(keys) for place, keys in own.items() if place.name == links.as_of), 0)

    def matches_from(known: dict[Place, Keys], is_hidden: Flags) -> Iterator[_Match]:
        for relation in links.relations:
            for join in _joins(links, relation, list(known)):
                columns = tuple(sorted(join))
                index = relation.index(columns)
                starts, sizes = index.look_up([known[join[at]] for at in columns], len(cases))
                # A history has its outcome in its first row or its last, however it is sorted.
                for ends in [starts] if index.is_unique else [starts, starts + sizes - 1]:
                    rows = np.full(len(cases), -1)
                    rows[sizes > 0] = index.rows[ends[sizes > 0]]
                    # No rule sees the future, so it may hold the outcome.
                    is_future = is_hidden.copy()
                    for at in links.times.get(relation, ()):
                        is_future |= (rows >= 0) & (numbers(relation.keys[at][rows]) >= as_of)
                    yield _Match(relation, columns, np.where(is_future, -1, rows), is_future)

    for match in matches_from(own, np.zeros(len(cases), np.bool_)):
        yield match
        if match.relation.index(match.columns).is_unique:
            known = {place: match.keys(place.column) for place in match.others}
            further = matches_from(known, match.is_future)
            # A list of what lies further on, such as closed cars, is a concept and no leak.
            yield from (each for each in further if each.others)


def _joins(links: Links, relation: Relation, known: list[Place]) -> list[dict[int, Place]]:
    """By column, what it equals: each entity alone, and then all that link, by name or in order."""
    pairs = [
        (place, other)
        for place, domain in links.domains.items()
        for other in known
        if place.relation is relation and links.domains.get(other) == domain and place != other
    ]
    whole: dict[int, Place] = {}
    for place, other in sorted(pairs, key=lambda pair: pair[0].name != pair[1].name):
        if place.column not in whole and other not in whole.values():
            whole[place.column] = other
    alone = [{place.column: other} for place, other in pairs if place in links.entities]
    return [*alone, whole] if whole and whole not in alone else alone
