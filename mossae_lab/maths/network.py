"""A chain of dense layers: the forward pass, and the one backward pass that every model uses."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from mossae_lab.maths.activations import SLOPES, Activation, function_of

Activations = Sequence[str | Activation]


class Layers:
    """Layer i maps ``a[i]`` to ``a[i + 1] = f[i](a[i] @ W[i] + b[i])``."""

    def __init__(self, W: list[np.ndarray], b: list[np.ndarray], activations: Activations):
        self.W, self.b, self.activations = W, b, activations
        self.f = [function_of(activation) for activation in activations]

    def slope(self, i: int, a: list[np.ndarray]) -> np.ndarray:
        """f′(z) in layer i, given every layer's activations."""
        activation = self.activations[i]
        if isinstance(activation, Activation):
            z = a[i] @ self.W[i] + self.b[i]
            return np.asarray(activation.slope(z), z.dtype)
        return SLOPES[activation](a[i + 1])


class Network(Layers):
    """Layers in training. ``sizes`` lists the widths, or else the shape of each W.

    Every ``W[i]`` and ``b[i]`` is a view of the one flat vector ``theta``, so an optimiser moves
    them all at once. A gradient has the same shape, and is held in a ``Network`` too.
    """

    def __init__(self, sizes: Sequence, activations: Activations, theta: np.ndarray):
        super().__init__([], [], activations)
        self.shapes = list(sizes if isinstance(sizes[0], tuple) else pairwise(sizes))
        self.theta = theta
        self.z: dict[int, np.ndarray] = {}  # in a gradient, each layer's ∂J/∂z
        for n_in, n_out in self.shapes:
            block, theta = theta[: (n_in + 1) * n_out], theta[(n_in + 1) * n_out :]
            self.W.append(block[:-n_out].reshape(n_in, n_out))
            self.b.append(block[-n_out:])

    @classmethod
    def of(
        cls, W: Sequence[np.ndarray], b: Sequence[np.ndarray], activations: Activations
    ) -> "Network":
        """A network that holds copies of these weights and biases."""
        parts = [part.ravel() for layer in zip(W, b, strict=True) for part in layer]
        return cls([w.shape for w in W], activations, np.concatenate(parts, dtype=W[0].dtype))

    def like(self, theta: np.ndarray) -> "Network":
        """The same layers, as views of another vector."""
        return Network(self.shapes, self.activations, theta)

    def split(self, i: int) -> tuple["Network", "Network"]:
        """The first i layers, and the rest. Both are views of this network."""
        cut = sum((n_in + 1) * n_out for n_in, n_out in self.shapes[:i])
        return (
            Network(self.shapes[:i], self.activations[:i], self.theta[:cut]),
            Network(self.shapes[i:], self.activations[i:], self.theta[cut:]),
        )


def random_weights(n_in: int, n_out: int, rng: np.random.Generator) -> np.ndarray:
    """Glorot's uniform start: small enough that no unit begins saturated."""
    limit = np.sqrt(6 / (n_in + n_out))
    return rng.uniform(-limit, limit, (n_in, n_out))


def forward(net: Layers, x: np.ndarray) -> list[np.ndarray]:
    """Every layer's activations, from the input a[0] to the output a[-1]."""
    a = [x]
    for W, b, f in zip(net.W, net.b, net.f, strict=True):
        a.append(f(a[-1] @ W + b))
    return a


def backward(net: Network, a: list[np.ndarray], direct: Mapping[int, np.ndarray]) -> Network:
    """The gradient of a loss J in every W and b.

    ``direct[i]`` is ∂J/∂a[i] for each layer that J looks at directly: always the output.
    """
    gradient = net.like(np.empty_like(net.theta))
    dJ_da = direct[len(net.W)]
    for i in reversed(range(len(net.W))):
        delta = gradient.z[i] = net.slope(i, a) * dJ_da  # δ = ∂J/∂z
        np.matmul(a[i].T, delta, out=gradient.W[i])  # ∂J/∂W = aᵀ δ
        np.sum(delta, axis=0, out=gradient.b[i])  # ∂J/∂b = Σ δ, over the rows
        if i > 0:
            dJ_da = delta @ net.W[i].T + direct.get(i, 0)  # ∂J/∂a = δ Wᵀ
    return gradient
