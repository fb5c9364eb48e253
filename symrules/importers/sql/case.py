"""From the text of a CASE to a program: its rules, the types that they imply, and its target."""

from collections.abc import Sequence
from dataclasses import replace

from symrules.data.cells.matching import categories_of
from symrules.errors import RuleError, notice, quoted
from symrules.export.sql.declarations import read_declarations
from symrules.export.sql.expression import to_sql
from symrules.importers.assembly import assemble, require_within_limits, unused_name
from symrules.importers.source import SourceText
from symrules.importers.sql.operands import column_kinds
from symrules.importers.sql.syntax import Query, room_to_nest, split_steps, words
from symrules.importers.sql.translation import Translator
from symrules.program import Program
from symrules.rules import Compare, Constant, Member, Name, Rule, children, walk
from symrules.schema import BOOLEAN_CATEGORIES, Column, Kind, Target, category_key, label_order
from symrules.support.collector import collector_paused

_HEADING = "Imported from SQL."
_TWINS = (
    "SQL compares text exactly, so each value is listed with a twin; delete it to forgive case."
)


@collector_paused()
def import_sql(text: str, name: str) -> Program:
    source = SourceText(text, name)
    with room_to_nest(source):
        query = Query(source)
        declared = read_declarations(source.text) if query.steps else ()
        columns = {each.name: each for each in declared if isinstance(each, Column)}
        kinds = {name: column.kind for name, column in columns.items()}
        # The literals give the columns their types, which then settle what each literal means.
        bodies = [rule.body for rule in _rules(Translator(query, kinds))]
        kinds = column_kinds(bodies, kinds)
        translator = Translator(query, kinds)
        rules = _rules(translator)
    columns = _columns(rules, kinds, exact=not query.steps) | columns
    targets = (each for each in declared if isinstance(each, Target))
    target = next(targets, None) or _target(rules, unused_name("prediction", columns))
    if query.alias:
        target = replace(target, name=query.alias.name)
        if target.name in columns:
            message = f"the rules read a column {quoted(target.name)}; give the result another name"
            raise query.error(message, query.alias)
    has_twins = not query.steps and any(column.is_partial for column in columns.values())
    remarks = [_HEADING, _TWINS] if has_twins else [_HEADING]
    program = assemble(remarks, target, columns.values(), rules)
    if query.steps:
        _require_same_steps(query, program)
    else:
        _notice_doubts(list(translator.doubts), rules, kinds)
    return program


def _rules(translator: Translator) -> list[Rule]:
    rules = list(translator.rules(translator.query.decision))
    require_within_limits(rules)
    return rules


def _target(rules: Sequence[Rule], name: str) -> Target:
    """Whole numbers are classes, and a number with a point makes the target a quantity."""
    kinds = [float if type(rule.outcome) is int else type(rule.outcome) for rule in rules]
    for rule, kind in zip(rules, kinds, strict=True):
        if kind is not kinds[0]:
            raise RuleError("the outcomes mix text, numbers or Booleans; use one type", rule.at)
    if any(isinstance(rule.outcome, float) for rule in rules):
        return Target(name)
    return Target(name, tuple(sorted({rule.outcome for rule in rules}, key=label_order)))


def _columns(rules: Sequence[Rule], kinds: dict[str, Kind], exact: bool) -> dict[str, Column]:
    named: dict[str, dict[str, None]] = {name: {} for name in kinds}
    for test in (node for rule in rules for node in walk(rule.body)):
        if isinstance(test, Compare | Member):
            sides = children(test)
            values = [side.value for side in sides if isinstance(side, Constant)]
            for name in (side.name for side in sides if isinstance(side, Name)):
                texts = [value for value in values if isinstance(value, str)]
                if kinds.get(name) is Kind.TEXT and texts != values:
                    raise RuleError("this column is also compared with text; use quotes", test.at)
                named.setdefault(name, {}).update(dict.fromkeys(texts))
    columns = {}
    for name, kind in kinds.items():
        listed = tuple(named[name]) if kind is Kind.TEXT else ()
        categories = BOOLEAN_CATEGORIES if kind is Kind.BOOLEAN else listed
        columns[name] = Column(
            name, kind, _with_twins(listed) if exact and listed else categories, bool(listed)
        )
    return columns


def _with_twins(categories: tuple[str, ...]) -> tuple[str, ...]:
    """A category matches only its exact spelling if another spelling of it is listed too."""
    alone = categories_of(categories).by_key
    listed = []
    for category in categories:
        listed.append(category)
        if (key := category_key(category)) in alone:
            twins = category.upper(), category.lower(), f"{category} "
            listed.append(next(t for t in twins if t != category and category_key(t) == key))
    return tuple(listed)


def _require_same_steps(query: Query, program: Program) -> None:
    """The declarations stand for the steps only if exporting them gives those very steps."""
    exports = (to_sql(program, dialect=name) for name in (None, "sqlite", "duckdb", "postgresql"))
    steps = (split_steps(SourceText(text, query.source.name))[1] for text in exports)
    if query.steps not in map(words, steps):
        raise RuleError(
            "these steps do not read the cells as this version of symrules would for this CASE; "
            "import the CASE alone, and declare any gap codes by hand",
            query.steps_at,
        )


def _notice_doubts(doubts: list[str], rules: Sequence[Rule], kinds: dict[str, Kind]) -> None:
    for test in (node for rule in rules for node in walk(rule.body)):
        match test:
            case Compare(Name(left), _, Name(right)) if kinds.get(left) is Kind.TEXT:
                pair = f"{quoted(left)} and {quoted(right)}"
                doubts.append(f"if {pair} hold text, rules compare them without case and spacing")
    for doubt in dict.fromkeys(doubts):
        notice(doubt)
