"""Pixels in the caller's units, to and from the 0…1 that a sigmoid can reach."""

import numpy as np

Range = tuple[float, float]
USUAL_RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))
ROUNDING = 1e-3  # resizing leaves pixels such as 1.0000001, which are still 0…1


def settle_range(X: np.ndarray, given: Range | None, decoder: str) -> Range:
    """``given``, or the first usual range that holds ``X``.

    Failing that, a sigmoid decoder gets the data's extremes, and a linear one the data as it is.
    """
    if given is not None:
        if np.shape(given) != (2,) or not -np.inf < given[0] < given[1] < np.inf:
            raise ValueError(f"input_range must be (low, high) with low < high, not {given!r}.")
        return float(given[0]), float(given[1])
    least, most = float(X.min()), float(X.max())
    for low, high in USUAL_RANGES:
        if low - ROUNDING <= least and most <= high + ROUNDING:
            return low, high
    if decoder == "linear":
        return USUAL_RANGES[0]
    return least, (most if most > least else least + max(1.0, abs(least)))


def to_unit(X: np.ndarray, input_range: Range) -> np.ndarray:
    low, high = input_range
    return X if (low, high) == (0, 1) else (X - low) / (high - low)


def from_unit(X: np.ndarray, input_range: Range) -> np.ndarray:
    low, high = input_range
    return X if (low, high) == (0, 1) else X * (high - low) + low
