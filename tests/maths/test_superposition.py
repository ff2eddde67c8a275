import numpy as np
import pytest

from mossae_lab.maths.superposition import planted, recovered


def test_rare_features_lie_along_their_directions():
    directions, points = planted(4, 0.05, 4000, seed=0)
    np.testing.assert_allclose(directions, [[0, 1], [1, 0], [0, -1], [-1, 0]], atol=1e-12)
    assert np.mean((points == 0).all(axis=1)) == pytest.approx(0.95**4, abs=0.02)
    assert np.mean(np.abs(points).min(axis=1) < 1e-9) > 0.98


def test_a_direction_counts_once_and_its_opposite_not_at_all():
    assert recovered(np.eye(2), np.array([[1, 0], [0.999, 0.045], [0, -1]])) == 1
