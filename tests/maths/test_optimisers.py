import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der

from mossae_lab.maths.conditioning import centre_gradient, uncentre_step
from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.losses import objective
from mossae_lab.maths.network import Network
from mossae_lab.maths.noise import mask_inputs
from mossae_lab.maths.optimisers import adam_step, lbfgs, rate_factor, sgd_step
from mossae_lab.maths.whitening import zca_matrix


def test_adam_matches_the_papers_algorithm():
    m, v, mean, square = np.zeros((4, 5))
    for t, g in enumerate(np.random.default_rng(0).normal(size=(30, 5)), 1):
        mean, square = 0.9 * mean + 0.1 * g, 0.99 * square + 0.01 * g**2
        expected = 0.01 * (mean / (1 - 0.9**t)) / (np.sqrt(square / (1 - 0.99**t)) + 1e-8)
        assert_allclose(adam_step(g.copy(), m, v, t, 0.01), expected)


def test_momentum_by_hand():
    velocity = np.zeros(1)
    assert_allclose([sgd_step(np.ones(1), velocity, 0.1)[0] for _ in range(3)], [0.1, 0.19, 0.271])


def test_the_rate_climbs_holds_and_falls():
    assert [rate_factor(t, 100, True) for t in (1, 5, 51, 76, 100)] == [0.2, 1, 1, 0.5, 0.02]
    assert rate_factor(100, 100, False) == 1


def test_lbfgs_only_descends_and_solves_rosenbrock():
    x = np.array([-1.2, 1.0, -0.5, 0.8])
    values = list(lbfgs(lambda: (1 + rosen(x), rosen_der(x), rosen(x)), x, lambda g: g, 1e-15))
    assert (np.diff(values) < 0).all() and len(values) < 120
    assert_allclose(x, 1, atol=1e-5)


def test_centring_is_a_change_of_coordinates():
    rng = np.random.default_rng(0)
    centred = Network([4, 3, 4], ["sigmoid"] * 2, rng.normal(size=31))
    x, means = rng.random((5, 4)), [rng.random(4), rng.random(3)]

    def textbook(theta):
        net = centred.like(theta.copy())
        uncentre_step(net, means)
        return net

    assert_allclose(textbook(centred.theta).b[0], centred.b[0] - means[0] @ centred.W[0])
    gradient = objective(textbook(centred.theta), x, x, beta=1, lam=0.1)[1]
    centre_gradient(gradient, means)
    slow = numerical_gradient(
        lambda theta: objective(textbook(theta), x, x, beta=1, lam=0.1)[0].total, centred.theta
    )
    assert_allclose(gradient.theta, slow, atol=1e-7)


def test_masking_hides_its_share_and_keeps_the_mean():
    noisy = mask_inputs(np.ones((400, 250)), np.full(250, 0.4), 0.25, np.random.default_rng(0))
    assert (noisy == 0.4).mean() == pytest.approx(0.25, abs=0.01)
    assert noisy.mean() == pytest.approx(1, abs=0.01)


def test_whitened_columns_are_uncorrelated():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 4)) @ rng.normal(size=(4, 4))
    assert_allclose(np.cov(X @ zca_matrix(X, 0), rowvar=False), np.eye(4), atol=1e-6)
