"""The slow gradient that every fast one is checked against."""

from collections.abc import Callable

import numpy as np


def numerical_gradient(
    J: Callable[[np.ndarray], float], theta: np.ndarray, epsilon: float = 1e-6
) -> np.ndarray:
    """∂J/∂θᵢ ≈ (J(θ + ε eᵢ) − J(θ − ε eᵢ)) / 2ε, one parameter at a time. Use float64."""
    gradient = np.zeros(theta.shape)
    for i in np.ndindex(theta.shape):
        nudge = np.zeros(theta.shape)
        nudge[i] = epsilon
        gradient[i] = (J(theta + nudge) - J(theta - nudge)) / (2 * epsilon)
    return gradient
