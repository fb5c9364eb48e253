"""From a table to a model: all that surrounds a learner, the same for each of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from symrules.analysis.counting import with_all_counts
from symrules.analysis.identifiers import leave_out_identifiers
from symrules.data.labels import DEFAULT_NAME, Labels, to_labels
from symrules.data.table import Table
from symrules.engines.decider import Decider
from symrules.engines.decisions import Decisions, RuleAnswers
from symrules.engines.related import load_related
from symrules.errors import OptionError, notice, quoted, suggestion
from symrules.language.fingerprint import sealed
from symrules.learners.base import Learner
from symrules.learners.recla.steps import trials_trace
from symrules.learners.trace import Trace
from symrules.model import Model
from symrules.program import PrologFile
from symrules.schema import Target
from symrules.training.caps import learn_within_caps, seeded_generator
from symrules.training.classes import notice_classes_never_given, two_classes, with_positive
from symrules.training.directions import directed, require_directions_kept
from symrules.training.prior import Prior
from symrules.training.replay import NO_STEPS, Replay
from symrules.training.rows import class_factors, examples_of, usable_rows, with_factors
from symrules.training.scores import Flagging, cut_figures
from symrules.training.targets import notice_leaks, require_repeating_classes
from symrules.training.task import as_list

if TYPE_CHECKING:
    from symrules.training.relational import RelationalTests


@dataclass(frozen=True)
class Trained:
    """`model` is None only if the learner gave a predictor in `details`, and no rules."""

    model: Model | None
    details: dict[str, Any]
    replay: Replay | None = None

    def trace(self) -> Trace:
        """The learner's steps; or no lines, and a notice, if it shows none."""
        if self.replay:
            return self.replay.trace()
        if "trace" in self.details:
            return trials_trace(self.details)
        notice(NO_STEPS)
        return Trace()


def train(
    learner: Learner, table: Table, labels: Labels, weights: Any = None, *, is_trial: bool = False
) -> Trained:
    """Learn a model, with the learner's knowledge, caps and class weights applied.

    A trial is one of many fits, such as a fold's, so its cut gets no notice and is never refused.
    """
    learner.validate()
    if learner.is_regressor:
        labels = to_labels(labels, numeric=True)
    # Identifiers are sought in all the rows: leaving some out would put holes in a row counter.
    whole = table = replace(table, related=related_data(learner))
    table, labels, weights = usable_rows(table, labels, weights)
    if not learner.is_regressor:
        require_repeating_classes(labels, weights)
    target = Target(labels.name, () if learner.is_regressor else labels.classes, labels.reading)
    is_named = labels.name != DEFAULT_NAME
    relational = _relational_tests(learner, table, labels.name if is_named else None)
    hidden = partial(_hidden_columns, learner, whole, relational.keys if relational else ())
    prior = Prior(as_list(learner.knowledge), table, target, hidden, is_named, learner.trust)
    pair = two_classes(learner, labels, weights)
    learner = with_positive(learner, labels, weights)
    learner = directed(learner, prior, labels.classes[pair[0]] if pair else None)
    factors = class_factors(learner, labels, weights)
    search_weights, flagging = with_factors(factors, labels, weights), None
    if relational:
        withheld = {*table.cells} - {*prior.testable} | {*prior.directed_columns}
        guide = weights if learner.gives_odds else search_weights
        found = relational.search(labels, guide, withheld, seeded_generator(learner.random_state))
        prior.offer([each.cells for each in found], [each.cost for each in found])
    if not learner.gives_odds:
        examples = examples_of(prior, labels, search_weights, prior.rows_left())
    elif pair:
        # The odds hold for every row, whichever rule decides it. Class weights only move the cut.
        examples = examples_of(prior, labels, weights, None)
        miss_cost = 1.0 if factors is None else factors[pair[0]] / factors[pair[1]]
        goal = getattr(learner, "cut", None)
        flagging = Flagging(*pair, goal, miss_cost, weights is not None, is_trial)
    else:
        examples = None
    by_weight = np.argsort(-np.bincount(labels.indices, search_weights), kind="stable")
    preference = [labels.classes[index] for index in by_weight]

    program, learned, replay = learn_within_caps(
        learner, prior, examples, preference, flagging, relational
    )
    if program is None:
        return Trained(None, learned.details)
    if learner.knowledge or relational or target.is_numeric or learned.decided is None:
        decisions = Decider(program).in_numpy(prior.table, has_concepts=True)
    else:
        decisions = Decisions(RuleAnswers(program), learned.decided, prior.table)
    require_directions_kept(learner, program)
    program = with_all_counts(program, decisions, labels, weights)
    if (cut := learned.details.get("cut")) and program.file.score_rules and not is_trial:
        figures = cut_figures(cut, weights is not None)
        notice(f"the cut is at {cut.points} points, and flags {figures}")
    if not (target.is_numeric or (cut and is_trial)):
        notice_classes_never_given(learner, program, labels)
    read = (name for name in decisions.program.input_names() if name in table.cells)
    notice_leaks(program, table.select(read), labels)
    return Trained(Model(sealed(program)), learned.details, replay)


def related_data(learner: Learner) -> Any:
    """The learner's related data, loaded; or None."""
    if learner.related is not None:
        return load_related(learner.related, trust=learner.trust)
    if learner.links or learner.as_of not in (None, "none"):
        raise OptionError("--link and --as-of speak of related data; give it with --related PATH")
    return None


def _relational_tests(
    learner: Learner, table: Table, target: str | None
) -> "RelationalTests | None":
    if table.related is None:
        return None
    from symrules.training.relational import RelationalTests

    return RelationalTests(learner, table, target)


def _hidden_columns(
    learner: Learner, table: Table, keys: Sequence[str], knowledge: Sequence[PrologFile]
) -> set[str]:
    """The columns that no learned rule may test."""
    ignored = as_list(learner.ignore)
    for name in ignored:
        if name not in table.cells:
            raise OptionError(f"no column {quoted(name)} to ignore{suggestion(name, table.cells)}")
    ignored += keys
    found = [] if learner.keep_identifiers else leave_out_identifiers(table, ignored, knowledge)
    return {*ignored, *found}
