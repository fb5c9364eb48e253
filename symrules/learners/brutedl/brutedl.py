"""BruteDL: an exhaustive search for the homogeneous rules that are best for some row."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from symrules.errors import notice
from symrules.learners.base import FLAG, Caps, Learned, Learner, between, one_of, option, whole
from symrules.learners.brutedl import steps
from symrules.learners.brutedl.conjunctions import MAX_DEPTH, Criteria
from symrules.learners.brutedl.pool import (
    Found,
    Pool,
    Removal,
    fill_pool,
    refuted_by_data,
    refuted_by_pool,
)
from symrules.learners.brutedl.space import Space, candidate_tests, make_space
from symrules.learners.decoding import condition_of
from symrules.learners.examples import Examples
from symrules.learners.rule_lists import CodedRule, RuleList, tightest
from symrules.learners.trimming import within_caps
from symrules.learners.weights import with_case_weights
from symrules.rules import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class BruteDL(Learner):
    """After Segal and Etzioni, "Learning Decision Lists Using Homogeneous Rules", AAAI 1994.

    It visits every conjunction of up to `max_depth` tests, and keeps for each row the covering
    rule of highest Laplace accuracy. A rule must be minimal (each test changes its accuracy
    significantly) and homogeneous (no specialisation does).

    The details are `depth`, to which the search was complete, and `removed`: for each rule that
    failed the homogeneity test, a dict of `rule`, `specialisation` and `chi_squared`.

    This is no exact reproduction. The chi-squared test, its level, the depth and the choice of
    thresholds are ours, and by default homogeneity is judged among the stored rules, as Lin (1996)
    describes it. Under a cap, it loses the rules and final tests that help least.

    Parameters
    ----------
    max_depth
        The most tests in a rule.
    store
        "all" is Lin's variant, which keeps every rule that passes both tests, best or not.
    homogeneity
        "data" admits a rule only if no single added test changes its accuracy significantly.
    alpha
        The significance level of both tests.
    min_cover
        The fewest rows that a rule may cover.
    max_cuts, max_values
        The most thresholds tried on an ordered column, and categories (the commonest) on another.
    budget
        The most work, in words of 64 rows read. The search stops at the depth that it can
        complete, with a notice.
    max_stored
        The most rules that `store="all"` may hold; it limits the depth in the same way.
    prune
        Whether to skip the parts of the search that cannot change its result.
    """

    has_steps = True

    max_depth: int = option(3, whole(1, MAX_DEPTH))
    store: str = option("best", one_of("best", "all"))
    homogeneity: str = option("stored", one_of("stored", "data"))
    alpha: float = option(0.05, between(1e-300, 1))
    min_cover: int = option(1, whole(1))
    max_cuts: int = option(10, whole(1))
    max_values: int = option(100, whole(1))
    budget: float = option(1e10, between(0, math.inf))
    max_stored: int = option(100_000, whole(1))
    prune: bool = option(True, FLAG)

    def learn(self, examples: Examples, caps: Caps, rng: np.random.Generator) -> Learned:
        examples = with_case_weights(examples)
        tests = candidate_tests(examples, self.max_cuts, self.max_values)
        space = make_space(examples, tests)
        pool, removals = self._search(space, min(self.max_depth, caps.conditions))
        removed = {removal.rule for removal in removals}

        def coded(found: Found) -> CodedRule:
            body = tightest(tests[index] for index in found.tests)
            return CodedRule(body, space.labels.item(found.label))

        def shown(found: Found) -> Rule:
            body, label = coded(found)
            return Rule(condition_of(examples, body), examples.classes[label])

        steps.searched(examples, len(tests), pool, coded, len(space.labels))
        steps.removed(examples, removals, coded, self._critical)
        rules = [coded(found) for found in pool.rules if found not in removed]
        rule_list = RuleList(rules, examples.commonest()[0])
        reasons = [
            {"rule": shown(rule), "specialisation": shown(special), "chi_squared": statistic}
            for rule, special, statistic in removals
        ]
        details = {"depth": pool.depth, "removed": reasons}
        return Learned(within_caps(examples, rule_list, caps), details)

    @property
    def _critical(self) -> float:
        """The value of chi-squared above which a difference is significant."""
        return NormalDist().inv_cdf(self.alpha / 2) ** 2

    def _search(self, space: Space, depth: int) -> tuple[Pool, list[Removal]]:
        critical = self._critical
        on_data, keeps_all = self.homogeneity == "data", self.store == "all"
        criteria = Criteria(float(self.min_cover), critical, keeps_all, on_data, bool(self.prune))
        pool = fill_pool(space, criteria, depth, self.budget, self.max_stored)
        if pool.depth < depth:
            limit = "max_stored" if pool.is_full else "budget"
            notice(
                f"BruteDL searched rules of up to {pool.depth} of {depth} tests; "
                f"to go deeper, raise {limit} or lower max_cuts"
            )
        if not on_data:
            return pool, refuted_by_pool(space, critical, pool.rules)
        # What this test kept out is what a search without it finds.
        criteria = criteria._replace(tests_extensions=False)
        unchecked = fill_pool(space, criteria, pool.depth, self.budget, self.max_stored)
        return pool, list(refuted_by_data(space, critical, unchecked.rules))
