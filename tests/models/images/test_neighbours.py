import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs

from mossae_lab.models.images.neighbours import nearest_others, standardised, unfamiliar


def test_the_nearest_of_wide_rows_are_those_of_a_full_search():
    X = load_digits().data[:300] @ np.random.default_rng(0).normal(size=(64, 500))
    rows, distances = nearest_others(X := standardised(X))
    exact = cdist(X, X, "sqeuclidean")
    assert np.array_equal(rows[:, 0], exact.argsort()[:, 1])
    assert np.allclose(distances, np.sort(exact)[:, 1:21], atol=1e-3)


def test_strangers_are_unfamiliar_and_few_others_are():
    X, y = make_blobs(3000, 20, centers=3, random_state=0)
    own = X[y < 2]
    assert unfamiliar(X[y == 2], own[:400], 200).all()
    assert 0.005 < unfamiliar(own[400:], own[:400], 200).mean() < 0.05
