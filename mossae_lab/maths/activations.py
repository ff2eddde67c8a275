"""What a unit does to its weighted sum z, with each derivative beside its function."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


@np.errstate(over="ignore")  # exp(-z) may reach infinity, and 1/∞ = 0 is the right answer
def sigmoid(z: np.ndarray) -> np.ndarray:
    """σ(z) = 1 / (1 + e⁻ᶻ)"""
    return 1 / (1 + np.exp(-z))


def sigmoid_slope(a: np.ndarray) -> np.ndarray:
    """σ′(z) = a (1 − a), where a = σ(z)"""
    return (1 - a) * a


def logit(a: np.ndarray | float) -> np.ndarray:
    """The z for which σ(z) = a, with a kept away from 0 and 1."""
    a = np.clip(a, 1e-3, 1 - 1e-3)
    return np.log(a / (1 - a))


def softmax(z: np.ndarray) -> np.ndarray:
    """p = exp(z) / Σⱼ exp(zⱼ), for each row of scores z."""
    e = np.exp(z - z.max(axis=1, keepdims=True))  # the shift cancels, and prevents overflow
    return e / e.sum(axis=1, keepdims=True)


class Activation(NamedTuple):
    function: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray | float]
    inverse: Callable[[np.ndarray], np.ndarray]


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, sigmoid_slope, logit),
    "linear": Activation(lambda z: z, lambda a: 1.0, lambda a: a),
}
