import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

import mossae_lab as ml
from mossae_lab.maths.queries import doubt, leave_one_out_interval, most_useful, wilson_interval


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


def test_with_large_classes_the_left_out_interval_is_the_exact_one_of_fewer_trials():
    expected = binomtest(60, 80).proportion_ci(method="exact")
    np.testing.assert_allclose(leave_one_out_interval(75, 100, np.inf), expected)


@given(st.integers(0, 60), st.integers(2, 60), st.floats(1, 30))
def test_small_classes_and_guesses_raise_only_the_upper_end(right, more, per_class):
    n = max(right, more)
    cases = [(np.inf, False), (per_class, False), (per_class, True)]
    lows, highs = zip(*(leave_one_out_interval(right, n, *case) for case in cases), strict=True)
    assert len(set(lows)) == 1
    assert 0 <= lows[0] <= right / n <= highs[0] <= highs[1] <= highs[2] <= 1


@pytest.mark.parametrize(("n_classes", "widest"), [(2, 0.6), (10, 0.42)])
def test_with_five_labels_a_class_the_interval_holds_the_accuracy_on_new_rows(n_classes, widest):
    data, rng = ml.load_dataset("fashion-10k")[:2500], np.random.default_rng(0)
    X, intervals, truths = data.X[:, ::5], [], []
    for _ in range(100):
        classes = rng.choice(10, n_classes, replace=False)
        rows = np.array([rng.permutation(np.flatnonzero(data.y == c))[:205] for c in classes])
        train, test = rows[:, :5].ravel(), rows[:, 5:].ravel()
        model = ml.KernelELM(C=40).fit(X[train], data.y[train])
        predicted = model.classes_[model.left_out_scores_.argmax(axis=1)]
        right = np.sum(predicted == data.y[train][model.left_out_rows_])
        intervals.append(leave_one_out_interval(right, len(train), 5))
        truths.append(model.score(X[test], data.y[test]))
    low, high = np.transpose(intervals)
    assert np.mean((low <= truths) & (truths <= high)) >= 0.93
    assert np.mean(high - low) < widest
