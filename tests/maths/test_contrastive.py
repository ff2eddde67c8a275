import numpy as np
import pytest
from numpy.testing import assert_allclose

from mossae_lab.maths.contrastive import info_nce
from mossae_lab.maths.gradient_check import numerical_gradient

PARTNER = np.array([1, 0, 3, 2, 5, 4])


def test_by_hand():
    apart = np.array([[2.0, 0], [1, 0], [0, 3], [0, 1]])
    assert info_nce(apart, PARTNER[:4], 0.5)[0] == pytest.approx(np.log(1 + 2 * np.exp(-2)))
    assert info_nce(np.ones((6, 2)), PARTNER, 0.5)[0] == pytest.approx(np.log(5))


def test_a_very_low_temperature_gives_a_finite_loss():
    opposed = np.float32([[1, 0], [-1, 0], [1, 0], [-1, 0]])
    assert info_nce(opposed, PARTNER[:4], 0.01)[0] == pytest.approx(200)


@pytest.mark.parametrize("temperature", [0.1, 0.5, 2])
def test_the_gradient_agrees_with_finite_differences(temperature):
    h = np.random.default_rng(0).normal(size=(6, 4))
    slow = numerical_gradient(lambda h: info_nce(h, PARTNER, temperature)[0], h)
    assert_allclose(info_nce(h, PARTNER, temperature)[1], slow, atol=1e-7)
