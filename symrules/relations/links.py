"""Which columns hold the same things, as their names and shared values show."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from symrules.data.cells.inference import kind_of
from symrules.data.table import Table
from symrules.errors import DataError, OptionError, listed, notice, quoted, suggestion, visible
from symrules.relations.keys import GAP, Keys, Texts, find, numbers
from symrules.relations.relation import Related, Relation
from symrules.schema import Kind, plain_text

# Lower shares find links in patchier data, and more links that are mere coincidence.
SHARED = 0.5  # of the smaller column's values, for two columns to match
CONTAINED = 0.9  # of its values, for a column of integers to refer to a key of another name
SAME_RANGE = 0.7  # of their joint range, which such integers must both span
MOST_WORDS = 50  # A shared set of more values than this names entities, and is no vocabulary.
MOST_STEPS = 12  # Shared integers with no more values than this may be a scale, not names.
STRAY_GAPS = 0.05  # A date with more gaps than this share is of an event that may never come.
_COMPARED = 1000  # values of a column, from which its share in another is estimated
_DATES_SAMPLED = 20  # values of a column; if all of them are dates, so is the column
_OTHER_DATES = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])|date\(\d{4},.*\)")

_KEY_WORDS = {"id", "key", "no", "nr", "number", "code", "ref", "uuid"}
# The last words of names that point to another row of their own table, as in "referred_by".
_ROLE_WORDS = {"parent", "mother", "father", "manager", "boss", "supervisor", "by"}


@dataclass(frozen=True)
class Place:
    """A column of a relation, or of the cases, which are a relation without a name."""

    relation: Relation
    column: int

    def __str__(self) -> str:
        return f"{self.relation.name}.{self.name}" if self.relation.name else self.name

    @property
    def name(self) -> str:
        return self.relation.columns[self.column]

    @property
    def kind(self) -> Kind:
        return self.relation.kinds[self.column]

    @property
    def values(self) -> Keys:
        return self.relation.values(self.column)

    @cached_property
    def is_unique(self) -> bool:
        return len(self.values) == np.count_nonzero(self.relation.keys[self.column] != GAP)

    @cached_property
    def is_text(self) -> bool:
        return bool(len(self.values) and self.values[-1] > GAP)

    @cached_property
    def is_named_as_key(self) -> bool:
        return not _KEY_WORDS.isdisjoint(_words(self.name)[-1:])

    @cached_property
    def is_named_as_role(self) -> bool:
        words = _words(self.name)[: -1 if self.is_named_as_key else None]
        return not _ROLE_WORDS.isdisjoint(words[-1:])

    def is_named_after(self, key: Place) -> bool:
        """As first_order_id is after order_id."""
        return bool(key.subject) and self.subject.endswith(key.subject)

    @property
    def is_first(self) -> bool:
        """A relation's first column is usually what its rows are about."""
        return self.column == 0 and bool(self.relation.name)

    @cached_property
    def subject(self) -> str:
        """What the name refers to: account for account_id, AccountID and accounts.id alike."""
        words = _words(self.name)[: -1 if self.is_named_as_key else None]
        return re.sub("(ie|e|y)?s?$", "", "".join(words or _words(self.relation.name)), count=1)


@dataclass(frozen=True)
class Links:
    """How the cases and the relations that they lead to are joined.

    `domains` numbers each column that can be joined on; equal numbers hold the same things.
    `entities` are never compared with a constant. `times` are the columns of each relation
    that must be before `as_of`.
    """

    cases: Relation
    relations: tuple[Relation, ...]
    domains: dict[Place, int]
    entities: frozenset[Place]
    as_of: str | None
    times: dict[Relation, tuple[int, ...]]

    @property
    def case_entities(self) -> tuple[str, ...]:
        """The columns of the cases that a learner must not test by themselves."""
        return tuple(place.name for place in _places(self.cases) if place in self.entities)

    def __str__(self) -> str:
        """A line for each set of columns that are joined, and one for each limit in time."""
        groups = defaultdict(list)
        for place, domain in self.domains.items():
            if not place.relation.is_derived:
                groups[domain].append(str(place))
        lines = [" = ".join(group) for group in groups.values() if len(group) > 1]
        for relation, columns in self.times.items():
            lines += [f"{Place(relation, at)} < {self.as_of}" for at in columns]
        return "\n".join(map(visible, lines))


def find_links(
    cases: Table,
    related: Related,
    target: str | None = None,
    links: Mapping[str, str] | None = None,
    as_of: str | None = None,
) -> Links:
    """Link the cases, which must not hold the target, to the related data.

    `links` maps "relation.column" to a column of the cases, or to another "relation.column".
    """
    own = Relation.of("", cases, texts := Texts(related.texts))
    places = [place for relation in (own, *related.relations) for place in _places(relation)]
    given = _given(links or {}, places)
    overridden = {place for place, _ in given}
    pairs = given + _found([place for place in places if place not in overridden], given)
    groups = _groups(places, pairs)
    groups = [group for group in groups if _can_join(group, overridden)]
    relations = _reached(own, related, groups)
    _check_target(relations, target)
    places = [place for place in places if place.relation in (own, *relations)]
    groups = [group for group in groups if group[0] in places]
    entities = {place for place in places if place.is_named_as_key and not _is_code(place)}
    entities.update(*(group for group in groups if overridden & {*group} or _names_entities(group)))
    domains = {place: number for number, group in enumerate(groups) for place in group}
    if as_of != "none":
        _check_dates_are_typed(own, relations, texts)
    times = _times(own, relations, as_of)
    for place in set(_ways_round_dates(domains, times)) - overridden:
        del domains[place]
    return Links(own, relations, domains, frozenset(entities), as_of if times else None, times)


def _places(relation: Relation) -> list[Place]:
    return [Place(relation, at) for at in range(len(relation.columns))]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _share(part: Place, whole: Place) -> float:
    values = part.values[:: 1 + len(part.values) // _COMPARED]
    return np.count_nonzero(find(whole.values, values) >= 0) / max(len(values), 1)


def _overlap(one: Place, other: Place) -> float:
    return _share(*sorted((one, other), key=lambda place: len(place.values)))


def _given(links: Mapping[str, str], places: list[Place]) -> list[tuple[Place, Place]]:
    by_name = {str(place): place for place in places}
    for name in (*links, *links.values()):
        if name not in by_name:
            hint = suggestion(str(name), by_name)
            raise OptionError(f"a link names {quoted(str(name))}, which is no column{hint}")
    pairs = [(by_name[one], by_name[other]) for one, other in links.items()]
    for one, other in pairs:
        if not _overlap(one, other):
            raise DataError(_mismatch(one, other))
    return pairs


def _mismatch(one: Place, other: Place) -> str:
    cause = "share no value"
    if one.is_text != other.is_text:
        one, other = (one, other) if one.is_text else (other, one)
        cause = "are keys of different types: the first holds text, and the second numbers"
    return f"{quoted(str(one))} and {quoted(str(other))} {cause}; write the keys alike in both"


def _found(places: list[Place], given: list[tuple[Place, Place]]) -> list[tuple[Place, Place]]:
    """Text links by its values. Integers meet by chance, so they link by name if they can."""
    places = [p for p in places if p.kind in (Kind.TEXT, Kind.INTEGER) and len(p.values)]
    texts = [place for place in places if place.is_text]
    pairs = [pair for pair in combinations(texts, 2) if _overlap(*pair) >= SHARED]
    pairs += _by_name(places)
    named = {place for pair in given + pairs for place in pair}
    integers = [place for place in places if not place.is_text]
    pairs += [
        (one, other)
        for one, other in combinations(integers, 2)
        if (one not in named and _refers(one, other, named))
        or (other not in named and _refers(other, one, named))
    ]
    linked = {place for pair in given + pairs for place in pair}
    keyed = {place for pair in given + pairs if any(p.is_unique for p in pair) for place in pair}
    for place in integers:
        # Two columns of managers link to each other, and still lack the key that they refer to.
        is_loose = place not in (keyed if place.is_named_as_role else linked)
        if is_loose and (key := _nearest_key(place, integers, linked)):
            pairs.append((place, key))
    return pairs


def _by_name(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    namesakes = defaultdict(list)
    for one, other in combinations([p for p in places if not p.relation.is_facts], 2):
        # The cases have no name to say what their bare "id" refers to.
        is_alike = one.subject == other.subject or (not one.subject and one.name == other.name)
        if one.relation is other.relation or not is_alike:
            continue
        is_own_id = not one.subject and any(
            place.relation is other.relation and place != other and place.is_named_as_key
            for place in places
            if _overlap(one, place) >= CONTAINED
            # If the cases have a manager_id too, they are rows of the same kind as these.
            and not (place.is_named_as_role and place.name in one.relation.columns)
        )
        if not is_own_id:
            namesakes[one.relation, other.relation].append((one, other))
    for relations, pairs in namesakes.items():
        pairs = [pair for pair in pairs if _overlap(*pair)]
        keys = [pair for pair in pairs if any(_is_key(place) for place in pair)]
        yield from keys
        if len(pairs) > 1 and not any(place.is_unique for pair in keys for place in pair):
            yield from (pair for pair in _joint_key(relations, pairs) if _overlap(*pair) >= SHARED)


def _joint_key(
    relations: tuple[Relation, Relation], pairs: list[tuple[Place, Place]]
) -> list[tuple[Place, Place]]:
    """The first few namesakes that tell either side's rows apart. The rest only describe them."""
    columns = [tuple(place.column for place in side) for side in zip(*pairs, strict=True)]
    for width in range(2, len(pairs) + 1):
        if any(r.index(at[:width]).is_unique for r, at in zip(relations, columns, strict=True)):
            return pairs[:width]
    return []


def _is_key(place: Place) -> bool:
    is_dense = place.is_text or len(place.values) > SHARED * np.ptp(numbers(place.values))
    return place.is_named_as_key or place.is_first or (place.is_unique and bool(is_dense))


def _refers(place: Place, key: Place, named: set[Place]) -> bool:
    """Whether integers that no name links are drawn from the same set as a key."""
    is_row_number = place.is_first and place.is_unique and not place.relation.is_facts
    # A key that its table's links do without, such as that of a payment, only numbers the rows.
    is_spare = key not in named and any(each.relation is key.relation for each in named)
    if is_row_number or not _is_key(key) or (key.is_named_as_key and is_spare):
        return False
    ends = [numbers(each.values) for each in (place, key)]
    lows, highs = [each.min() for each in ends], [each.max() for each in ends]
    is_same_range = min(highs) - max(lows) >= SAME_RANGE * (max(highs) - min(lows))
    return bool(is_same_range) and _overlap(place, key) >= (CONTAINED if key in named else SHARED)


def _nearest_key(place: Place, integers: list[Place], linked: set[Place]) -> Place | None:
    """The likeliest partner for a key that has none: in its own table, or else anywhere."""
    is_joined = any(each.relation is place.relation for each in linked)
    if is_joined and (place.is_named_as_key or place.is_named_as_role) and not place.is_unique:
        keys = [key for key in integers if key.relation is place.relation and key.is_unique]
        # Small integers always lie among a table's own ids, so product_id is no order_id.
        keys = [key for key in keys if place.is_named_as_role or place.is_named_after(key)]
        keys = [key for key in keys if key in linked and _share(place, key) >= CONTAINED]
    elif not is_joined and place.relation.name and (place.is_first or place.is_named_as_key):
        keys = [key for key in integers if key.relation is not place.relation]
        keys = [k for k in keys if (k in linked or _is_key(k)) and _overlap(place, k) >= CONTAINED]
        keys = [key for key in keys if place.relation.is_facts or _share(key, place) >= SHARED]
    else:
        return None
    return max(keys, key=lambda key: (_share(place, key), _share(key, place)), default=None)


def _groups(places: list[Place], pairs: list[tuple[Place, Place]]) -> list[list[Place]]:
    group_of = {place: {place} for place in places}
    for one, other in pairs:
        if group_of[one] is not group_of[other]:
            merged = group_of[one] | group_of[other]
            group_of.update(dict.fromkeys(merged, merged))
    groups = defaultdict(list)
    for place, group in group_of.items():
        groups[id(group)].append(place)
    return [group for group in groups.values() if len(group) > 1]


def _can_join(group: list[Place], given: set[Place]) -> bool:
    """Columns that merely share a few words, such as yes and no, lead nowhere."""
    return any(_is_key(p) or p in given or len(p.values) > 2 for p in group)


def _is_code(place: Place) -> bool:
    """A column such as status_code is a vocabulary, unless it links to something."""
    return _words(place.name)[-1] == "code" and not place.is_unique


def _names_entities(group: list[Place]) -> bool:
    """Whether the values are things that rows are about, rather than words that describe them."""
    n_values = max(len(place.values) for place in group)
    in_cases = [place for place in group if not place.relation.name]
    if n_values > MOST_WORDS or any(place.is_named_as_key for place in group):
        return True
    if n_values <= MOST_STEPS and not any(place.is_text for place in group):
        return any(place.is_unique for place in in_cases)
    if in_cases:
        return any(place.is_first or place.is_unique for place in group)
    # A relation that only orders or nests the values does not make entities of them.
    return any(
        place.is_first and any(other not in group for other in _places(place.relation))
        for place in group
    )


def _reached(own: Relation, related: Related, groups: list[list[Place]]) -> tuple[Relation, ...]:
    """The relations that links lead to from the cases. The user hears of the others."""
    reached, joined = {own}, [{p.relation for p in g} for g in groups]
    while more := [each for each in joined if each & reached and each - reached]:
        reached.update(*more)
    apart = [r for r in related.relations if r not in reached and r.n_rows and not r.is_derived]
    keys = [place for relation in related.relations for place in _places(relation)]
    for place in (
        place for relation in apart if not relation.is_facts for place in _places(relation)
    ):
        for key in (*_places(own), *(key for key in keys if key.relation in reached)):
            is_named = place.is_named_as_key or key.is_named_as_key or place.is_first
            if is_named and place.subject == key.subject and not _overlap(place, key):
                raise DataError(_mismatch(place, key))
    advice = "name a link, as in --link payments.account=account_id"
    if len(reached) == 1:
        names = listed(relation.name for relation in related.relations)
        raise DataError(f"no column of the cases shares its values with {names}; {advice}")
    if apart:
        names = listed(relation.name for relation in apart)
        notice(f"nothing links to {names}, so no rule can use that data; {advice}")
    return tuple(relation for relation in related.relations if relation in reached)


def _check_target(relations: tuple[Relation, ...], target: str | None) -> None:
    for relation in relations if target else ():
        names = (relation.name, *(() if relation.is_facts else relation.columns))
        if _words(target or "") in map(_words, names):
            raise DataError(
                f"the relation {quoted(relation.name)} holds the target {quoted(target or '')}, "
                "so rules could read the answer; remove it, or rename it if it is something else"
            )


def _check_dates_are_typed(own: Relation, relations: tuple[Relation, ...], texts: Texts) -> None:
    """No limit in time would cover the text 31/12/2024, or the number 20241231."""

    def is_dated(relation: Relation) -> bool:
        return Kind.DATE in relation.kinds

    def spells_dates(place: Place) -> bool:
        keys = place.values[:: len(place.values) // _DATES_SAMPLED + 1].tolist()
        sample = [plain_text(texts.value(key)) for key in keys if place.kind is not Kind.DATE]
        return bool(sample) and all(
            kind_of(text) is Kind.DATE or _OTHER_DATES.fullmatch(text) for text in sample
        )

    # Beside a typed date, the text may be the one that says when a related row came to be.
    doubted = relations if is_dated(own) else (own, *relations)
    spelt = [place for relation in doubted for place in _places(relation) if spells_dates(place)]
    timed = {*filter(is_dated, (own, *relations)), *(place.relation for place in spelt)}
    if spelt and own in timed and len(timed) > 1:
        raise DataError(
            f"the column {quoted(str(spelt[0]))} holds dates without a date type, so rules could "
            "see the future; write them as 2024-03-01, or give --as-of none to use all rows"
        )


def _times(
    own: Relation, relations: tuple[Relation, ...], as_of: str | None
) -> dict[Relation, tuple[int, ...]]:
    dates = [place.name for place in _places(own) if place.kind is Kind.DATE]
    dated = [place for r in relations for place in _places(r) if place.kind is Kind.DATE]
    if as_of is None and dates and dated:
        raise OptionError(
            f"the cases and {quoted(dated[0].relation.name)} both have dates, so rules could see "
            f"the future; give --as-of with the date of each decision ({listed(dates)}), "
            "or --as-of none to use all rows"
        )
    if as_of is None or (as_of == "none" and as_of not in dates):
        return {}
    if as_of not in dates:
        advice = "; give it a date type, or write its cells as 2024-03-01"
        raise OptionError(
            f"as_of must be a date column of the cases, and {quoted(str(as_of))} is not"
            + (advice if as_of in own.columns else suggestion(str(as_of), dates))
        )
    if not dated:
        raise OptionError("as_of is given, but no related column holds dates; check their type")
    times = {}
    for relation in dict.fromkeys(place.relation for place in dated):
        columns = [place.column for place in dated if place.relation is relation]
        # A date with many gaps, such as that of a closing, is of a later event and not of the row.
        most_gaps = STRAY_GAPS * relation.n_rows
        filled = [at for at in columns if np.count_nonzero(relation.keys[at] == GAP) <= most_gaps]
        times[relation] = tuple(filled or columns[:1])
    return times


def _ways_round_dates(
    domains: Mapping[Place, int], times: Mapping[Relation, tuple[int, ...]]
) -> Iterator[Place]:
    """The columns of undated rows that only repeat a column of the dated rows they belong to.

    An order's lines may name its customer. A join on that would reach the lines of future orders.
    """
    dated = [place for place in domains if place.relation in times]
    undated = [place for place in domains if place.relation.name and place not in dated]
    pairs = [pair for pair in product(undated, dated) if domains[pair[0]] == domains[pair[1]]]
    for (pointer, key), (copy, original) in product(pairs, pairs):
        lines, orders = pointer.relation, key.relation
        is_beside = copy.relation is lines and original.relation is orders and copy != pointer
        if is_beside and key.is_unique and not original.is_unique:
            index = orders.index((key.column, original.column))
            both = [lines.keys[pointer.column], lines.keys[copy.column]]
            if np.mean(index.look_up(both, lines.n_rows)[1]) >= CONTAINED:
                yield copy
