import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

from mossae_lab.maths.queries import doubt, most_useful, wilson_interval


def test_doubt_is_one_minus_the_margin():
    np.testing.assert_allclose(doubt(np.array([[0.2, 0.7, 0.1], [0.4, 0.2, 0.4]])), [0.5, 1])


def test_one_image_from_each_clump_that_is_uncovered_and_in_doubt():
    clump = np.array([0, 1, 1, 2, 2, 2])
    K, none, all_ = (clump[:, None] == clump).astype(float), np.zeros(6), np.ones(6)
    assert clump[most_useful(K, none, all_, 3)].tolist() == [2, 1, 0]
    assert clump[most_useful(K, K[3], all_, 2)].tolist() == [1, 0]
    assert clump[most_useful(K, none, np.where(clump, 0.1, 1), 1)].tolist() == [0]
    assert sorted(most_useful(K, none, all_, 9)) == list(range(6))


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson_interval_is_scipys(right, more):
    n = max(right, more)
    expected = binomtest(right, n).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson_interval(right, n, norm.ppf(0.975)), expected, atol=1e-12)
