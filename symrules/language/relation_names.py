"""What the names in relational tests mean: columns of a relation or of the case, and variables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count

from symrules.errors import RuleError, quoted, suggestion
from symrules.language.words import print_name
from symrules.rules import (
    Aggregate,
    Anything,
    Arithmetic,
    Atom,
    Ban,
    Between,
    Binding,
    Compare,
    Condition,
    Constant,
    Declaration,
    Define,
    Expression,
    Field,
    Name,
    Relation,
    Rule,
    RuleFile,
    ScoreRule,
    Statement,
    Term,
    Value,
    Variable,
    all_of,
    children,
    rebuilt,
    walk,
)
from symrules.schema import EPOCH, Kind
from symrules.support.wording import counted

Relations = dict[str, list[Relation]]

_EXAMPLES: dict[Kind | None, Value]
_EXAMPLES = {Kind.NUMBER: 0.0, Kind.INTEGER: 0.0, Kind.DATE: EPOCH, Kind.BOOLEAN: True}


def is_positional(atom: Atom) -> bool:
    return all(isinstance(each, Term | Anything) for each in atom.arguments)


def relation_of(atom: Atom, relations: Relations) -> Relation:
    """The declaration for an atom. As with predicates, those of one name differ in arity."""
    name, declared = print_name(atom.relation), relations.get(atom.relation)
    if not declared:
        hint = suggestion(atom.relation, relations)
        hint = hint or f'; declare it, as in "relation {name}(key, amount: number)"'
        raise RuleError(f"no relation {quoted(atom.relation)}{hint}", atom.at)
    if not is_positional(atom):
        if len(declared) > 1:
            message = f"several relations are named {name}, so give every argument, in order"
            raise RuleError(message, atom.at)
        return declared[0]
    for relation in declared:
        if len(relation.columns) == len(atom.arguments):
            return relation
    names = [print_name(column.name) for column in declared[0].columns]
    raise RuleError(
        f"{name}({', '.join(names)}) has {counted(len(names), 'column')}, not "
        f"{len(atom.arguments)}; write _ for any value, or name a column, as in {names[0]}: ...",
        atom.at,
    )


def bindings(atom: Atom, relation: Relation) -> list[Binding]:
    """The arguments that give a column a term, whether by position or by name."""
    if not is_positional(atom):
        return [each for each in atom.arguments if isinstance(each, Binding)]
    pairs = zip(relation.columns, atom.arguments, strict=True)
    return [Binding(column.name, term, at=term.at) for column, term in pairs]


def with_fields(file: RuleFile) -> RuleFile:
    """The file, with a `Field` for each name in an atom's tests that its relation has."""

    def resolved(node: Expression, columns: Iterable[str] = ()) -> Expression:
        if isinstance(node, Name) and node.name in columns:
            return Field(node.name, at=node.at)
        if isinstance(node, Atom):
            own = [c.name for each in file.relations.get(node.relation, ()) for c in each.columns]
            return rebuilt(node, lambda part: resolved(part, own * isinstance(part, Condition)))
        return rebuilt(node, lambda part: resolved(part, columns))

    def statement(each: Statement) -> Statement:
        if isinstance(each, Define | ScoreRule | Ban) or (
            isinstance(each, Rule) and not each.is_default
        ):
            return rebuilt(each, resolved)
        return each

    return replace(file, statements=tuple(map(statement, file.statements)))


def with_implied_relations(file: RuleFile) -> RuleFile | None:
    """The file with a line for each relation that only its atoms speak of, if there are any.

    Without a variable or a closure, a call is more likely a slip, as is a name like a declared one.
    """
    parts: list[Expression] = [*file.defines.values(), *(rule.amount for rule in file.score_rules)]
    parts += (each.body for each in file.statements if isinstance(each, Rule | ScoreRule | Ban))
    implied = {
        Relation.by_position(atom.relation, len(atom.arguments)): None
        for part in parts
        for atom in walk(part)
        if isinstance(atom, Atom) and is_positional(atom)
        if atom.is_closure or any(isinstance(each, Variable) for each in atom.arguments)
        if not get_close_matches(atom.relation, file.relations, cutoff=0.8)
    }
    if not implied:
        return None
    statements = file.statements
    start = max(
        (at for at, each in enumerate(statements, 1) if isinstance(each, Declaration | Relation)),
        default=0,
    )
    return replace(file, statements=(*statements[:start], *implied, *statements[start:]))


def variables_in(expression: Expression) -> set[str]:
    return {node.name for node in walk(expression) if isinstance(node, Variable)}


def all_apart(conditions: Iterable[Condition]) -> Condition:
    """As `all_of`, for conditions that each mean their own variables, whatever their names."""
    taken: set[str] = set()
    parts = []
    for condition in conditions:
        own = variables_in(condition)
        clashes, new_names = sorted(own & taken), {}
        taken |= own
        for name in clashes:
            new_names[name] = spare_name(name, taken)
        parts.append(rebuilt(condition, lambda part, to=new_names: _renamed(part, to)))  # type: ignore[misc]
    return all_of(parts)


def spare_name(stem: str, taken: set[str]) -> str:
    """The stem, with a number after it if it is taken. That name is then taken too."""
    name = next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in taken)
    taken.add(name)
    return name


def _renamed(node: Expression, new_names: dict[str, str]) -> Expression:
    if isinstance(node, Variable):
        return Variable(new_names.get(node.name, node.name))
    return rebuilt(node, lambda part: _renamed(part, new_names))


def type_clues(expressions: Sequence[Expression], relations: Relations) -> Iterator[Compare]:
    """For each column of the case that meets a typed column of a relation, a test of that type."""
    for expression in expressions:
        kinds: dict[Expression, Kind | None] = {}
        for atom in (node for node in walk(expression) if isinstance(node, Atom)):
            try:
                relation = relation_of(atom, relations)
            except RuleError:
                continue  # The checker reports it, with the statement's other faults.
            typed = {c.name: c.kind for c in relation.columns if c.kind in _EXAMPLES}
            kinds |= {Field(name): kind for name, kind in typed.items()}
            for binding in bindings(atom, relation):
                if binding.column in typed:
                    kinds[binding.term] = typed[binding.column]
                    yield from _clue(binding.term, typed[binding.column])
        for node in walk(expression):
            is_difference = isinstance(node, Arithmetic) and node.operation == "-"
            if is_difference or isinstance(node, Compare | Between):
                sides = list(map(_typed_part, children(node)))
                for known in (side for side in sides if isinstance(side, Field | Variable)):
                    for side in sides:
                        yield from _clue(side, kinds.get(known))


def _typed_part(term: Expression) -> Expression:
    """The part that gives a term its type: `opened - 90` is a date if `opened` is."""
    if isinstance(term, Arithmetic) and isinstance(term.right, Constant):
        return term.left
    return term.over if isinstance(term, Aggregate) and term.over else term


def _clue(term: Expression, kind: Kind | None) -> Iterator[Compare]:
    if isinstance(term, Name) and kind in _EXAMPLES:
        yield Compare(term, "=", Constant(_EXAMPLES[kind]))
