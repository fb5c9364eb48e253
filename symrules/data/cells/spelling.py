"""What a cell of text may mean: a gap, a number, a date or a truth value.

`1,234` and `03/04/2024` each have two meanings. So a cell has *readings*: its value under each
convention that can make sense of it.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache

from symrules.schema import Column, Kind, Reading, to_days

Readings = dict[str, float]

POINT, COMMA = DECIMAL_MARKS = (".", ",")
DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("dmy", "mdy")
TWO_DIGIT_YEARS = range(1950, 2050)

GAPS = frozenset(  # In any column, and only in this exact case.
    {"", "?", "N/A", "n/a", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "<null>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
)
# These mean a gap among numbers, but may be real categories among words. Any case counts.
POSSIBLE_GAPS = frozenset(
    {"na", "n.a.", "none", "nil", "missing", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
    | {gap.casefold() for gap in GAPS}
)
TRUTH = {"false": False, "true": True}

_PADDING = "\0\t\n\v\f\r \x85\xa0\u202f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))
_SINGLE_QUOTED = re.compile(r"'(?:''|\\'|[^']|(?<=\w)'(?=\w))*+'")
_SPACING = re.compile(r"(?<!\d) | (?!\d)")
_LONGEST_VALUE = 400  # characters; a float written out in full has 309 digits

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOKALIKES = _FULL_WIDTH | str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", "--   "
)

CURRENCY = re.compile("[$€£¥₹]")
_WHOLE = re.compile(r"[+-]?[0-9]+")
_PLAIN_DECIMAL = re.compile(r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")  # three digits may be thousands
_SIGNED = re.compile(r"\((?P<a>.+)\)|-(?P<b>.+)|(?P<c>.+)-|\+?(?P<positive>.+)")
_DIGITS = {
    mark: re.compile(
        rf"(?:(?P<whole>[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '\u2019][0-9]{{3}})+{lakhs})"
        rf"|(?=[{mark}][0-9]))(?:[{mark}](?P<fraction>[0-9]*))?(?:[eE](?P<power>[+-]?[0-9]+))?"
    )
    for mark, group, lakhs in [
        (POINT, COMMA, "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"),
        (COMMA, POINT, ""),
    ]
}

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9].*)?")
_CLOCK = (
    r"(?:(?:T|,? )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    (re.compile(pattern + _CLOCK, re.ASCII | re.IGNORECASE), either_order)
    for pattern, either_order in [
        (r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)", False),
        (rf"(?P<day>\d\d?)([-/])(?P<month>\d\d?)\2{_YEAR}", True),
        # Only with a full year, or a version such as 1.2.10 would be a date.
        (r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})", True),
        (rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]+)\.?,?[- /]?{_YEAR}", False),
        (rf"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}", False),
    ]
]


class Misfit(Exception):
    """What is wrong with a value, for a caller who knows where it stands."""


def tidied(text: str) -> str:
    """A cell of a file without its padding or single quotes, and with accents composed."""
    if text.isascii() and "\0" not in text:
        text = text.strip()
    else:
        text = unicodedata.normalize("NFC", text.strip(_PADDING))
    if "'" in text and _SINGLE_QUOTED.fullmatch(text):
        return text[1:-1].replace("''", "'").replace("\\'", "'").strip()
    return text


def folded(text: str) -> str:
    """A key for names and truth words, whatever their case, spacing and Unicode form."""
    words = unicodedata.normalize("NFKC", tidied(text)).casefold().split()
    return _SPACING.sub("", " ".join(words))


def may_be_gap(text: str) -> bool:
    return text.casefold() in POSSIBLE_GAPS


def readings(text: str, kind: Kind) -> Readings:
    """A tidied cell as a date by each date order, or as a number by each decimal mark."""
    if len(text) > _LONGEST_VALUE:
        return {}
    if not text.isascii():
        text = text.translate(_LOOKALIKES)
    return _date_readings(text) if kind is Kind.DATE else _number_readings(text)


def gap_values(column: Column) -> tuple[float, ...] | tuple[str, ...]:
    """A column's gap codes as it holds values: floats if it is ordered, and otherwise text."""
    reading = column.reading
    return gap_numbers(reading, column.kind) if column.kind.is_ordered else reading.gaps


@lru_cache(maxsize=256)
def gap_numbers(reading: Reading, kind: Kind) -> tuple[float, ...]:
    """The gap codes that spell a number, or a date if that is the kind."""
    codes = filter(None, (readings(tidied(gap), kind) for gap in reading.gaps))
    values = (code.get(reading.convention or "", next(iter(code.values()))) for code in codes)
    return tuple(dict.fromkeys(values))


def _number_readings(text: str) -> Readings:
    if _WHOLE.fullmatch(text):
        return dict.fromkeys(DECIMAL_MARKS, float(text))
    if _PLAIN_DECIMAL.fullmatch(text):
        return {POINT: float(text)}
    signed = _SIGNED.fullmatch(CURRENCY.sub("", text, count=1).strip())
    if not signed or not signed.lastgroup:
        return {}
    sign, digits = "" if signed["positive"] else "-", signed[signed.lastgroup].strip()
    if digits.lower() in ("inf", "infinity", "∞"):
        return dict.fromkeys(DECIMAL_MARKS, float(f"{sign}inf"))
    shift = 2 if digits.endswith("%") else 0
    digits = digits.removesuffix("%").rstrip()
    found = {}
    for mark, pattern in _DIGITS.items():
        if match := pattern.fullmatch(digits):
            whole, fraction, power = match.groups("0")
            whole = whole if whole.isdigit() else "".join(filter(str.isdigit, whole))
            found[mark] = float(f"{sign}{whole}.{fraction}e{int(power) - shift}")
    return found


def _date_readings(text: str) -> Readings:
    if ISO_DATE.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return dict.fromkeys(DATE_ORDERS, to_days(datetime.fromisoformat(text)))
    for pattern, either_order in _DATES:
        if match := pattern.fullmatch(text):
            usual = match["month"], match["day"]
            fields = {DAY_FIRST: usual, MONTH_FIRST: usual[::-1] if either_order else usual}
            found = {}
            for order, (month, day) in fields.items():
                with suppress(ValueError, OverflowError):
                    found[order] = to_days(_moment(match, month, day))
            return found
    return {}


def _moment(match: re.Match[str], month: str, day: str) -> datetime:
    year, hour, zone = int(match["year"]), int(match["hour"] or 0), match["zone"] or ""
    if len(match["year"]) == 2:
        year = TWO_DIGIT_YEARS[(year - TWO_DIGIT_YEARS.start) % 100]
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].upper() == "PM" else 0)
    clock = time.fromisoformat(f"{hour:02}{match['rest'] or ''}{'' if zone.isalpha() else zone}")
    number = _MONTH_NUMBERS.get(month.lower()) or int(month)
    return datetime.combine(date(year, number, int(day)), clock)
