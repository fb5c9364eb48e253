"""A program as one SQL expression, for its prediction, rule, points or probability."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from symrules.data.cells.matching import Categories, loose_key
from symrules.engines.bans import unproved_bans
from symrules.engines.probabilities import noted_counts, rule_probabilities
from symrules.errors import RuleError, listed, notice, quoted
from symrules.export.sql.conditions import Writer
from symrules.export.sql.declarations import write_declarations
from symrules.export.sql.dialects import (
    PORTABLE,
    POSTGRESQL,
    Dialect,
    dialect_named,
    with_exact_keys,
)
from symrules.language import core
from symrules.language.lowering import lower
from symrules.program import Program
from symrules.rules import Ban
from symrules.schema import Label, label_key, plain_text

COLUMNS = ("prediction", "rule", "points", "probability")

# PostgreSQL and MySQL stop at a power of 2 that no double can hold.
_MOST_DOUBLINGS = 1000


def to_sql(
    program: Program,
    column: str = "prediction",
    dialect: str | None = None,
    positive: Label | None = None,
    exact_keys: bool = False,
) -> str:
    """The expression that gives one of the `COLUMNS` for a row."""
    named = dialect_named(dialect)
    sql = with_exact_keys(named) if exact_keys else named
    if positive is not None and column != "probability":
        raise RuleError("a positive class is only for the column probability")
    match column:
        case "prediction":
            expression = _prediction(program, sql)
        case "rule":
            names = program.file.rule_names
            expression = case_expression(program, names, sql, bans=unproved_bans(program))
        case "points":
            expression = points_expression(program, sql)
        case "probability":
            expression = _probability(program, sql, positive)
        case _:
            known = ", ".join(COLUMNS)
            raise RuleError(f"SQL gives no column {quoted(str(column))}; use one of {known}")
    if sql.transpiled_to:
        from symrules.export.sql.transpiling import transpiled

        expression = transpiled(expression, sql.transpiled_to)
    if named is not POSTGRESQL:
        _notice_twins(program)
    is_plain_list = not (program.file.scores or program.file.relations)
    can_be_imported = column == "prediction" and sql.naming == "with" and is_plain_list
    declarations = write_declarations(program) if can_be_imported else ""
    return f"/* {sql.heading} */\n{expression}\n{declarations}"


def case_expression(
    program: Program,
    results: Sequence[Label | core.Score],
    dialect: Dialect = PORTABLE,
    identifier: Callable[[str], str] | None = None,
    bans: Sequence[Ban] = (),
) -> str:
    """The expression that gives the deciding rule's entry in `results`, or NULL against a ban."""
    lowered = lower(program)
    scores = [result for result in results if isinstance(result, core.Score)]
    writer = Writer(program, [*lowered.rules, *lowered.bans, *scores], dialect, identifier)
    banned = defaultdict(list)
    for ban in bans:
        banned[label_key(ban.outcome)].append(lowered.condition(ban.body))
    texts = [
        writer.unless(
            banned[label_key(rule.outcome)],
            writer.term(result) if isinstance(result, core.Score) else writer.label(result),
        )
        for rule, result in zip(program.rules, results, strict=True)
    ]
    return writer.steps.around(writer.decision(lowered.rules, texts))


def points_expression(
    program: Program, dialect: Dialect = PORTABLE, identifier: Callable[[str], str] | None = None
) -> str:
    if program.file.main_score is None:
        raise RuleError("these rules have no score, so no points; ask for the prediction or rule")
    score = lower(program).scores[program.file.main_score.name]
    writer = Writer(program, [score], dialect, identifier)
    points = writer.term(score)
    return writer.steps.around(points if program.file.target_score else dialect.as_integer(points))


def _prediction(program: Program, sql: Dialect) -> str:
    outcomes: list[Label | core.Score] = [rule.outcome for rule in program.rules]
    if len({float if type(outcome) is int else type(outcome) for outcome in outcomes}) > 1:
        # An expression has one type, so a `refer` band makes text of 0 and 1.
        outcomes = [plain_text(rule.outcome) for rule in program.rules]
        if len(set(outcomes)) < len({label_key(rule.outcome) for rule in program.rules}):
            raise RuleError(
                "an SQL expression has one type, and as text two of the rules' outcomes would be "
                "the same; rename one"
            )
    if program.file.target_score:
        outcomes[-1] = lower(program).scores[program.file.target_score.name]
    return case_expression(program, outcomes, sql, bans=unproved_bans(program))


def _probability(program: Program, sql: Dialect, positive: Label | None) -> str:
    if program.target.is_numeric:
        raise RuleError("these rules predict a number, so no probability; ask for the prediction")
    score = program.file.odds_score
    if score is None or score.odds is None:
        if (by_rule := rule_probabilities(program)) is None:
            raise RuleError(
                "a probability needs a score that states its odds, or counts that match the "
                "rules; renew them with recount"
            )
        return case_expression(program, by_rule[:, _class_index(program, positive)].tolist(), sql)
    favoured, against = program.odds_classes
    sign = {favoured: -1, against: 1}.get(_class_index(program, positive))
    if sign is None:
        return "0e0"
    points = lower(program).scores[score.name]
    writer = Writer(program, [points], sql)
    doublings = f"{writer.term(points)} / {sql.number(sign * score.odds.doubling.number)}"
    exponent = sql.clip(doublings, -_MOST_DOUBLINGS, _MOST_DOUBLINGS)
    return writer.steps.around(f"1 / (1 + POWER(2e0, {exponent}))")


def _class_index(program: Program, positive: Label | None) -> int:
    """The class asked for, or else the class of the odds, or else the rarer of two."""
    names = list(map(plain_text, program.target.classes))
    if positive is not None:
        index = program.class_indices.get(label_key(positive))
        if index is None and (index := Categories(names, loose_key).find(positive)) is None:
            raise RuleError(f"{quoted(plain_text(positive))} is no class; use {listed(names)}")
        return index
    if program.file.odds_score:
        return program.odds_classes[0]
    if len(names) != 2:
        raise RuleError(f"say which class is positive, of {listed(names)}")
    first, second = noted_counts(program).sum(axis=0)
    return 0 if first < second else 1


def _notice_twins(program: Program) -> None:
    used = program.names_under(program.expressions)
    twins: dict[bytes, list[str]] = {}
    for name in program.columns:
        twins.setdefault(name.encode(errors="replace").lower(), []).append(name)
    for names in twins.values():
        if len(names) > 1 and any(name in used for name in names):
            notice(
                f"the columns {listed(names)} differ only in case; PostgreSQL tells them apart, "
                "but for other databases one must be renamed"
            )
