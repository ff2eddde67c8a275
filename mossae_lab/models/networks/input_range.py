"""Pixels in the caller's units, to and from the 0…1 that a sigmoid can reach."""

import numpy as np

from mossae_lab.data.pixels import USUAL_RANGES, Range, checked_range

ROUNDING = 1e-3  # resizing leaves pixels such as 1.0000001, which are still 0…1


def settle_range(X: np.ndarray, given: Range | None, decoder: str) -> Range:
    """``given``, or the first usual range that holds ``X``.

    Failing that, a sigmoid decoder gets the data's extremes, and a linear one the data as it is.
    """
    if given is not None:
        return checked_range(given, "input_range")
    least, most = float(X.min()), float(X.max())
    for low, high in USUAL_RANGES:
        if low - ROUNDING <= least and most <= high + ROUNDING:
            return low, high
    if decoder == "linear":
        return USUAL_RANGES[0]
    return least, (most if most > least else least + max(1.0, abs(least)))


def spread_of(rows: np.ndarray) -> float:
    """The root of the total variance."""
    mean = rows.mean(axis=0, dtype=float)
    blocks = np.array_split(rows, rows.size // 2**20 + 1)
    return float(np.sqrt(sum(np.square(block - mean).sum() for block in blocks) / len(rows)))


def contrast_range(X: np.ndarray, variance: float) -> Range:
    """The ``input_range`` that gives ``X`` this total variance. MNIST's, in 0…1, is about 50.

    With one contrast for all data, a penalty means the same on faint faces as on bold digits.
    """
    low = float(X.min())
    return low, low + (max(spread_of(X) / variance**0.5, 1e-6 * abs(low)) or 1.0)


def to_unit(X: np.ndarray, input_range: Range) -> np.ndarray:
    low, high = input_range
    return X if (low, high) == (0, 1) else (X - low) / (high - low)


def from_unit(X: np.ndarray, input_range: Range) -> np.ndarray:
    low, high = input_range
    return X if (low, high) == (0, 1) else X * (high - low) + low
