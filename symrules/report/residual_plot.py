"""Residuals against predictions, drawn in SVG."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.report.markup import Html, tag

_WIDTH, _HEIGHT = 720, 360
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 690, 14, 314
# Rows this near on the page share a dot, so the page's size does not grow with the table's.
_CELL = 4
_DRAWABLE = 1e150


class _Axis:
    """A scale from round numbers that enclose the values, to a span of the page."""

    def __init__(self, values: NDArray[np.float64], start: int, end: int) -> None:
        low, high = float(values.min()), float(values.max())
        span = max(high - low, abs(high) * 1e-3, 1 / _DRAWABLE) if low or high else 1.0
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 7)
        first = math.floor(low / step)
        self.ticks = step * np.arange(first, max(math.ceil(high / step), first + 1) + 1)
        self.ends = start, end

    def place(self, values: Any) -> Any:
        return np.interp(values, self.ticks[[0, -1]], self.ends)

    def marks(self) -> Iterator[tuple[str, int]]:
        return ((f"{tick:,.8g}", round(self.place(tick))) for tick in self.ticks)


def residual_plot(predictions: NDArray[np.float64], residuals: NDArray[np.float64]) -> Html:
    """A dot for each row whose residual is known; a larger dot stands for several."""
    drawn = (np.abs(residuals) < _DRAWABLE) & (np.abs(predictions) < _DRAWABLE)
    if not drawn.any():
        return tag("p", "The residuals are too large to draw.")
    predictions, residuals = predictions[drawn], residuals[drawn]
    across = _Axis(predictions, _LEFT, _RIGHT)
    up = _Axis(np.append(residuals, 0), _BOTTOM, _TOP)
    zero = round(up.place(0))
    places = across.place(predictions), up.place(residuals)
    dots = Counter(
        zip(*(np.rint(each / _CELL).astype(int).tolist() for each in places), strict=True)
    )
    return tag(
        "svg",
        *_scales(across, up),
        tag("line", x1=_LEFT, x2=_RIGHT, y1=zero, y2=zero, class_="zero"),
        *(
            tag("circle", cx=x * _CELL, cy=y * _CELL, r=f"{2.5 + 0.8 * math.log(rows):.1f}")
            for (x, y), rows in sorted(dots.items())
        ),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label="Residuals against predictions",
    )


def _scales(across: _Axis, up: _Axis) -> Iterator[Html]:
    for text, y in up.marks():
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y)
        yield tag("text", text, x=_LEFT - 10, y=y + 4, text_anchor="end")
    for text, x in across.marks():
        yield tag("text", text, x=x, y=_BOTTOM + 20, text_anchor="middle")
    yield tag("text", "predicted", x=(_LEFT + _RIGHT) // 2, y=_HEIGHT - 6, text_anchor="middle")
    beside = f"translate(14 {(_TOP + _BOTTOM) // 2}) rotate(-90)"
    yield tag("text", "actual less predicted", transform=beside, text_anchor="middle")
