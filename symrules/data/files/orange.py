"""Orange's .tab files, in which a row of types and a row of roles follow the names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symrules.data.files.header import Row
from symrules.schema import Kind

# A discrete column may list its values in place of a type.
_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time|\S+(?: \S+)+")
_TEXT_TYPE = re.compile(r"[ds]|discrete|string|text|.* .*")
_ROLE = re.compile(r"[cmiw]|class|meta|ignore|weight|\S+=.*")
_SURE_SIGNS = {"class", "continuous", "discrete"}


class Declarations(NamedTuple):
    """What a file says of its columns, by position."""

    target: int | None
    left_out: frozenset[int]
    kinds: dict[int, Kind]


def declarations(rows: Sequence[Row], is_named_tab: bool) -> Declarations | None:
    """What the first three rows declare, if they are Orange's."""
    if len(rows) < 3:
        return None
    types = rows[1].filled
    roles = {at: re.split(r"(?<!\\) +", text) for at, text in rows[2].filled.items()}
    words = [word for role in roles.values() for word in role]
    is_sure = _SURE_SIGNS.intersection([*types.values(), *words])
    if not (is_sure or (is_named_tab and any(" " not in text for text in types.values()))):
        return None
    if not (all(map(_TYPE.fullmatch, types.values())) and all(map(_ROLE.fullmatch, words))):
        return None
    target = next((at for at, role in roles.items() if {"c", "class"}.intersection(role)), None)
    flagged = frozenset(at for at, role in roles.items() if any("=" not in word for word in role))
    texts = (at for at, text in types.items() if _TEXT_TYPE.fullmatch(text) and at != target)
    return Declarations(target, flagged, dict.fromkeys(texts, Kind.TEXT))
