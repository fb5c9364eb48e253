"""A model as a notebook shows it."""

from collections.abc import Iterator

from symrules.analysis.score_records import score_records
from symrules.analysis.statistics import rule_records
from symrules.language.printer import print_label, print_name, print_statement
from symrules.program import Program
from symrules.report.markup import CODE_STYLE, Html, code, condition, grid, tag
from symrules.rules import DEFAULT_NAME, Define, Statement, Use
from symrules.schema import Label
from symrules.support.wording import counted

MAX_SHOWN_RULES = 200

_STYLE = """
.symrules .rules :is(th, td) { text-align: left; vertical-align: top }
.symrules .rules :is(th, td):nth-child(n + 4) { text-align: right }
"""


def rules_html(program: Program) -> str:
    """A table of the rules, with their counts if those are fresh, then the knowledge."""
    records = rule_records(program)
    hidden = records[MAX_SHOWN_RULES:-1]
    del records[MAX_SHOWN_RULES:-1]
    header = ["rule", "if", f"then {print_name(program.target.name)}"]
    rows = [
        [each["rule"], condition(each["condition"]), code(_outcome(program, each["outcome"]))]
        for each in records
    ]
    if records[-1]["confidence"] is not None:
        header += ["decided", "wrong", "confidence"]
        for row, each in zip(rows, records, strict=True):
            row += f"{each['decided']:,.10g}", f"{each['wrong']:,.10g}", f"{each['confidence']:.0%}"
    parts = [
        tag("style", Html(CODE_STYLE + _STYLE)),
        *_score_tables(program),
        grid(header, rows, "rules"),
    ]
    if hidden:
        more = counted(len(hidden), "more rule")
        parts.append(tag("p", f"Not shown: {more} before {DEFAULT_NAME}. Print the model for all."))
    if knowledge := knowledge_text(program):
        parts.append(tag("p", code(knowledge)))
    parts += knowledge_files(program)
    # Without these classes, a notebook would typeset the text between two dollar signs.
    return tag("div", *parts, class_="symrules tex2jax_ignore mathjax_ignore")


def _outcome(program: Program, outcome: Label | None) -> str:
    """A default that gives the target's score has no outcome of its own."""
    return f"score {print_name(program.target.name)}" if outcome is None else print_label(outcome)


def _score_tables(program: Program) -> Iterator[Html]:
    records = score_records(program)
    for name, score in program.file.scores.items():
        yield tag("p", code(print_statement(score, "")))
        own = [each for each in records if each["score"] == name]
        shown, header = own[:MAX_SHOWN_RULES], ["rule", "if", f"then {print_name(name)}"]
        rows = [
            [each["rule"], code(each["condition"] or "always"), code(each["amount"])]
            for each in shown
        ]
        if shown and all(each["matched"] is not None for each in shown):
            header.append("matched")
            for row, each in zip(rows, shown, strict=True):
                row.append(f"{each['matched']:,.10g}")
        yield grid(header, rows, "rules")
        if own[MAX_SHOWN_RULES:]:
            yield tag("p", f"Not shown: {counted(len(own) - len(shown), 'more rule')}.")


def knowledge_text(program: Program) -> str:
    """The `use`, `define`, `never` and direction lines; without folders, as pages get around."""
    uses = [Use(source.path.name) for source in program.knowledge]
    statements: list[Statement] = [*uses, *program.file.statements_of(Define), *program.file.bans]
    statements += program.file.directions
    return "\n".join(print_statement(each, program.target.name) for each in statements)


def knowledge_files(program: Program, *, facts: bool = False) -> Iterator[Html]:
    """Each Prolog file's clauses. Facts may be about people, so they are only counted."""
    if not program.knowledge:
        return
    from symrules.engines.prolog.knowledge import outlines

    for source, outline in zip(program.knowledge, outlines(program.knowledge), strict=True):
        text = source.text if facts else "\n".join(outline.clauses)
        yield tag("h3", source.path.name)
        if text:
            yield tag("pre", tag("code", text.expandtabs().rstrip()))
        if not facts:
            counts = [f"{counted(n, 'fact')} of {name}" for name, n in outline.facts.items()]
            hidden = ", ".join([*counts, "any directives, comments and lists of values"])
            yield tag("p", f"Not shown: {hidden}.")
