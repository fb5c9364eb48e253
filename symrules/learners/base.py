"""What every learner is: a dataclass of options with a `learn` method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from typing import Any, ClassVar, TypeVar

import numpy as np

from symrules.errors import OptionError
from symrules.learners.arrays import Integers
from symrules.learners.associations import with_gap_flags
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import RuleList
from symrules.schema import Label

UNLIMITED = 2**31 - 1

FilePath = str | PathLike[str]
_T = TypeVar("_T")


@dataclass(frozen=True)
class Allowed:
    """The values that an option takes: in words, and as a test."""

    wording: str
    admits: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(
            f"{self.wording}, or {other.wording}",
            lambda value: self.admits(value) or other.admits(value),
        )


def whole(least: int, most: int = UNLIMITED) -> Allowed:
    span = f"of at least {least}" if most == UNLIMITED else f"from {least} to {most}"
    return Allowed(
        f"a whole number {span}",
        lambda value: _is_number(value, Integral) and least <= value <= most,
    )


def between(low: float, high: float) -> Allowed:
    return Allowed(
        f"a number above {low:g} and below {high:g}",
        lambda value: _is_number(value, Real) and low < value < high,
    )


def one_of(*choices: str) -> Allowed:
    return Allowed(" or ".join(choices), lambda value: isinstance(value, str) and value in choices)


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _one_or_many(wording: str, *kinds: type) -> Allowed:
    def admits(value: Any) -> bool:
        values = value if isinstance(value, list | tuple) else [value]
        return all(isinstance(each, kinds) for each in values)

    return Allowed(f"{wording} or a list of them", admits)


NONE = Allowed("none", lambda value: value is None)
FLAG = Allowed("true or false", lambda value: isinstance(value, bool | np.bool_))
_GENERATOR = Allowed(
    "a numpy generator",
    lambda value: isinstance(value, np.random.Generator | np.random.RandomState),
)
CLASS = Allowed("a class", lambda value: isinstance(value, Label | np.generic))
DIRECTIONS = Allowed(
    '1 or -1 by column, as in {"debt": 1, "income": -1}',
    lambda value: (
        isinstance(value, Mapping)
        and all(isinstance(name, str) and whole(-1, 1).admits(sign) for name, sign in value.items())
    ),
)
_ANYTHING = Allowed("anything", lambda value: True)  # Loading it gives the better message.
_COLUMN = Allowed("a column", lambda value: isinstance(value, str))
_LINKS = Allowed(
    'columns in pairs, as in {"payments.account": "account_id"}',
    lambda value: (
        isinstance(value, Mapping) and all(map(_COLUMN.admits, (*value, *value.values())))
    ),
)
_WEIGHTS = Allowed("a weight for each class", lambda value: isinstance(value, Mapping))


def option(default: _T, allowed: Allowed) -> _T:
    """A field of a learner, with the values that `validate` admits."""
    return field(default=default, metadata={"allowed": allowed})


@dataclass(frozen=True)
class Caps:
    """The most rules, and conditions over all of them, that a learner may return."""

    rules: int = UNLIMITED
    conditions: int = UNLIMITED


@dataclass(frozen=True)
class Learned:
    """What a learner returns. Training decodes it into rules that people read.

    Attributes
    ----------
    rule_list
        None only for a scorecard, or if `details` holds a predictor instead.
    details
        An estimator shows each as the attribute `name_`.
    outcomes
        What the rules' labels index, if not the classes of the examples.
    decided
        The position of the rule that decides each row, if known; it saves evaluating the rules.
    """

    rule_list: RuleList | None
    details: dict[str, Any] = field(default_factory=dict)
    outcomes: tuple[Label, ...] = ()
    decided: Integers | None = field(default=None, compare=False)


@dataclass(kw_only=True, eq=False, repr=False)
class Learner:
    """The options that all learners take. Training applies them, so `learn` need not.

    Parameters
    ----------
    random_state
        The seed.
    max_rules, max_conditions
        Caps on the model's `n_rules` and `n_conditions`.
    class_weight
        "balanced", or a weight by class; multiplies the sample weights.
    knowledge
        `.rules` and `.pl` files of concepts, features, expert rules and `never` lines.
    trust
        Whether to run `.pl` files without vetting them.
    ignore
        Columns that no learned rule may test. Knowledge may still read them.
    keep_identifiers
        Whether rules may test columns that look like identifiers.
    related
        Tables and Prolog facts that rules may join the rows to: a file, a folder, a list of them,
        a dict of frames by name, or what `load_related` gave.
    links
        Joins to use in place of those found, as in {"payments.account": "account_id"}.
    as_of
        The date column before which a row may see related rows, or "none" to see them all.
    """

    is_regressor: ClassVar[bool] = False
    has_steps: ClassVar[bool] = False  # Whether a replay of its fit gives a trace.
    gives_odds: ClassVar[bool] = False  # If so, it sees every row, and no class weights.

    random_state: Any = option(0, whole(0, 2**63 - 1) | _GENERATOR | NONE)
    max_rules: int | None = option(None, whole(0) | NONE)
    max_conditions: int | None = option(None, whole(0) | NONE)
    class_weight: str | Mapping[Label, float] | None = option(
        None, one_of("balanced") | _WEIGHTS | NONE
    )
    knowledge: FilePath | Sequence[FilePath] | None = option(
        None, _one_or_many("a path", str, PathLike) | NONE
    )
    trust: bool = option(False, FLAG)
    ignore: str | Sequence[str] | None = option(None, _one_or_many("a column", str) | NONE)
    keep_identifiers: bool = option(False, FLAG)
    related: Any = option(None, _ANYTHING)
    links: Mapping[str, str] | None = option(None, _LINKS | NONE)
    as_of: str | None = option(None, _COLUMN | NONE)

    def validate(self) -> None:
        for each in fields(self):
            allowed, value = each.metadata["allowed"], getattr(self, each.name)
            if not allowed.admits(value):
                raise OptionError(f"{each.name} cannot be {value!r}; give {allowed.wording}")

    def prepare(self, examples: Examples, rng: np.random.Generator) -> Examples:
        """The examples with any derived columns that `learn` should get."""
        return with_gap_flags(examples, self.is_regressor)

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        """Coded rules within the caps. There is at least one row; all chance comes from `rng`."""
        raise NotImplementedError
