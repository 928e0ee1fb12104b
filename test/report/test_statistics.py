import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sograb_ros.pages import statistics
from sograb_ros.pages.statistics import Summary

FIRST, SECOND = [0.71, 0.74, 0.69, 0.75, 0.73], [0.66, 0.70, 0.61, 0.72, 0.60]


def test_a_means_interval_is_the_t_interval():
    summary = Summary.of(FIRST)
    low, high = stats.t.interval(0.95, 4, np.mean(FIRST), stats.sem(FIRST))
    assert (summary.mean - summary.margin, summary.mean + summary.margin) == pytest.approx(
        (low, high)
    )
    assert math.isnan(Summary.of([0.5]).margin)


@given(st.floats(0.001, 0.5), st.floats(0.01, 0.1))
def test_the_repeats_needed_are_just_enough(sd, margin):
    n = Summary(3, 0.7, sd).repeats_for(margin)
    assert stats.t.ppf(0.975, n - 1) * sd / math.sqrt(n) <= margin * (1 + 1e-9)
    assert n == 2 or stats.t.ppf(0.975, n - 2) * sd / math.sqrt(n - 1) > margin


def difference(first, second, shared=0):
    return statistics.mean_difference([(Summary.of(first), Summary.of(second))], shared)


def test_equal_samples_get_students_t_on_one_samples_freedom():
    t = stats.ttest_ind(FIRST, SECOND, equal_var=False).statistic
    assert difference(FIRST, SECOND).p == pytest.approx(2 * stats.t.sf(t, 4))
    paired = statistics.paired(np.subtract(FIRST, SECOND).tolist())
    assert paired.p == pytest.approx(stats.ttest_rel(FIRST, SECOND).pvalue)


def test_unequal_samples_and_a_shared_margin_add_in_squares():
    own = [stats.t.ppf(0.975, len(each) - 1) * stats.sem(each) for each in (FIRST, SECOND[:2])]
    estimate = difference(FIRST, SECOND[:2], 0.03)
    assert estimate.margin() == pytest.approx(math.hypot(*own, 0.03))
    assert estimate.margin(estimate.p) == pytest.approx(estimate.value)
    assert difference([1, 1], [0.9, 0.9], 0.1).p == pytest.approx(0.05)


def test_the_relabelled_variance_is_that_of_all_relabellings():
    values = np.array([0, 0, 0.8, 0.81, 0.3, 0.79, 0.8])
    chosen = map(list, combinations(range(7), 3))
    gaps = [values[some].mean() - np.delete(values, some).mean() for some in chosen]
    pair = statistics.relabelled(Summary.of(values[:3]), Summary.of(values[3:]))
    assert sum(each.sd**2 / each.n for each in pair) == pytest.approx(np.var(gaps))


def test_values_without_spread_prove_nothing():
    assert difference([0.8, 0.8], [0.81, 0.81]).p > 0.05
    assert difference([0.8, 0.8], [0.8, 0.8]).p == 1
    assert statistics.paired([0.01, 0.01]).p > 0.05


def test_closed_forms():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    pair = (Summary(5, 0.8, 0.1), Summary(5, 0.7, 0.1))
    assert statistics.hedges_g([pair]) == pytest.approx(0.903, abs=1e-3)  # Hedges' J for 8 df
    for rate in statistics.wilson(7, 9):  # each end is 1.96 of its own standard errors away
        assert abs(rate - 7 / 9) / math.sqrt(rate * (1 - rate) / 9) == pytest.approx(1.959964)
    assert statistics.wilson(0, 9) == pytest.approx((0, 1.959964**2 / (9 + 1.959964**2)))


def test_an_additive_fit_recovers_effects_despite_a_gap():
    values, rows, columns = [1, 2, 11, 12, 21], "aabbc", "xyxyx"
    (by_row, by_column), residual = statistics.additive_fit(values, [rows, columns])
    assert by_row == pytest.approx({"a": 1.5, "b": 11.5, "c": 21.5})
    assert by_column == pytest.approx({"x": 11, "y": 12})
    assert residual == pytest.approx(0, abs=1e-12)
