"""Checks of parameters, and an estimator's source of randomness."""

from numbers import Integral
from typing import Any

import numpy as np

# For scikit-learn's checks of input, which turn any other type into the first of the list.
PREFER_FLOAT32 = [np.float32, np.float64]
PREFER_FLOAT64 = [np.float64, np.float32]


def require(name: str, value: Any, holds: bool, wanted: str) -> None:
    if not holds:
        raise ValueError(f"{name} must be {wanted}, but it is {value!r}.")


def require_count(name: str, value: Any, least: int = 1) -> None:
    holds = isinstance(value, Integral) and int(value) >= least
    require(name, value, holds, f"a whole number, {least} or more")


def require_flag(name: str, value: Any) -> None:
    require(name, value, isinstance(value, bool | np.bool_), "True or False")


def require_layer_sizes(layer_sizes: Any) -> None:
    holds = np.ndim(layer_sizes) == 1 and len(layer_sizes) > 0
    require("layer_sizes", layer_sizes, holds, "a sequence of sizes, such as (200, 100)")
    for size in layer_sizes:
        require_count("each of layer_sizes", size)


def positive_numbers(name: str, value: Any) -> list[float]:
    """A parameter that is one positive number or several, as a list."""
    numbers = np.ravel(value)
    if not (numbers.size and numbers.dtype.kind in "iuf" and (numbers > 0).all()):
        raise ValueError(f"{name} must be a positive number or a list of them, not {value!r}.")
    if name != "C" and np.isinf(numbers).any():
        raise ValueError(f"{name} must be finite, not {value!r}.")
    return numbers.astype(float).tolist()


def seeded(random_state: Any) -> np.random.Generator:
    """NumPy's fast generator, from anything that scikit-learn takes as a ``random_state``."""
    from sklearn.utils import check_random_state  # slow to import, and loading needs none

    return np.random.default_rng(check_random_state(random_state).randint(2**31))
