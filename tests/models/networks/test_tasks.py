import numpy as np
import pytest
from numpy.testing import assert_allclose

import mossae_lab as ml
from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.network import Network
from mossae_lab.models.networks.stages import Stage
from mossae_lab.models.networks.tasks import Task

ACTIVATIONS = ["sigmoid", "tanh", "relu", "linear", ml.Activation(np.sin, np.cos)]
PENALTIES = [None, "l1", lambda h: (np.log1p(h**2).sum(), 2 * h / (1 + h**2))]
BELL = ml.Activation(lambda z: np.exp(-(z**2)), lambda z: -2 * z * np.exp(-(z**2)))
PAIRS = [(f, g) for f in ACTIVATIONS for g in PENALTIES] + [("sigmoid", "kl"), (BELL, "kl")]


@pytest.mark.parametrize(("activation", "penalty"), PAIRS)
@pytest.mark.parametrize("decoder", ["sigmoid", "linear"])
def test_each_pairs_gradient_agrees_with_finite_differences(activation, penalty, decoder):
    rng = np.random.default_rng(0)
    net = Network([4, 3, 4], [activation, decoder], rng.normal(size=31))
    noise = ml.BlockNoise(0.3, 1, (2, 2))
    stage = Stage(penalty=penalty, sparsity_weight=0.7, weight_decay=0.1, noise=noise)
    objective = Task(rng.random((6, 4)), rng).batch(slice(None), stage)
    loss, gradient, _ = objective(net)
    slow = numerical_gradient(lambda theta: objective(net.like(theta))[0].total, net.theta)
    assert_allclose(gradient.theta, slow, atol=1e-6)
    assert (loss.sparsity > 0) == (penalty is not None)
