"""Carrying an update back to the file that people wrote, so that its `use` lines stay."""

from dataclasses import replace
from pathlib import Path

from symrules.errors import notice
from symrules.language.parser import parse_file
from symrules.language.printer import print_file
from symrules.language.saving import moved, text_in
from symrules.program import Program
from symrules.rules import Declaration, Rule, RuleFile, ScoreRule, Statement
from symrules.support.files import read_source
from symrules.updating.report import UpdateReport


def updated_text(path: Path, new: Program, report: UpdateReport, folder: Path) -> str:
    """The text, for a file in `folder`, of an update of the model that was loaded from `path`."""
    text = read_source(path)
    file = parse_file(text, str(path))
    if not report.changes:
        is_in_place = folder.resolve() == path.parent.resolve()
        return text if is_in_place else print_file(moved(file, path.parent, folder))
    if any(
        _has_counts(each) and each.at and each.at.source != str(path)
        for each in new.file.statements
    ):
        notice(
            "the knowledge has rules or columns that need counts, so it is copied into the model"
        )
        return text_in(folder, new)
    for change in report.changes:
        file = change.applied(file)
    return print_file(moved(_with_counts_of(new.file, file), path.parent, folder))


def _has_counts(statement: Statement) -> bool:
    if isinstance(statement, Declaration):
        return bool(statement.subject.counts)
    return isinstance(statement, Rule | ScoreRule)


def _with_counts_of(counted: RuleFile, file: RuleFile) -> RuleFile:
    rules = (each for each in counted.statements if isinstance(each, Rule | ScoreRule))
    subjects = {each.name: each for each in counted.declared}

    def renewed(statement: Statement) -> Statement:
        if isinstance(statement, Declaration):
            return Declaration(subjects[statement.subject.name])
        return next(rules) if isinstance(statement, Rule | ScoreRule) else statement

    return replace(counted, statements=tuple(map(renewed, file.statements)))
