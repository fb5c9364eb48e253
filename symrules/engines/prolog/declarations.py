"""A program's columns, categories and names as the facts that prolog/runtime.pl reads."""

from collections.abc import Iterator

from symrules.data.cells.spelling import gap_values
from symrules.engines.prolog import terms
from symrules.engines.prolog.categories import (
    categories_for,
    is_read_by_knowledge,
    knowledge_spellings,
    spelling,
    twin_keys,
)
from symrules.program import Program
from symrules.schema import Column, Kind, category_key, plain_text

_HEADING = "% What the model knows of its columns, categories, classes and rules."


def declaration_clauses(program: Program) -> str:
    """All that it takes to check and type a case that is written as a list."""
    untyped = [name for name in program.read_by_knowledge() if name not in program.columns]
    sections = [
        [_HEADING],
        [*_columns(program, untyped)],
        [*_categories(program, untyped)] or ["symrules_category(_, _, _) :-\n    fail."],
        [*_names(program)],
    ]
    return "\n\n".join("\n".join(section) for section in sections) + "\n"


def _fact(name: str, *arguments: str) -> str:
    return f"{name}({', '.join(arguments)})."


def _list(items: Iterator[str]) -> str:
    return f"[{', '.join(items)}]"


def _columns(program: Program, untyped: list[str]) -> Iterator[str]:
    for name, column in program.columns.items():
        kind = Kind.NUMBER if column.kind is Kind.INTEGER else column.kind
        gaps = _list(map(terms.value, gap_values(column)))
        yield _fact("symrules_column", terms.atom(name), kind, gaps)
    for name in untyped:
        yield _fact("symrules_column", terms.atom(name), "untyped", "[]")
    yield _fact("symrules_column", terms.atom(program.target.name), "unread", "[]")
    if program.knowledge_reads_any:
        yield _fact("symrules_column", "_", "untyped", "[]")


def _categories(program: Program, untyped: list[str]) -> Iterator[str]:
    texts = [name for name, column in program.columns.items() if column.kind is Kind.TEXT]
    for name in (*texts, *program.features):
        yield from _own_categories(program, name)
    read = [terms.atom(name) for name in (*texts, *untyped) if is_read_by_knowledge(program, name)]
    columns = ["_"] if program.knowledge_reads_any else read
    if columns and (named := knowledge_spellings(program)):
        for column in columns:
            yield f"symrules_category({column}, Key, Atom) :-\n    symrules_named(Key, Atom)."
        for key, atom in named.items():
            yield _fact("symrules_named", terms.atom(key), terms.atom(atom))


def _own_categories(program: Program, name: str) -> Iterator[str]:
    known, spell, column = categories_for(program, name), spelling(program, name), terms.atom(name)
    for key, code in known.by_key.items():
        yield _fact("symrules_category", column, terms.atom(key), spell(known.names[code]))
    for key in sorted(twin_keys(known)):
        yield _fact("symrules_category", column, terms.atom(key), "twins(_)")
    for number, code in known.by_number.items():
        # Most whole numbers need no fact, since the key of their text finds the category.
        assert isinstance(number, float)
        text, category = plain_text(number), known.names[code]
        if abs(number) <= terms.EXACT_INTEGERS and (number % 1 or text != category_key(category)):
            yield _fact("symrules_category", column, terms.number(number), spell(category))


def _names(program: Program) -> Iterator[str]:
    if not program.target.is_numeric:
        yield _fact("symrules_names", "class", _list(map(terms.label, program.target.classes)))
    yield _fact("symrules_names", "rule", _list(map(terms.atom, program.file.rule_names)))
    if not any(isinstance(subject, Column) for subject in program.file.declared):
        inputs = (terms.atom(column.name) for column in program.inputs())
        yield _fact("symrules_names", "undeclared", _list(inputs))
