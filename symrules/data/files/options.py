"""The options that settle what a file leaves open."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from symrules.data.cells.spelling import COMMA, DATE_ORDERS, POINT, tidied
from symrules.errors import OptionError, quoted, suggestion
from symrules.schema import Kind, plain_text

_MARKS = {"point": POINT, "comma": COMMA, POINT: POINT, COMMA: COMMA}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `read_table`. Rows count from 1, as in a spreadsheet."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    header: bool = True
    header_row: int | None = None
    first_row: int | None = None
    last_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] | Mapping[str, Sequence[str]] = ()
    types: Mapping[str, Kind | tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        for name in given:
            _choice("option", name, [each.name for each in fields(cls)])
        values = {name: _checked(name, value) for name, value in given.items() if value is not None}
        if "header_row" in values and not values.get("header", True):
            raise OptionError("--header-row and --no-header contradict each other")
        return cls(**values)

    def gap_codes(self, names: Sequence[str]) -> list[tuple[str | None, str]]:
        """Each code with its column's name, or with None if it is for all of these columns."""
        if isinstance(self.missing, Mapping):
            return [(name, code) for name, codes in self.missing.items() for code in codes]
        pairs: list[tuple[str | None, str]] = []
        for text in self.missing:
            # A column's name may have an equals sign too.
            name = next((n for n in names if text.startswith(f"{n}=")), text.partition("=")[0])
            code = text[len(name) + 1 :].strip()
            pairs.append((None, text) if name in ("", text) else (name.strip(), code))
        return pairs


def _checked(name: str, value: Any) -> Any:
    match name:
        case "encoding":
            try:
                io.TextIOWrapper(io.BytesIO(), value)
            except (LookupError, TypeError, ValueError):
                raise OptionError(f"no encoding {quoted(str(value))}; try cp1252") from None
        case "separator":
            value = _SEPARATORS.get(str(value), str(value))
            if len(value) != 1 or not value.isascii() or value in '"\r\n\0':
                raise OptionError(f'the separator must be one character, or "tab", not {value!r}')
        case "header_row" | "first_row" | "last_row":
            if not isinstance(value, int) or value < 1:
                raise OptionError(f"{name} must be a row number, from 1, not {value!r}")
        case "decimal":
            return _MARKS[_choice("decimal mark", value, list(_MARKS))]
        case "date_order":
            return _choice("date order", value, DATE_ORDERS)
        case "missing":
            if isinstance(value, Mapping):
                return {str(column): _spellings(codes) for column, codes in value.items()}
            return _spellings(value)
        case "types":
            if not isinstance(value, Mapping):
                raise OptionError('types must be a mapping, such as {"zip": "text"}')
            return {str(key): _type(kind) for key, kind in value.items()}
    return value


def _type(given: Any) -> Kind | tuple[str, ...]:
    """A kind, or categories from least to greatest. With "ordered", the file gives the order."""
    if isinstance(given, str) and ("," in given or "<" in given):
        given = given.split("," if "," in given else "<")
    if isinstance(given, list | tuple):
        return _spellings(given)
    name = _choice("type", given, [*Kind, "ordered"])
    return () if name == "ordered" else Kind(name)


def _spellings(value: Any) -> tuple[str, ...]:
    spellings = value if isinstance(value, list | tuple | set | frozenset) else [value]
    texts = [tidied(plain_text(spelling)) for spelling in spellings]
    return tuple(filter(None, sorted(texts) if isinstance(value, set | frozenset) else texts))


def _choice(what: str, value: object, choices: Sequence[str]) -> str:
    if value not in choices:
        raise OptionError(f"no {what} {quoted(str(value))}{suggestion(str(value), choices)}")
    return str(value)
