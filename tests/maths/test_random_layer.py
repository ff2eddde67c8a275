import numpy as np

from mossae_lab.maths.random_layer import hidden_layer, random_weights


def test_hand_worked_units():
    H = hidden_layer(np.array([[1.0, 2]]), np.array([[1.0, 0], [-1, 3]]), np.array([1, -5.5]))
    np.testing.assert_allclose(H, [[0, 0.46211716]])


def test_weights_are_independent_with_variance_1():
    W = random_weights(800, 200, np.random.default_rng(0))
    for entries in (W, (W**2 - 1) / 0.8**0.5):
        assert np.abs(entries.T @ entries / 800 - np.eye(200)).max() < 6 / 800**0.5
