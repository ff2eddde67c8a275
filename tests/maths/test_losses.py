"""Every analytic gradient against finite differences, and the losses against hand-worked values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, log_softmax

from mossae_lab.maths import losses
from mossae_lab.maths.activations import sigmoid, softmax
from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.network import Network

seeds = st.integers(0, 2**31)


def random_network(sizes, activations, rng):
    count = sum((a + 1) * b for a, b in zip(sizes, sizes[1:], strict=False))
    return Network(sizes, activations, rng.normal(size=count))


def test_the_numerical_gradient_itself():
    assert_allclose(numerical_gradient(lambda t: t[0] ** 3 * t[1], np.array([2.0, 5.0])), [60, 8])


def test_hand_worked_values():
    assert losses.kl_divergence(0.1, np.array(0.4)) == pytest.approx(0.226289, abs=1e-6)
    assert (
        losses.squared_error(np.array([[1.0, 2], [0, 0]]), np.array([[0.0, 0], [0, 1]]))[0] == 1.5
    )
    assert losses.weight_penalty(np.array([[3.0, 4]]), 0.1)[0] == pytest.approx(1.25)
    assert losses.cross_entropy(np.log([[1.0, 3]]), np.array([0]))[0] == pytest.approx(np.log(4))


def test_sparsity_looks_at_the_mean_and_not_at_each_activation():
    assert losses.sparsity_penalty(np.eye(10), 0.1, 3)[0] == pytest.approx(0, abs=1e-12)


def test_the_objective_is_the_textbook_formula():
    rng = np.random.default_rng(0)
    net, x = random_network([5, 3, 5], ["sigmoid"] * 2, rng), rng.random((7, 5))
    (W1, W2), (b1, b2) = net.W, net.b
    h = expit(x @ W1 + b1)
    kl = sum(0.1 * np.log(0.1 / r) + 0.9 * np.log(0.9 / (1 - r)) for r in h.mean(axis=0))
    parts = (
        ((expit(h @ W2 + b2) - x) ** 2).sum() / 14,
        3 * kl,
        0.01 * ((W1**2).sum() + (W2**2).sum()),
    )
    assert_allclose(losses.objective(net, x, x, rho=0.1, beta=3, lam=0.02)[0], parts)


@pytest.mark.parametrize(
    ("sizes", "activations", "beta", "classifies"),
    [
        ([4, 3, 4], "sigmoid sigmoid", 0, False),
        ([4, 6, 4], "sigmoid sigmoid", 3, False),
        ([4, 3, 4], "sigmoid linear", 3, False),
        ([4, 2, 4], "linear linear", 0, False),
        ([4, 3, 2, 3, 4], "sigmoid sigmoid sigmoid sigmoid", 1, False),
        ([4, 3], "linear", 0, True),
        ([4, 3, 2, 3], "sigmoid sigmoid linear", 0, True),
    ],
)
@given(seed=seeds, n=st.integers(1, 6))
def test_backpropagation_matches_finite_differences(sizes, activations, beta, classifies, seed, n):
    rng = np.random.default_rng(seed)
    net, x = random_network(sizes, activations.split(), rng), rng.random((n, 4))
    goal = (rng.integers(0, 3, n), losses.cross_entropy) if classifies else (rng.random((n, 4)),)

    def evaluate(theta):
        return losses.objective(net.like(theta), x, *goal, rho=0.2, beta=beta, lam=0.03)

    before = net.theta.copy(), x.copy()
    slow = numerical_gradient(lambda theta: evaluate(theta)[0].total, net.theta)
    assert_allclose(evaluate(net.theta)[1].theta, slow, rtol=1e-5, atol=1e-7)
    assert (net.theta == before[0]).all() and (x == before[1]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dead_and_saturated_units_give_a_finite_loss_and_gradient(dtype):
    W = np.array([[1e4, -1e4]] * 3, dtype)
    net = Network.of([W, W.T], [np.zeros(2), np.zeros(3)], ["sigmoid"] * 2)
    x = np.ones((4, 3), dtype)
    loss, gradient, _ = losses.objective(net, x, x, beta=3, lam=1e-3)
    assert np.isfinite(loss).all() and np.isfinite(gradient.theta).all()
    assert gradient.theta.dtype == dtype


@pytest.mark.filterwarnings("error")
@given(seed=seeds, scale=st.sampled_from([1, 1e4]))
def test_activations_match_scipy_without_overflow(seed, scale):
    z = np.random.default_rng(seed).normal(size=(4, 3)) * scale
    assert_allclose(sigmoid(z), expit(z), atol=1e-300)
    assert_allclose(softmax(z), np.exp(log_softmax(z, axis=1)), atol=1e-300)
    assert losses.cross_entropy(z, np.zeros(4, int))[0] == pytest.approx(
        -log_softmax(z, 1)[:, 0].mean()
    )
