"""The statements that differ between two rule files."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from symrules.language.printer import print_expression, print_rule, print_statement
from symrules.program import Program
from symrules.rules import Ban, Declaration, Define, Direction, Rule, Score, ScoreRule, Use

_NUMBER = re.compile(r"(?<=[ (])-?[0-9][\w.:+-]*")


@dataclass(frozen=True)
class Edit:
    """A statement that was "added", "removed", "changed" or "moved", with its text in each file.

    `name` is a rule's name in the new file, or else in the old, and None for other statements.
    """

    kind: str
    name: str | None
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.kind == "moved":
            return f"> {self.new}  (moved)"
        sides = ("-", self.old), ("+", self.new)
        return "\n".join(f"{sign} {text}" for sign, text in sides if text is not None)


class _Section(NamedTuple):
    """A file's score rules, or the rules of its list. Only ordered rules can count as moved."""

    rules: Sequence[Rule | ScoreRule]
    names: Sequence[str]
    target_name: str
    is_ordered: bool


def _sections(program: Program) -> tuple[_Section, _Section]:
    """Points add up in any order, but the order of decimal amounts can change their rounding."""
    file, written = program.file, program.file.statements_of(Rule)
    return (
        _Section(
            file.score_rules, file.score_rule_names, program.target.name, bool(file.target_score)
        ),
        _Section(written, file.rule_names[: len(written)], program.target.name, True),
    )


def edits(old: Program, new: Program) -> tuple[Edit, ...]:
    """Comments, layout and counts are no part of the comparison."""
    sections = zip(_sections(old), _sections(new), strict=True)
    return *_other_edits(old, new), *(edit for pair in sections for edit in _rule_edits(*pair))


def recounted_rules(old: Program, new: Program) -> list[str]:
    """The new names of the rules that both files have, with other counts."""
    return [
        now.names[index]
        for was, now in zip(_sections(old), _sections(new), strict=True)
        for index, origin in sorted(_origins(was.rules, now.rules).items())
        if set(was.rules[origin].counts or ()) != set(now.rules[index].counts or ())
    ]


def _rule_edits(old: _Section, new: _Section) -> Iterator[Edit]:
    old_texts, new_texts = (
        [print_rule(rule, each.target_name) for rule in each.rules] for each in (old, new)
    )
    origins = _origins(old.rules, new.rules)
    paired = set(origins.values())

    def removed_from(start: int) -> Iterator[Edit]:
        for index in takewhile(lambda index: index not in paired, range(start, len(old.rules))):
            yield Edit("removed", old.names[index], old_texts[index], None)

    yield from removed_from(0)
    in_order = _in_order([origins[index] for index in sorted(origins)])
    for index, (name, text) in enumerate(zip(new.names, new_texts, strict=True)):
        if index not in origins:
            yield Edit("added", name, None, text)
            continue
        if old_texts[origins[index]] != text:
            yield Edit("changed", name, old_texts[origins[index]], text)
        if new.is_ordered and origins[index] not in in_order:
            yield Edit("moved", name, old_texts[origins[index]], text)
        yield from removed_from(origins[index] + 1)


def _origins(old: Sequence[Rule | ScoreRule], new: Sequence[Rule | ScoreRule]) -> dict[int, int]:
    """The old position of each new rule that has one: by given name, body, and then shape."""
    keys: list[Callable[[Rule | ScoreRule], Hashable]] = [
        lambda rule: rule.name,
        lambda rule: print_rule(replace(rule, name=None), ""),
        lambda rule: print_expression(rule.body),
        lambda rule: _NUMBER.sub("", print_rule(replace(rule, name=None), "")),
    ]
    origins: dict[int, int] = {}
    for key in keys:
        paired = set(origins.values())
        unpaired: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, rule in enumerate(old):
            if index not in paired:
                unpaired[key(rule)].append(index)
        unpaired.pop(None, None)
        for index, rule in enumerate(new):
            if index not in origins and (candidates := unpaired[key(rule)]):
                origins[index] = candidates.popleft()
    return origins


def _in_order(positions: list[int]) -> set[int]:
    """Most of the positions that kept their order, so that the rest count as moved."""
    blocks = SequenceMatcher(None, positions, sorted(positions), False).get_matching_blocks()
    return {position for start, _, size in blocks for position in positions[start : start + size]}


def _other_edits(old: Program, new: Program) -> Iterator[Edit]:
    before, after = _other_statements(old), _other_statements(new)
    for key in before | after:
        was, now = before.get(key), after.get(key)
        if was != now:
            kind = "added" if was is None else "removed" if now is None else "changed"
            yield Edit(kind, None, was, now)
    for was_file, file in ((a, b) for a in old.knowledge for b in new.knowledge):
        if was_file.path.name == file.path.name and was_file.text != file.text:
            yield Edit("changed", None, None, f"{after['use', file.path.name]}  (its text differs)")


def _other_statements(program: Program) -> dict[tuple[str, str], str]:
    texts = {}
    for source in program.knowledge:
        texts["use", source.path.name] = print_statement(Use(source.path.name), "")
    for name, relations in program.file.relations.items():
        for relation in relations:
            arity = f"/{len(relation.columns)}" * (len(relations) > 1)
            texts["relation", name + arity] = print_statement(relation, "")
    for statement in program.file.statements:
        if isinstance(statement, Declaration | Define | Ban | Score | Direction):
            text = print_statement(statement, program.target.name)
            match statement:
                case Declaration(subject):
                    texts["name", subject.name] = text
                case Define(name):
                    texts["name", name] = text
                case Score(name):
                    texts["score", name] = text
                case Direction(_, outcome, column):
                    texts["direction", f"{outcome!r} {column}"] = text
                case Ban():
                    texts["never", text] = text
    return texts
