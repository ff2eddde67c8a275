import numpy as np

from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.network import Network, backward, forward


def test_the_forward_pass_by_hand():
    net = Network([2, 1, 1], ["sigmoid", "linear"], np.array([1.0, 2, -5, 4, 1]))
    assert [a.tolist() for a in forward(net, np.array([[1.0, 2]]))[1:]] == [[[0.5]], [[3]]]


def test_the_backward_pass_adds_a_loss_on_a_hidden_layer():
    rng = np.random.default_rng(0)
    net = Network([3, 4, 2], ["sigmoid", "linear"], rng.normal(size=26))
    x, direct = rng.normal(size=(5, 3)), {1: rng.normal(size=(5, 4)), 2: rng.normal(size=(5, 2))}

    def J(theta):
        a = forward(net.like(theta), x)
        return sum(np.vdot(a[i], slope) for i, slope in direct.items())

    gradient = backward(net, forward(net, x), direct).theta
    np.testing.assert_allclose(gradient, numerical_gradient(J, net.theta), atol=1e-7)
