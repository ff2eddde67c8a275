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


def diagnose(
    got: np.ndarray, true: np.ndarray, rtol: float = 1e-4, atol: float = 1e-6
) -> str | None:
    """How ``got`` differs from ``true``, as the end of a sentence. None if they agree."""

    def agree(a: np.ndarray, b: np.ndarray) -> bool:
        return np.allclose(a, b, rtol, atol, equal_nan=True)

    if got.shape != true.shape:
        shapes = f"has shape {got.shape}, but should have {true.shape}"
        if got.T.shape == true.shape and agree(got.T, true):
            return f"{shapes}. It is the transpose of the right one"
        return shapes
    if agree(got, true):
        return None
    if not np.isfinite(got).all():
        return "holds NaN or infinity. Look for a division by zero, log(0) or overflow"
    factor = np.vdot(got, true) / (np.vdot(true, true) or 1)
    if factor and agree(got, factor * true):
        named = {
            "-1": "has the wrong sign",
            "2": "is twice the true one",
            "0.5": "is half the true one",
        }
        return named.get(f"{factor:.3g}", f"is {factor:.3g} times the true one")
    worst = np.unravel_index(np.abs(got - true).argmax(), true.shape)
    where = f" at index {[int(i) for i in worst]}" if worst else ""
    return f"is {got[worst]:z.6g}{where} in a test, but should be {true[worst]:.6g}"
