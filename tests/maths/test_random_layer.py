import numpy as np
import pytest

from mossae_lab.maths.random_layer import hidden_layer, shared_weights


@pytest.mark.parametrize(("d", "k"), [(1, 1), (20, 7), (256, 3), (301, 45)])
def test_the_short_cut_is_the_plain_product(d, k):
    rng = np.random.default_rng(0)
    X, W, b = rng.random((6, d)), shared_weights(d, k, rng).astype(float) / d, rng.random(k)
    assert np.allclose(hidden_layer(X, W, b), np.tanh(X @ W + b), 0, 1e-14)


def test_units_are_as_unlike_as_independent_ones():
    W = shared_weights(800, 200, np.random.default_rng(0))
    assert np.abs(W.T @ W / 800 - np.eye(200)).max() < 5 / 800**0.5
