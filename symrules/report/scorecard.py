"""Scores as points tables, and the directions that a model claims."""

from collections.abc import Iterator

from symrules.analysis.evaluation import Evaluation
from symrules.language.printer import print_label
from symrules.program import Program
from symrules.report.markup import Html, capitalised, condition, tag
from symrules.rules import Constant, Direction, Score, ScoreRule, names_in

_ARROWS = {True: "↗", False: "↘"}


def points_tables(program: Program, scores: Evaluation) -> Iterator[Html]:
    """A table for each score, with the rules on the same columns together."""
    for score in program.file.scores.values():
        if len(program.file.scores) > 1:
            yield tag("h3", score.name)
        yield tag("p", _introduction(score))
        yield tag("div", _points_table(program, score, scores), class_="wide")


def directions(program: Program) -> Iterator[Html]:
    if claims := program.file.directions:
        yield tag("p", "These hold for all known values, unless the findings leave one open.")
        yield tag("ul", *(tag("li", _claim(program, each)) for each in claims), class_="directions")


def _claim(program: Program, direction: Direction) -> str:
    subject = "the prediction"
    if not program.target.is_numeric:
        subject = f"the tendency to {print_label(direction.outcome)}"
    never = "falls" if direction.rising else "rises"
    return f"{_ARROWS[direction.rising]} As {direction.column} rises, {subject} never {never}."


def _introduction(score: Score) -> str:
    text = f"Start at {_number(score.base)}, and add the amount of each line that holds."
    if score.bounds:
        text += " The sum is kept from {} to {}.".format(*map(_number, score.bounds))
    if score.odds:
        text += (
            f" The odds of {print_label(score.odds.outcome)} are even at 0, "
            f"and double with every {_number(score.odds.doubling)}."
        )
    return text


def _number(constant: Constant) -> str:
    return constant.spelling or f"{constant.number:.15g}"


def _points_table(program: Program, score: Score, scores: Evaluation) -> Html:
    rules, figures = program.file.score_rules, scores.score_figures()
    by_columns: dict[frozenset[str], list[int]] = {}
    for index, rule in enumerate(rules):
        if rule.score == score.name:
            by_columns.setdefault(frozenset(_columns(rule)), []).append(index)
    amounts = (rule.amount for rule in rules if rule.score == score.name)
    largest = max((abs(each.number) for each in amounts if isinstance(each, Constant)), default=0)
    arrows = {each.column: f" {_ARROWS[each.rising]}" for each in program.file.directions}

    def line(index: int, heading: Html) -> Html:
        result, term = scores.score_rules[index], rules[index].amount
        amount = f"{term.number:+.15g}" if isinstance(term, Constant) else result.amount
        return tag(
            "tr",
            heading,
            tag("td", result.rule, class_="name"),
            tag("td", condition(result.condition) if result.condition else "always"),
            tag("td", amount, class_="figure amount"),
            tag("td", _bar(rules[index], largest)),
            *(tag("td", column[index], class_="figure") for column in figures.values()),
        )

    def group(indices: list[int]) -> Html:
        names = ", ".join(name + arrows.get(name, "") for name in _columns(rules[indices[0]]))
        heading = tag("th", names, scope="rowgroup", rowspan=len(indices))
        return tag("tbody", line(indices[0], heading), *(line(i, Html()) for i in indices[1:]))

    header = tag(
        "tr",
        *(tag("th", name, scope="col") for name in ("Column", "Rule", "If")),
        tag("th", "Add", scope="col", class_="figure"),
        tag("td"),
        *(tag("th", capitalised(name), scope="col", class_="figure") for name in figures),
    )
    return tag("table", tag("thead", header), *map(group, by_columns.values()), class_="points")


def _columns(rule: ScoreRule) -> dict[str, None]:
    return dict.fromkeys([*names_in(rule.body), *names_in(rule.amount)])


def _bar(rule: ScoreRule, largest: float) -> Html:
    """It starts in the middle, and goes right for an amount above 0."""
    if not (isinstance(rule.amount, Constant) and largest):
        return Html()
    share = rule.amount.number / largest / 2
    place = f"margin-left: {0.5 + min(share, 0):.1%}; width: {abs(share):.1%}"
    return tag("div", tag("span", class_="up" if share > 0 else "down", style=place), class_="bar")
