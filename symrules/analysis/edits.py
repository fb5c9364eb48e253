"""The statements that differ between two rule files."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from symrules.language.printer import print_expression, print_rule, print_statement
from symrules.program import Program
from symrules.rules import Ban, Declaration, Define, Rule, Use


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


def edits(old: Program, new: Program) -> tuple[Edit, ...]:
    """Comments, layout and counts are no part of the comparison."""
    return *_other_edits(old, new), *_rule_edits(old, new)


def recounted_rules(old: Program, new: Program) -> list[str]:
    """The new names of the rules that both files have, with other counts."""
    return [
        new.file.rule_names[index]
        for index, origin in sorted(_origins(old.rules, new.rules).items())
        if set(old.rules[origin].counts or ()) != set(new.rules[index].counts or ())
    ]


def _rule_edits(old: Program, new: Program) -> Iterator[Edit]:
    old_texts, new_texts = (
        [print_rule(rule, program.target.name) for rule in program.rules] for program in (old, new)
    )
    origins = _origins(old.rules, new.rules)
    paired = set(origins.values())

    def removed_from(start: int) -> Iterator[Edit]:
        for index in takewhile(lambda index: index not in paired, range(start, len(old.rules))):
            yield Edit("removed", old.file.rule_names[index], old_texts[index], None)

    yield from removed_from(0)
    in_order = _in_order([origins[index] for index in sorted(origins)])
    for index, (name, text) in enumerate(zip(new.file.rule_names, new_texts, strict=True)):
        if index not in origins:
            yield Edit("added", name, None, text)
            continue
        if old_texts[origins[index]] != text:
            yield Edit("changed", name, old_texts[origins[index]], text)
        if origins[index] not in in_order:
            yield Edit("moved", name, old_texts[origins[index]], text)
        yield from removed_from(origins[index] + 1)


def _origins(old: tuple[Rule, ...], new: tuple[Rule, ...]) -> dict[int, int]:
    """The old position of each new rule that has one: by given name, then by body."""
    keys: list[Callable[[Rule], Hashable]] = [
        lambda rule: rule.name,
        lambda rule: (print_expression(rule.body), repr(rule.outcome)),
        lambda rule: print_expression(rule.body),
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
    for statement in program.file.statements:
        if isinstance(statement, Declaration | Define | Ban):
            text = print_statement(statement, program.target.name)
            match statement:
                case Declaration(subject):
                    texts["name", subject.name] = text
                case Define(name):
                    texts["name", name] = text
                case Ban():
                    texts["never", text] = text
    return texts
