"""Checks of a user's activation and penalty against finite differences."""

from collections.abc import Callable

import numpy as np

from mossae_lab.maths.activations import Activation
from mossae_lab.maths.gradient_check import diagnose, numerical_gradient

Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]
N_ROWS, N_CHECKED = 7, 30


@np.errstate(all="ignore")
def check_activation(activation: Activation) -> None:
    """Raise a ``ValueError`` that says what is wrong, unless ``slope`` is f′."""
    z = np.random.default_rng(0).normal(0, 2, (N_ROWS, 5))
    a = activation(z.copy())
    if a.shape != z.shape or not np.isfinite(a).all():
        raise ValueError(f"{activation} must give one finite number for each number in z.")
    true = (activation(z + 1e-6) - activation(z - 1e-6)) / 2e-6
    if fault := diagnose(_stretched(activation.slope(z.copy()), z.shape), true):
        if not diagnose(_stretched(activation.slope(a), z.shape), true):
            fault = "is written in terms of a = f(z), but it is given z"
        raise ValueError(f"The slope of {activation} {fault}.")


@np.errstate(all="ignore")
def check_penalty(penalty: Penalty, f: Callable[[np.ndarray], np.ndarray], n_hidden: int) -> None:
    """Raise a ``ValueError`` unless ``penalty(h)`` gives J and ∂J/∂h, for codes h = f(z)."""
    name, rng = f"penalty {getattr(penalty, '__name__', penalty)}", np.random.default_rng(0)
    codes = f(rng.normal(size=(N_ROWS, n_hidden)))
    given = codes.copy()
    result = penalty(given)
    if not (isinstance(result, tuple | list) and len(result) == 2 and np.ndim(result[0]) == 0):
        raise ValueError(f"The {name} must return two things: the number J, and the array ∂J/∂h.")
    if not np.array_equal(given, codes):
        raise ValueError(f"The {name} changes h. Work on a copy.")
    if not all(np.isfinite(part).all() for part in result):
        raise ValueError(f"The {name} gives NaN or infinity. Look for a division by 0 or log(0).")

    # A ReLU gives exact zeros, where many penalties have a corner and so no derivative.
    h = np.where(abs(codes) < 0.01, rng.uniform(0.01, 0.5, codes.shape), codes)
    checked = rng.permutation(h.size)[:N_CHECKED]

    def J(values: np.ndarray) -> float:
        nudged = h.copy()
        nudged.flat[checked] = values
        return float(penalty(nudged)[0])

    got = _stretched(penalty(h)[1], h.shape)
    if got.shape != h.shape:
        raise ValueError(f"The gradient of the {name} {diagnose(got, h)}.")
    got, true = got.flat[checked], numerical_gradient(J, h.flat[checked])
    rounding = 1e-8 * abs(J(h.flat[checked]))  # of the finite differences
    if fault := diagnose(got, true, atol=1e-6 * abs(true).max() + rounding):
        raise ValueError(f"The gradient of the {name} {fault}.")


def _stretched(values: np.ndarray | float, shape: tuple[int, ...]) -> np.ndarray:
    """``values``, broadcast to ``shape`` if they can be."""
    try:
        return np.broadcast_to(np.asarray(values, float), shape)
    except ValueError:
        return np.asarray(values, float)
