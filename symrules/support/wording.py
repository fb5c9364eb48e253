"""Figures and aligned tables as plain text."""

from collections.abc import Container, Iterable, Sequence

from symrules.errors import visible


def aligned(rows: Iterable[Sequence[str]], left: Container[int] = (0,)) -> str:
    """A line per row. The columns at the positions in `left` align left, the others right."""
    shown = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]

    def padded(position: int, cell: str) -> str:
        return cell.ljust(widths[position]) if position in left else cell.rjust(widths[position])

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def figure(number: float | None) -> str:
    """A measurement to four digits, or in full if it is in the thousands; None is blank."""
    if number is None:
        return ""
    return f"{number:,.0f}" if 1e3 <= abs(number) < 1e15 else f"{number:.4g}"
