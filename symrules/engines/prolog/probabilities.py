"""A program's class probabilities, as the clauses of `probability/3`."""

from symrules.engines.probabilities import rule_probabilities, why_no_probabilities
from symrules.engines.prolog import terms
from symrules.engines.prolog.predicates import is_in_knowledge, predicate_for
from symrules.program import Program

_HEADING = """\
%!  probability(+Case, ?Class, -P) is nondet.
%
%   P is the probability of Class, {}.
"""
_REFUSAL = """\
probability(_, _, _) :-
    Reason = {reason},
    throw(error(existence_error('probability of', {target}), context(_, Reason)))."""
_FROM_COUNTS = """\
probability(Case, Class, P) :-
    symrules_check_name(class, Class),
    classify(Case, _, Rule),
    symrules_probabilities(Rule, Pairs),
    member(Class-P, Pairs).
"""
_FROM_ODDS = """\
probability(Case, Class, P) :-
    symrules_check_name(class, Class),
    classify(Case, _),
    {score}(Case, Points),
    Doublings is float(Points) / {doubling},
    symrules_share(Doublings, For),
    symrules_share(0 - Doublings, Against),
    member(Class-P, {pairs}).

symrules_share(Doublings, P) :-
    (   Doublings > -1024               % or the power would overflow
    ->  P is 1.0 / (1.0 + 2.0 ** (0 - Doublings))
    ;   P = 0.0
    )."""


def offers_probability(program: Program) -> bool:
    """Knowledge or a relation with the same name takes its place."""
    return not (is_in_knowledge(program, "probability") or "probability" in program.file.relations)


def probability_clauses(program: Program) -> str:
    if not offers_probability(program):
        return ""
    if reason := why_no_probabilities(program):
        refusal = _REFUSAL.format(reason=terms.atom(reason), target=terms.atom(program.target.name))
        return f"{_HEADING.format('which this model cannot give')}\n{refusal}\n"
    if program.file.odds_score:
        return f"{_HEADING.format('from the odds of the score')}\n{_from_odds(program)}\n"
    heading = _HEADING.format("from the counts of the rule that decides Case")
    return f"{heading}\n{_FROM_COUNTS}\n{_facts(program)}\n"


def _from_odds(program: Program) -> str:
    score = program.file.odds_score
    assert score is not None and score.odds is not None
    shares = dict(zip(program.odds_classes, ("For", "Against"), strict=True))
    return _FROM_ODDS.format(
        score=terms.atom(predicate_for(score.name)),
        doubling=terms.number(score.odds.doubling.number),
        pairs=_pairs(program, [shares.get(i, "0.0") for i in range(len(program.target.classes))]),
    )


def _facts(program: Program) -> str:
    table = rule_probabilities(program)
    assert table is not None
    rows = (_pairs(program, [*map(terms.label, row)]) for row in table.tolist())
    return "\n".join(
        f"symrules_probabilities({terms.atom(name)}, {pairs})."
        for name, pairs in zip(program.file.rule_names, rows, strict=True)
    )


def _pairs(program: Program, probabilities: list[str]) -> str:
    classes = (terms.operand(terms.label(each)) for each in program.target.classes)
    return f"[{', '.join(map('-'.join, zip(classes, probabilities, strict=True)))}]"
