import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mossae_lab.baselines import TransductiveSVM
from mossae_lab.baselines.transductive_svm import _swap


@parametrize_with_checks([TransductiveSVM()])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_with_every_label_it_is_an_svm():
    X, y = make_blobs(60, cluster_std=3, random_state=0)
    expected = OneVsRestClassifier(SVC(C=2, gamma=0.1)).fit(X, y).decision_function(X)
    assert np.allclose(TransductiveSVM(2, 0.1).fit(X, y).decision_function(X), expected, atol=5e-3)


def test_the_boundary_moves_into_the_gap():
    X = np.random.default_rng(0).normal(size=(200, 2)) * (1, 0.15)
    y = np.array(["low", "high"], object)[np.arange(200) % 2]
    X[1::2, 1] += 2
    X[:2] = (-1.5, 0), (1.5, 2)  # the two labels suggest a slanted boundary
    few = np.where(np.arange(200) < 2, y, None)
    assert TransductiveSVM().fit(X[:2], y[:2]).score(X, y) < 0.85
    assert TransductiveSVM().fit(X, few).score(X, y) > 0.97


def test_swaps_keep_the_class_share():
    guesses, scores = np.array([True, True, False, False]), np.array([0.9, -0.4, 0.2, -0.8])
    assert _swap(guesses, scores) and guesses.tolist() == [True, False, True, False]
    assert not _swap(guesses, scores)


def test_many_unlabelled_rows_are_sampled_and_many_labelled_refused():
    X, y = make_blobs(13_000, centers=2, random_state=1)
    model = TransductiveSVM(max_unlabelled=100, random_state=0)
    assert model.fit(X, np.where(np.arange(len(y)) < 20, y, -1)).score(X, y) > 0.9
    with pytest.raises(ValueError, match="at most 12,000"):
        model.fit(X, y)
