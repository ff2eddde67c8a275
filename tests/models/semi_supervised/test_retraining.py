import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.datasets import load_digits

import mossae_lab as ml
from mossae_lab.models.semi_supervised.retraining import KernelRetrainer, Retrainer

X, Y = (part[:200] for part in load_digits(return_X_y=True))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "multiscale_wavelet"])
def test_a_kept_gram_matrix_gives_what_a_fresh_fit_gives(kernel):
    first = ml.KernelELM(kernel).fit(X[:20], Y[:20])
    head = KernelRetrainer(first, X, Y[:20], weight=0.25)
    assert head.pool_probabilities() == pytest.approx(first.predict_proba(X[20:]), abs=1e-6)
    head.retrain(np.arange(80, 180), Y[100:])
    rows, fresh = np.r_[:20, 100:200], ml.KernelELM(kernel, first.C_, first.gamma_, first.scale_)
    fresh.fit(X[rows], Y[rows], np.where(rows < 20, 1, 0.25))
    expected = softmax(first.sharpness_ * fresh.class_scores(X), axis=1)
    assert head.model.predict_proba(X) == pytest.approx(expected, abs=1e-6)
    assert head.pool_probabilities() == pytest.approx(expected[20:], abs=1e-6)
    assert (head.model.predict(X) == fresh.predict(X)).all()


def test_distances_are_euclidean_for_a_linear_kernel_and_gaussian_with_no_kernel():
    squared, first = (
        cdist(X[20:], X[20:], "sqeuclidean"),
        ml.KernelELM("linear").fit(X[:20], Y[:20]),
    )
    linear = KernelRetrainer(first, X, Y[:20]).pool_distances()
    assert linear == pytest.approx(squared / squared.mean())
    gaussian = 1 - np.exp(-squared / X[20:].var(axis=0).sum())
    found = Retrainer(None, X.reshape(-1, 8, 8), Y[:20]).pool_distances()
    assert found == pytest.approx(gaussian / gaussian.mean(), abs=1e-4)
