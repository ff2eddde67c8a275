"""Checks of a user's activation and penalty against finite differences."""

import traceback
from collections.abc import Callable

import numpy as np

from mossae_lab.maths.activations import Activation
from mossae_lab.maths.gradient_check import diagnose, numerical_gradient

Penalty = Callable[[np.ndarray], tuple[float, np.ndarray]]
N_ROWS, N_CHECKED = 7, 30
FAR = np.linspace(-9.9, 9.7, 15).reshape(3, 5)  # beyond corners such as ReLU6's, and on none


@np.errstate(all="ignore")
def check_activation(activation: Activation) -> None:
    """Raise a ``ValueError`` that says what is wrong, unless ``slope`` is f′."""
    z = np.vstack([np.random.default_rng(0).normal(0, 2, (N_ROWS, 5)), FAR])
    a = activation(z.copy())
    if a.shape != z.shape or not np.isfinite(a).all():
        raise ValueError(f"{activation} must give one finite number for each number in z.")
    is_float32 = np.array_equal(a, a.astype(np.float32))  # which would round a small step away
    step, rtol, atol = (1e-3, 1e-2, 2e-3) if is_float32 else (1e-6, 1e-4, 1e-6)
    true = (activation(z + step) - activation(z - step)) / (2 * step)
    if fault := diagnose(_stretched(activation.slope(z.copy()), z.shape), true, rtol, atol):
        if not diagnose(_stretched(activation.slope(a), z.shape), true, rtol, atol):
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
    is_float32 = np.asarray(result[0]).dtype == np.float32
    step, rtol, noise = (1e-3, 1e-2, 2e-4) if is_float32 else (1e-6, 1e-4, 1e-8)
    got, true = got.flat[checked], numerical_gradient(J, h.flat[checked], step)
    rounding = noise * abs(J(h.flat[checked]))  # of the finite differences
    if fault := diagnose(got, true, rtol, atol=1e-6 * abs(true).max() + rounding):
        raise ValueError(f"The gradient of the {name} {fault}.")


def is_from_a_check(error: Exception) -> bool:
    """Whether a check above raised it, so that the fault is in a function and not in the data."""
    return any(frame.f_globals is globals() for frame, _ in traceback.walk_tb(error.__traceback__))


def _stretched(values: np.ndarray | float, shape: tuple[int, ...]) -> np.ndarray:
    """``values``, broadcast to ``shape`` if they can be."""
    try:
        return np.broadcast_to(np.asarray(values, float), shape)
    except ValueError:
        return np.asarray(values, float)
