import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.special import expit

from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.network import Network
from mossae_lab.maths.variational import binary_cross_entropy, gaussian_kl, variational_objective


def test_the_kl_term_is_its_integral():
    q = stats.norm(0.7, 0.4)
    kl = integrate.quad(lambda h: q.pdf(h) * (q.logpdf(h) - stats.norm.logpdf(h)), -5, 5)[0]
    assert gaussian_kl(0.7, np.log(0.16)) == pytest.approx(kl)


def test_the_cross_entropy_is_bernoullis_and_stays_finite():
    z, x = np.array([[0.5, -2, 3]]), np.array([[1, 0, 0]])
    assert_allclose(binary_cross_entropy(z, x)[0], -stats.bernoulli.logpmf(x, expit(z)).sum())
    assert binary_cross_entropy(np.float32([[500, -300]]), np.float32([[0, 1]]))[0] == 800


@pytest.mark.parametrize("beta", [0, 1, 4])
@pytest.mark.parametrize("inner", ["relu", "tanh"])
def test_the_gradient_agrees_with_finite_differences(inner, beta):
    rng = np.random.default_rng(0)
    net = Network([(5, 3), (3, 4), (2, 3), (3, 5)], [inner, "linear"] * 2, rng.normal(0, 0.5, 63))
    x, epsilon = rng.random((6, 5)), rng.normal(size=(6, 2))
    slow = numerical_gradient(
        lambda theta: variational_objective(net.like(theta), x, epsilon, beta)[0].total, net.theta
    )
    assert_allclose(variational_objective(net, x, epsilon, beta)[1].theta, slow, atol=1e-7)
