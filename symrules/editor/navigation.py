"""What is under the cursor: a description for hovering, and the place that defines it."""

from symrules.editor.document import Document
from symrules.errors import Position, Span
from symrules.language.printer import print_label
from symrules.language.words import print_name, print_number
from symrules.rules import ROWS, Rule, ScoreRule, Use


def description(document: Document, cursor: Position) -> str | None:
    """Plain text: the declaration of a name, and the counts of the rule that it stands in."""
    symbol, written = document.symbol_at(cursor), document.statement_at(cursor)
    parts = [symbol.text] if symbol else []
    if written and isinstance(written.statement, Rule | ScoreRule):
        parts.append(_counts(written.statement))
    return "\n\n".join(parts) or None


def _counts(rule: Rule | ScoreRule) -> str:
    # A position among the rules would be wrong here, if a file that is used has rules too.
    subject = f"Rule {print_name(rule.name)}" if rule.name else "This rule"
    if rule.counts is None:
        return f"{subject} has no counts; run symrules recount MODEL DATA"
    total = sum(count for _, count in rule.counts)
    verb = "decided" if isinstance(rule, Rule) else "matched"
    lines = [f"{subject} {verb} {print_number(round(total, 6))} rows when it was counted"]
    if total and rule.counts != ((ROWS, total),):
        for label, count in rule.counts:
            lines.append(f"{print_label(label)}: {print_number(count)} ({count / total:.1%})")
    return "\n".join(lines)


def definition(document: Document, cursor: Position) -> Span | None:
    written = document.statement_at(cursor)
    if written and isinstance(written.statement, Use):
        path = document.used_path(written.statement)
        return Span(str(path.resolve()), 1, 1, end_line=1, end_column=1) if path else None
    symbol = document.symbol_at(cursor)
    return symbol.span if symbol else None
