import numpy as np
import pytest
from numpy.testing import assert_allclose

from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.network import Network
from mossae_lab.maths.top_k import top_k, top_k_objective


def test_by_hand():
    z = np.array([[3.0, -1, 5, 4], [-2, 1, -3, -4], [2, 2, 2, 2]])
    assert top_k(z, 2).toarray().tolist() == [[0, 0, 5, 4], [0, 1, 0, 0], [2, 2, 0, 0]]


@pytest.mark.parametrize("k", [1, 3, 7])
def test_the_gradient_agrees_with_finite_differences(k):
    rng = np.random.default_rng(0)
    net, x = Network([4, 7, 4], ["relu", "linear"], rng.normal(size=67)), rng.normal(size=(6, 4))
    slow = numerical_gradient(lambda t: top_k_objective(net.like(t), x, k)[0].total, net.theta)
    assert_allclose(top_k_objective(net, x, k)[1].theta, slow, atol=1e-6)
