import numpy as np
import pytest
from encoded import examples_of, random_examples

from symrules.learners.scorecard.binning import N_BINS, RARE, bin_columns
from symrules.learners.scorecard.histograms import best_splits

RIDGE = 0.3


@pytest.mark.parametrize("seed", range(4))
def test_the_best_split_of_each_column_is_that_of_a_naive_search(seed):
    rng, bins = np.random.default_rng(seed), bin_columns(random_examples(seed, 300))
    residuals, curvatures = rng.normal(size=300), rng.random(300)
    term = ((rng.random(300) < 0.6) * (rng.normal(size=300) if seed % 2 else 1)).astype(np.float32)

    def worth(rows):
        return (residuals @ (term * rows)) ** 2 / (curvatures @ (term * rows) ** 2 + RIDGE)

    def gain(line, is_ordered, place):
        sides = [line == place, (line != place) & (line > 0)]
        if is_ordered and place:
            sides = [(line <= place) & (line > 0), line > place]
        return max(worth(side) + worth(~side) - worth(True) for side in sides)

    by_row = bins.of_rows.T.copy()
    gains, places = best_splits(by_row, bins.is_ordered, term, residuals, curvatures, RIDGE)
    for *column, found, place in zip(bins.of_rows, bins.is_ordered, gains, places, strict=True):
        assert found == pytest.approx(max(gain(*column, each) for each in range(RARE)), rel=1e-5)
        assert found == pytest.approx(gain(*column, place), rel=1e-5)


def test_an_ordered_bin_ends_at_its_code_and_gaps_have_their_own():
    examples = random_examples(0, 2000)
    bins = bin_columns(examples)
    for column in np.flatnonzero(bins.is_ordered):
        codes, places = examples.codes[column], bins.of_rows[column].astype(int)
        assert ((places == 0) == (codes == 0)).all()
        assert (codes <= bins.codes[column, places]).all()
        assert (codes > bins.codes[column, places - 1])[places > 0].all()


def test_one_common_value_leaves_bins_for_the_others():
    values = np.append(np.zeros(9500), np.arange(1, 501))
    bins = bin_columns(examples_of({"x": values}, values > 0))
    assert len(np.unique(bins.of_rows)) > 0.8 * N_BINS


def test_the_rarest_of_many_categories_share_a_bin():
    words = [f"rare{index}" for index in range(300)] + ["usual"] * 10
    places = bin_columns(examples_of({"word": words}, np.arange(310) % 2)).of_rows[0]
    assert np.count_nonzero(places == places[-1]) == 10
    assert np.count_nonzero(places == RARE) == 301 - (RARE - 1)
