import numpy as np
import pytest
from sklearn.datasets import make_blobs

import mossae_lab as ml
from mossae_lab.experiments.labelling import (
    propose_groups,
    random_order,
    suggest,
    with_few_labels,
)
from mossae_lab.models.gradient_features import HOGFeatures

DIGITS = ml.load_dataset("digits")[:300]


def test_suggestions_are_unlabelled_and_find_the_missing_class():
    known = DIGITS.y > 0
    known[:40] = False
    rows = suggest(DIGITS.X, known, None, 5)
    assert not known[rows].any()
    assert DIGITS.y[rows[0]] == 0
    assert suggest(DIGITS.X, DIGITS.y >= 0, None).size == 0


def test_new_files_leave_the_random_order_alone():
    order = random_order(DIGITS)
    np.testing.assert_array_equal(random_order(DIGITS[:100]), order[order < 100])


def test_few_labels_are_true_ones():
    few = with_few_labels(DIGITS, 2)
    assert np.bincount(few.y + 1).tolist() == [280] + [2] * 10
    np.testing.assert_array_equal(few.y[few.y >= 0], DIGITS.y[few.y >= 0])


def test_the_first_suggestions_are_the_middles_of_the_clusters_from_the_largest():
    X, y = make_blobs([20, 60, 40], 5, random_state=0)
    X[middles := [np.flatnonzero(y == c)[0] for c in (1, 2, 0)]] = [
        X[y == c].mean(axis=0) for c in (1, 2, 0)
    ]
    assert suggest(X, np.zeros(len(X), bool), None, 3).tolist() == middles


@pytest.mark.parametrize("n_known", [0, 2])
def test_no_row_is_suggested_twice_even_among_copies(n_known):
    rows = suggest(np.ones((6, 3)), np.arange(6) < n_known, None, 10)
    assert sorted(rows) == list(range(n_known, 6))


def test_suggest_labels_uses_the_labels_that_a_set_has():
    data = DIGITS.labelled(np.where(DIGITS.y > 0, DIGITS.labels, None))
    rows = ml.suggest_labels(data, 2, features=HOGFeatures())
    assert DIGITS.y[rows].tolist() == [0, 0] and rows[0] != rows[1]
    assert ml.suggest_labels(DIGITS, 2).size == 0


@pytest.mark.parametrize("sizes", [[8, 6], [90, 50, 30], [70, 60, 50, 40, 30, 25, 20]])
def test_groups_are_counted_and_numbered_from_the_largest(sizes):
    X, y = make_blobs(sizes, 100, random_state=0)
    assert np.array_equal(propose_groups(X), y)
    assert propose_groups(X, n_groups=2).max() == 1


def test_equal_rows_make_one_group():
    assert [propose_groups(np.ones((n, 4))).tolist() for n in (1, 2, 9)] == [[0], [0] * 2, [0] * 9]
