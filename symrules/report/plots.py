"""The report's plots, drawn in SVG. None of them grows with the number of rows."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from symrules.analysis.metrics import Floats, Ranking
from symrules.report.markup import Html, tag

_WIDE, _NARROW, _HEIGHT = 720, 460, 360
_LEFT, _RIGHT_MARGIN, _TOP, _BOTTOM = 74, 30, 14, 314
# Points this near on the page are drawn as one.
_CELL = 4
_DRAWABLE = 1e150
_CALIBRATION_BINS = 10  # More would show finer faults, but each on fewer rows.
_ALL_SHARES = np.array([0.0, 1.0])


class _Axis:
    """A scale from round numbers that enclose the values, to a span of the page."""

    def __init__(self, values: Floats, start: int, end: int) -> None:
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


class _Plot:
    """Two axes that enclose the given values, and the shapes to draw on them."""

    def __init__(self, xs: Floats, ys: Floats, width: int) -> None:
        self.width = width
        self.across, self.up = _Axis(xs, _LEFT, width - _RIGHT_MARGIN), _Axis(ys, _BOTTOM, _TOP)

    def line(self, xs: Any, ys: Any, class_: str) -> Html:
        points = dict.fromkeys(self._cells(xs, ys, 1))
        return tag("polyline", points=" ".join(f"{x},{y}" for x, y in points), class_=class_)

    def dots(self, xs: Any, ys: Any, radius: float, **attributes: str) -> Iterator[Html]:
        """A larger dot stands for several points."""
        for (x, y), n_points in sorted(Counter(self._cells(xs, ys, _CELL)).items()):
            size = f"{radius + 0.8 * math.log(n_points):.1f}"
            yield tag("circle", cx=x, cy=y, r=size, **attributes)

    def svg(self, x_name: str, y_name: str, *shapes: Html) -> Html:
        return tag(
            "svg",
            *self._scales(x_name, y_name),
            *shapes,
            viewBox=f"0 0 {self.width} {_HEIGHT}",
            role="img",
            aria_label=f"A plot of {y_name} against {x_name}",
        )

    def _cells(self, xs: Any, ys: Any, size: int) -> Iterator[tuple[int, int]]:
        places = self.across.place(xs), self.up.place(ys)
        return zip(*((np.rint(p / size).astype(int) * size).tolist() for p in places), strict=True)

    def _scales(self, x_name: str, y_name: str) -> Iterator[Html]:
        left, right = self.across.ends
        for text, y in self.up.marks():
            yield tag("line", x1=left, x2=right, y1=y, y2=y)
            yield tag("text", text, x=left - 10, y=y + 4, text_anchor="end")
        for text, x in self.across.marks():
            yield tag("text", text, x=x, y=_BOTTOM + 20, text_anchor="middle")
        yield tag("text", x_name, x=(left + right) // 2, y=_HEIGHT - 6, text_anchor="middle")
        beside = f"translate(14 {(_TOP + _BOTTOM) // 2}) rotate(-90)"
        yield tag("text", y_name, transform=beside, text_anchor="middle")


def residual_plot(predictions: Floats, residuals: Floats) -> Html:
    """A dot for each row whose residual is known."""
    drawn = (np.abs(residuals) < _DRAWABLE) & (np.abs(predictions) < _DRAWABLE)
    if not drawn.any():
        return tag("p", "The residuals are too large to draw.")
    predictions, residuals = predictions[drawn], residuals[drawn]
    plot = _Plot(predictions, np.append(residuals, 0), _WIDE)
    zero = plot.line(plot.across.ticks[[0, -1]], [0, 0], "reference")
    dots = plot.dots(predictions, residuals, 2.5)
    return plot.svg("predicted", "actual less predicted", zero, *dots)


def precision_recall_plot(ranking: Ranking, cut: tuple[float, float] | None) -> Html:
    """The curve, above the line of chance. `cut` is the recall and precision of the decisions."""
    precision, recall = ranking.precision_recall()
    plot = _Plot(_ALL_SHARES, _ALL_SHARES, _NARROW)
    # Of the levels in one cell of the page the last is kept, which bounds the curve's length.
    cells = np.rint(plot.across.place(recall) / _CELL)
    rising = np.flatnonzero(np.diff(recall, prepend=0))
    shown = rising[np.diff(cells[rising], append=np.inf) > 0]
    # The curve is drawn in steps, so that the area under it is the average precision.
    edges = np.append(0, recall[shown]).repeat(2)[1:-1]
    return plot.svg(
        "recall",
        "precision",
        plot.line(_ALL_SHARES, precision[[-1, -1]], "reference"),
        plot.line(edges, precision[shown].repeat(2), "curve"),
        *(plot.dots([cut[0]], [cut[1]], 6, class_="cut") if cut else ()),
    )


def calibration_plot(ranking: Ranking) -> Html:
    """The rate that was seen against the probability that was given, beside the diagonal."""
    given, seen = ranking.calibration(_CALIBRATION_BINS)
    span = np.array([0, max(given.max(), seen.max())])
    plot = _Plot(span, span, _NARROW)
    diagonal = plot.across.ticks[[0, -1]]
    return plot.svg(
        "probability given",
        "rate seen",
        plot.line(diagonal, diagonal, "reference"),
        plot.line(given, seen, "curve"),
        *plot.dots(given, seen, 4, class_="bin"),
    )
