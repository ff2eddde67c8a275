import numpy as np
import pytest
from scipy import stats

from mossae_lab.maths.intervals import (
    half_width,
    image_variance,
    pooled_freedom,
    seed_variance,
    split_variance,
    verdict,
)


def test_hand_worked_variances():
    assert split_variance(np.array([1.0, 2, 6]), 300, 100) == pytest.approx((1 / 3 + 1 / 3) * 7)
    assert seed_variance(np.array([1.0, 2, 6]), 300, 100) == pytest.approx(7 / 3)
    assert seed_variance(np.array([1.0, 2, 6]), 100, 100) == pytest.approx(7 / 2)
    assert image_variance(0.08, 100) == pytest.approx(9e-4)


def test_without_overlap_it_is_students_interval():
    differences = np.random.default_rng(0).normal(size=7)
    interval = stats.ttest_1samp(differences, 0).confidence_interval(0.9)
    reach = half_width(split_variance(differences, 1, 0), 6, 0, 0.1)
    assert reach == pytest.approx((interval.high - interval.low) / 2)


def test_two_parts_give_welchs_interval():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=4), 3 * rng.normal(size=9)
    interval = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    parts = np.array([a.var(ddof=1) / 4, b.var(ddof=1) / 9])
    reach = half_width(parts.sum(), pooled_freedom(parts, np.array([3, 8])), 0, 0.05)
    assert reach == pytest.approx((interval.high - interval.low) / 2)


def test_parts_that_are_zero_or_known_exactly():
    assert half_width(0, 2, 4, 0.05) == pytest.approx(2 * 1.959964)
    assert half_width(0, pooled_freedom(np.zeros(2), np.ones(2)), 0, 0.05) == 0


@pytest.mark.parametrize(
    ("interval", "support", "expected"),
    [
        ((1, 2), (0, np.inf), "holds"),
        ((-1, 2), (0, np.inf), "no clear difference"),
        ((0, 0), (0, np.inf), "no clear difference"),
        ((-2, -1), (0, np.inf), "contradicted"),
        ((-1, 1), (-2, 2), "holds"),
        ((-1, 3), (-2, 2), "no clear difference"),
        ((3, 4), (-2, 2), "contradicted"),
    ],
)
def test_verdicts(interval, support, expected):
    assert verdict(*interval, support) == expected


def test_only_an_undecided_claim_of_a_lead_can_be_a_tie():
    assert verdict(-1, 1.5, margin=2) == verdict(-1, 1.5, (-np.inf, 0), 2) == "tie"
    assert verdict(-1, 2.5, margin=2) == verdict(-2.5, 1, margin=2) == "no clear difference"
    assert (verdict(0.5, 1, margin=2), verdict(-1, -0.5, margin=2)) == ("holds", "contradicted")
    assert verdict(-1.5, 0.5, (-1, 1), 2) == "no clear difference"
