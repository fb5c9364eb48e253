"""Orange's .tab files, in which a row of types and a row of roles follow the names."""

import re
from collections.abc import Sequence
from pathlib import Path

from symrules.data.files.header import Row
from symrules.data.files.layout import Layout
from symrules.data.files.options import Options
from symrules.schema import Kind

# A discrete column may list its values in place of a type.
_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time|\S+(?: \S+)+")
_TEXT_TYPE = re.compile(r"(?:[ds]|discrete|string|text|.* .*)\Z")
_ROLE = re.compile(r"[cmiw]|class|meta|ignore|weight|\S+=.*")
_SPACES = re.compile(r"(?<!\\) +")
_SURE_SIGNS = {"class", "continuous", "discrete"}


def has_declarations(rows: Sequence[Row], path: Path, options: Options) -> bool:
    """Whether the second and third of these rows are Orange's declarations."""
    if len(rows) < 3 or not options.header or options.header_row not in (None, 1):
        return False
    types = rows[1].filled.values()
    words = [word for role in rows[2].filled.values() for word in _SPACES.split(role)]
    is_sure = _SURE_SIGNS.intersection([*types, *words])
    if not (is_sure or (path.suffix.lower() == ".tab" and any(" " not in text for text in types))):
        return False
    return all(map(_TYPE.fullmatch, types)) and all(map(_ROLE.fullmatch, words))


def declare(layout: Layout, types: Row, roles: Row) -> None:
    """Set the file's target, the columns not to learn from, and those that are text."""
    type_at, role_at = types.filled, roles.filled
    flags = [{w for w in _SPACES.split(role_at.get(at, "")) if w} for at in layout.positions]
    layout.target = next((i for i, words in enumerate(flags) if words & {"c", "class"}), -1)
    layout.left_out = [i for i, words in enumerate(flags) if any("=" not in w for w in words)]
    texts = (i for i, at in enumerate(layout.positions) if _TEXT_TYPE.match(type_at.get(at, "")))
    layout.kinds = {index: Kind.TEXT for index in texts if index != layout.target}
