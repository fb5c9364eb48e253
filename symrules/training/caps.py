"""Keeping the whole model, with expert rules and bans, within max_rules and max_conditions."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from symrules.errors import OptionError
from symrules.learners.base import UNLIMITED, Caps, Learned, Learner
from symrules.learners.decoding import decode
from symrules.learners.examples import Examples
from symrules.learners.scorecard.card import LearnedScorecard
from symrules.model import Model
from symrules.program import Program
from symrules.rules import ALWAYS, Rule
from symrules.training.prior import Prior
from symrules.training.replay import Replay
from symrules.training.scores import Draft, Flagging, number_score

if TYPE_CHECKING:
    from symrules.training.relational import RelationalTests


def learn_within_caps(
    learner: Learner,
    prior: Prior,
    examples: Examples | None,
    preference: list[Any],
    flagging: Flagging | None,
    relational: "RelationalTests | None",
) -> tuple[Program | None, Learned, Replay | None]:
    """Expert rules and bans count against the caps; the learner has what they leave."""
    limits = np.array([_cap(learner.max_rules), _cap(learner.max_conditions)])
    room = np.where(limits == UNLIMITED, limits, limits - _size(prior.program))
    if examples is not None:
        examples = learner.prepare(examples, seeded_generator(learner.random_state))
    while True:
        caps = Caps(*np.maximum(room, 0).tolist())
        if examples is not None:
            rng = seeded_generator(learner.random_state)
            replay = Replay(learner, examples, caps, rng) if learner.has_steps else None
            learned = learner.learn(examples, caps, rng)
            rules, learned = _draft(prior, examples, learned, flagging)
            rules = relational.written_out(rules) if relational else rules
        else:
            learned, rules, replay = Learned(None), (Rule(ALWAYS, preference[0]),), None
        if not rules:
            if learner.knowledge or relational:
                given = "knowledge" if learner.knowledge else "related data"
                raise OptionError(f"{given} needs a rule learner, not a scikit-learn classifier")
            return None, learned, replay
        program = prior.joined_with(rules, preference)
        excess = np.maximum(_size(program) - limits, 0) if limits.min() < UNLIMITED else 0 * limits
        if not excess.any():
            return program, learned, replay
        own = _size(replace(program, file=replace(program.file, statements=rules)))
        if not own.any():
            raise OptionError(
                "the expert rules and bans alone need {} rules and {} conditions; "
                "raise max_rules or max_conditions".format(*_size(program))
            )
        # Bans add tests to the learned rules, so the excess grows with them: shrink in proportion.
        room = np.where(excess > 0, np.minimum(own, room) * limits // (limits + excess), room)


def _draft(prior: Prior, examples: Examples, learned: Learned, flagging: Flagging | None) -> Draft:
    if not isinstance(learned, LearnedScorecard):
        return decode(examples, learned), learned
    return (flagging.draft if flagging else number_score)(prior, examples, learned)


def _cap(option: int | None) -> int:
    return UNLIMITED if option is None else int(option)


def _size(program: Program) -> NDArray[np.int64]:
    model = Model(program)
    return np.array([model.n_rules, model.n_conditions])


def seeded_generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(UNLIMITED)
    return np.random.default_rng(random_state)
