"""From a table to a model: all that surrounds a learner, the same for each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symrules.data.labels import DEFAULT_NAME, Labels, to_labels
from symrules.data.table import Table
from symrules.engines.numpy.evaluator import Evaluator
from symrules.errors import DataError, OptionError, notice, quoted, suggestion
from symrules.language import counts
from symrules.learners.base import UNLIMITED, Caps, Learned, Learner
from symrules.learners.decoding import decode
from symrules.learners.examples import Examples, encode
from symrules.model import Model
from symrules.program import Program, PrologFile
from symrules.rules import ALWAYS, Rule
from symrules.schema import Target
from symrules.training.identifiers import leave_out_identifiers
from symrules.training.prior import Prior
from symrules.training.targets import notice_leaks, require_repeating_classes

Weights = NDArray[np.float64] | None


@dataclass(frozen=True)
class Trained:
    """`model` is None only if the learner gave a predictor in `details`, and no rules."""

    model: Model | None
    details: dict[str, Any]


def train(learner: Learner, table: Table, labels: Labels, weights: Any = None) -> Trained:
    """Learn a model, with the learner's knowledge, caps and class weights applied."""
    learner.validate()
    if learner.is_regressor:
        labels = to_labels(labels, numeric=True)
    # Before any row is left out, a column that counts the rows has no holes.
    hidden = partial(_hidden_columns, learner, table)
    table, labels, weights = _usable_rows(table, labels, weights)
    if not learner.is_regressor:
        require_repeating_classes(labels, weights)
    target = Target(labels.name, () if learner.is_regressor else labels.classes, labels.reading)
    is_named = labels.name != DEFAULT_NAME
    prior = Prior(as_list(learner.knowledge), table, target, hidden, is_named, learner.trust)
    search_weights = _with_class_weights(learner, labels, weights)
    examples = _examples(prior, labels, search_weights)
    by_weight = np.argsort(-np.bincount(labels.indices, search_weights), kind="stable")
    preference = [labels.classes[index] for index in by_weight]

    program, learned = _learn_within_caps(learner, prior, examples, preference)
    if program is None:
        return Trained(None, learned.details)
    decided = None if learner.knowledge or target.is_numeric else learned.decided
    if decided is None:
        decided = Evaluator(program, prior.table).decide()
    program = counts.with_counts(program, decided, labels.indices, weights)
    notice_leaks(program, table, labels)
    return Trained(Model(counts.sealed(program)), learned.details)


def _usable_rows(table: Table, labels: Labels, weights: Any) -> tuple[Table, Labels, Weights]:
    """Those with a label and some weight."""
    if len(labels.indices) != table.n_rows:
        raise DataError(f"X has {table.n_rows} rows, but y has {len(labels.indices)}")
    usable = labels.indices >= 0
    n_unlabelled = table.n_rows - int(np.count_nonzero(usable))
    if n_unlabelled == table.n_rows:
        raise DataError(f"no row has a value of {quoted(labels.name)}, so there is none to learn")
    if n_unlabelled:
        notice(f"left out {n_unlabelled:,} of {table.n_rows:,} rows, with no {quoted(labels.name)}")
    if weights is not None:
        weights = _checked_weights(weights, table.n_rows)
        usable &= weights > 0
        if not usable.any():
            raise DataError("every sample weight is zero; at least one must be positive")
    if usable.all():
        return table, labels, weights
    rows = np.flatnonzero(usable)
    return table.take(rows), labels.take(rows), None if weights is None else weights[rows]


def _checked_weights(weights: Any, n_rows: int) -> NDArray[np.float64]:
    try:
        array = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError):
        raise DataError("sample weights must be numbers") from None
    if array.shape != (n_rows,):
        raise DataError(f"give a sample weight for each of {n_rows} rows, not shape {array.shape}")
    if not np.all((array >= 0) & (array < 1e100)):
        raise DataError("sample weights must be finite, and not negative")
    return array


def _hidden_columns(learner: Learner, table: Table, knowledge: Sequence[PrologFile]) -> set[str]:
    """The columns that no learned rule may test."""
    ignored = as_list(learner.ignore)
    for name in ignored:
        if name not in table.cells:
            raise OptionError(f"no column {quoted(name)} to ignore{suggestion(name, table.cells)}")
    found = [] if learner.keep_identifiers else leave_out_identifiers(table, ignored, knowledge)
    return {*ignored, *found}


def as_list(option: Any) -> list[Any]:
    return [] if option is None else [*option] if isinstance(option, list | tuple) else [option]


def _with_class_weights(learner: Learner, labels: Labels, weights: Weights) -> Weights:
    given = learner.class_weight
    if given is None:
        return weights
    if learner.is_regressor:
        raise OptionError("class_weight needs classes, but the target is a number")
    if isinstance(given, Mapping):
        factors = _class_factors(given, labels)
    else:
        totals = np.bincount(labels.indices, weights)
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return factors[labels.indices] * (1.0 if weights is None else weights)


def _class_factors(given: Mapping[Any, Any], labels: Labels) -> NDArray[np.float64]:
    # From the command line every class arrives as text.
    index_of: dict[Any, int] = {str(label): i for i, label in enumerate(labels.classes)}
    index_of |= {label: index for index, label in enumerate(labels.classes)}
    factors = np.ones(len(labels.classes))
    for label, factor in given.items():
        if label not in index_of:
            hint = suggestion(str(label), map(str, labels.classes))
            raise OptionError(f"class_weight names no class {quoted(str(label))}{hint}")
        if not (isinstance(factor, int | float | np.number) and 0 < float(factor) < 1e100):
            raise OptionError(f"the weight of class {quoted(str(label))} must be above 0")
        factors[index_of[label]] = factor
    return factors


def _examples(prior: Prior, labels: Labels, weights: Weights) -> Examples | None:
    """The rows that the expert rules leave to the learner, if any."""
    table, rows = prior.table.select(prior.testable), prior.rows_left()
    if rows is not None:
        table, labels = table.take(rows), labels.take(rows)
        weights = None if weights is None else weights[rows]
    if table.n_rows == 0:
        return None
    return encode(table, labels.indices, labels.classes, weights, prior.concept_costs)


def _learn_within_caps(
    learner: Learner, prior: Prior, examples: Examples | None, preference: list[Any]
) -> tuple[Program | None, Learned]:
    """Expert rules and bans count against the caps; the learner has what they leave."""
    limits = np.array([_cap(learner.max_rules), _cap(learner.max_conditions)])
    room = np.where(limits == UNLIMITED, limits, limits - _size(prior.program))
    while True:
        caps = Caps(*np.maximum(room, 0).tolist())
        if examples is not None:
            learned = learner.learn(examples, caps, _generator(learner.random_state))
            rules = decode(examples, learned)
        else:
            learned, rules = Learned(None), (Rule(ALWAYS, preference[0]),)
        if not rules:
            if learner.knowledge:
                raise OptionError("knowledge needs a rule learner, not a scikit-learn classifier")
            return None, learned
        program = prior.joined_with(rules, preference)
        excess = np.maximum(_size(program) - limits, 0) if limits.min() < UNLIMITED else 0 * limits
        if not excess.any():
            return program, learned
        if len(rules) == 1:
            raise OptionError(
                "the expert rules and bans alone need {} rules and {} conditions; "
                "raise max_rules or max_conditions".format(*_size(program))
            )
        own = _size(replace(program, file=replace(program.file, statements=rules)))
        # Each rule dropped takes its share of the bans with it, so shrink in proportion.
        room = np.where(excess > 0, np.minimum(own, room) * limits // (limits + excess), room)


def _cap(option: int | None) -> int:
    return UNLIMITED if option is None else int(option)


def _size(program: Program) -> NDArray[np.int64]:
    model = Model(program)
    return np.array([model.n_rules, model.n_conditions])


def _generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(UNLIMITED)
    return np.random.default_rng(random_state)
