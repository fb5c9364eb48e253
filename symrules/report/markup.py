"""HTML elements that escape all text put into them."""

from collections.abc import Iterable, Sequence
from html import escape

from symrules.errors import visible
from symrules.language.highlight import spans

# Mid tones, which read on light and dark backgrounds alike.
CODE_STYLE = """
.symrules code { white-space: pre-wrap; overflow-wrap: anywhere; background: none }
.symrules .test { display: inline-block }
.symrules .keyword { color: #8a56d6 }
.symrules .value { color: #1a8758 }
.symrules .number { color: #1f78c8 }
.symrules .comment { color: #77808c }
"""


class Html(str):
    """Markup that is safe to put on a page as it is."""


def tag(name: str, *content: str, **attributes: object) -> Html:
    """An element. In an attribute's name `_` stands for `-`, or is dropped at the end."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{written}>{''.join(map(_escaped, content))}</{name}>")


def _escaped(text: str) -> str:
    return text if isinstance(text, Html) else "\n".join(map(visible, escape(text).split("\n")))


def code(text: str) -> Html:
    """Rule text, highlighted."""
    return tag("code", *(_coloured(*span) for span in spans(text)))


def condition(text: str) -> Html:
    """As `code`, for one line that should wrap between its tests and not within them."""
    tests: list[list[str]] = [[]]
    for piece, role in spans(text):
        if piece in ("and", "or"):
            tests.append([])
        tests[-1].append(_coloured(piece, role))
    return tag("code", *(tag("span", *test, class_="test") for test in tests))


def _coloured(piece: str, role: str) -> str:
    return piece if role == "plain" else tag("span", piece, class_=role)


def grid(header: Sequence[str], rows: Iterable[Sequence[str]], class_: str) -> Html:
    """A table with a heading for each column."""
    head = tag("tr", *(tag("th", cell, scope="col") for cell in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", *body), class_=class_)


def capitalised(heading: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest alone, which may be a user's label."""
    return heading[:1].upper() + heading[1:]
