"""Goals laid out as clauses."""

from textwrap import indent

COMPARISONS = {"=": "=:=", "!=": "=\\=", "<": "<", "<=": "=<", ">": ">", ">=": ">="}


def clause(head: str, goals: list[str]) -> str:
    return f"{head} :-\n{indent(_conjunction(goals), '    ')}." if goals else f"{head}."


def _conjunction(goals: list[str]) -> str:
    return ",\n".join(goals)


def _nested(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def negation(goals: list[str]) -> str:
    if len(goals) == 1:
        return _nested("\\+ ", goals[0])
    return _nested("\\+ ( ", _conjunction(goals)) + "\n   )"


def disjunction(branches: list[list[str]]) -> str:
    """As a conditional, so that a rule fires once even if several branches hold."""
    parts = [_nested("    ", _conjunction(goals))[4:] for goals in branches]
    return "(   " + "\n->  true\n;   ".join(parts) + "\n)"


def grouped(opening: str, goals: list[str], closing: str) -> str:
    """The goals as one argument of another."""
    if len(goals) == 1:
        return _nested(opening, goals[0]) + closing
    return _nested(f"{opening}( ", _conjunction(goals)) + f"\n{' ' * len(opening)}){closing}"
