import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from symrules.analysis.rates import Rate, p_value

samples = st.tuples(st.integers(0, 300), st.integers(0, 300)).filter(any)


@given(samples, samples)
@example((200_000, 800_000), (41_000, 159_000))
def test_the_p_value_is_twice_the_smaller_tail_of_fishers_test(first, second):
    tail = min(fisher_exact([first, second], side).pvalue for side in ("less", "greater"))
    rates = (Rate(sample[0] / sum(sample), sum(sample)) for sample in (first, second))
    assert p_value(*rates) == pytest.approx(min(1, 2 * tail), rel=1e-6, abs=0)
