"""One edit of a rule file, which leaves all else where it is, but for figures that it outdates."""

from dataclasses import dataclass, replace

from symrules.rules import AS_LEARNED, Comment, Rule, RuleFile, Score, ScoreRule, Statement

Editable = Rule | ScoreRule | Score


@dataclass(frozen=True)
class Change:
    """`new` takes the place of `old`; either may be None.

    A rule that is added goes above its `neighbour` in a list, and below it in a score. Without a
    neighbour it goes last.
    """

    old: Editable | None
    new: Editable | None
    neighbour: Editable | None = None

    def applied(self, file: RuleFile) -> RuleFile:
        """The file may also be the one that the statements were read from, before its `use`s."""
        statements = [each for each in file.statements if not _is_outdated(each)]
        if (anchor := self.old or self.neighbour) is None:
            place = len(statements)
        else:
            place = next(i for i, each in enumerate(statements) if is_same(each, anchor))
        trailing = _comment(statements, place + 1, trailing=True)
        if self.new is None:
            statements[place : place + 1 + bool(trailing)] = (
                [Comment(trailing.text)] if trailing else []
            )
        elif self.old is not None:
            statements[place] = self.new
        elif isinstance(self.new, Rule):
            while anchor and _comment(statements, place - 1, trailing=False):
                place -= 1
            statements.insert(place, self.new)
        else:
            statements.insert(place + 1 + bool(trailing), self.new)
        return replace(file, statements=tuple(statements))


def is_same(first: Statement, second: Statement) -> bool:
    """Whether these are one statement, if perhaps before and after checking or editing."""
    return first is second or (first.at is not None and first.at == second.at)


def _is_outdated(statement: Statement) -> bool:
    return isinstance(statement, Comment) and statement.text.startswith(AS_LEARNED)


def _comment(statements: list[Statement], place: int, trailing: bool) -> Comment | None:
    found = statements[place] if 0 <= place < len(statements) else None
    return found if isinstance(found, Comment) and found.trailing == trailing else None
