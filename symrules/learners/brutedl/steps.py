"""BruteDL's steps in words."""

from collections.abc import Callable, Iterator, Sequence

from symrules.learners.brutedl.pool import Found, Pool, Removal, laplace
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule
from symrules.learners.trace import rule_text, step, weight_text
from symrules.support.wording import counted

Coder = Callable[[Found], CodedRule]


def _text(examples: Examples, found: Found, coded: Coder) -> str:
    right, covered = weight_text(found.right), weight_text(found.covered)
    return f"{rule_text(examples, *coded(found))} (right on {right}/{covered})"


@step
def searched(
    examples: Examples, n_tests: int, pool: Pool, coded: Coder, n_classes: int
) -> Iterator[str]:
    stored = counted(len(pool.rules), "minimal rule")
    yield f"Search {counted(n_tests, 'test')} to depth {pool.depth}, and store {stored}"
    for found in pool.rules:
        accuracy = laplace(found.right, found.covered, n_classes)
        yield f"  {_text(examples, found, coded)}: Laplace accuracy {accuracy:.3f}"


@step
def removed(
    examples: Examples, removals: Sequence[Removal], coded: Coder, critical: float
) -> Iterator[str]:
    count = counted(len(removals), "rule")
    yield f"The homogeneity test (chi-squared above {critical:.2f}) removes {count}"
    for rule, specialisation, statistic in removals:
        yield f"  remove {_text(examples, rule, coded)}: chi-squared {statistic:.2f}"
        yield f"    against its specialisation {_text(examples, specialisation, coded)}"
