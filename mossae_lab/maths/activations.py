"""What a unit does to its weighted sum z, with each derivative beside its function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@np.errstate(over="ignore")  # exp(-z) may reach infinity, and 1/∞ = 0 is the right answer
def sigmoid(z: np.ndarray) -> np.ndarray:
    """σ(z) = 1 / (1 + e⁻ᶻ)"""
    return 1 / (1 + np.exp(-z))


def sigmoid_slope(a: np.ndarray) -> np.ndarray:
    """σ′(z) = a (1 − a), where a = σ(z)"""
    return (1 - a) * a


def tanh_slope(a: np.ndarray) -> np.ndarray:
    """tanh′(z) = 1 − a², where a = tanh(z)"""
    return 1 - a * a


def relu(z: np.ndarray) -> np.ndarray:
    """ReLU(z) = max(z, 0)"""
    return np.maximum(z, 0)


def relu_slope(a: np.ndarray) -> np.ndarray:
    """ReLU′(z) = 1 where a = ReLU(z) is positive, and otherwise 0"""
    return (a > 0).astype(a.dtype)


def logit(a: np.ndarray | float) -> np.ndarray:
    """The z for which σ(z) = a, with a kept away from 0 and 1."""
    a = np.clip(a, 1e-3, 1 - 1e-3)
    return np.log(a / (1 - a))


def softmax(z: np.ndarray) -> np.ndarray:
    """p = exp(z) / Σⱼ exp(zⱼ), for each row of scores z."""
    e = np.exp(z - z.max(axis=1, keepdims=True))  # the shift cancels, and prevents overflow
    return e / e.sum(axis=1, keepdims=True)


@dataclass(frozen=True, repr=False)
class Activation:
    """An activation of your own: ``function(z)`` is f(z), and ``slope(z)`` is f′(z).

    Both act on each number of an array. Fitting starts by checking one against the other.

    Examples
    --------
    >>> import numpy as np
    >>> import mossae_lab as ml
    >>> model = ml.Autoencoder(16, activation=ml.Activation(np.sin, np.cos))
    >>> model.fit(ml.load_dataset("digits").X).activation
    Activation(sin, cos)
    """

    function: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray | float]

    def __call__(self, z: np.ndarray) -> np.ndarray:
        return np.asarray(self.function(z), z.dtype)

    def __repr__(self) -> str:
        f, slope = (getattr(part, "__name__", part) for part in (self.function, self.slope))
        return f"Activation({f}, {slope})"


FUNCTIONS: dict[str, Callable] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": relu,
    "linear": lambda z: z,
}
# Each of these slopes follows from a = f(z), so the forward pass need not keep z.
SLOPES: dict[str, Callable] = {
    "sigmoid": sigmoid_slope,
    "tanh": tanh_slope,
    "relu": relu_slope,
    "linear": lambda a: 1.0,
}


def function_of(activation: str | Activation) -> Callable[[np.ndarray], np.ndarray]:
    """f, for the name of a built-in activation or for an ``Activation``."""
    return activation if isinstance(activation, Activation) else FUNCTIONS[activation]


def is_bounded(activation: str | Activation) -> bool:
    """Whether f stays within 0…1, so that its mean can be read as how often a unit is on."""
    if not isinstance(activation, Activation):
        return activation == "sigmoid"
    a = activation(np.linspace(-30, 30, 241))
    return bool(((a >= 0) & (a <= 1)).all())
