"""One contrast for all data, so that a penalty means the same on faint faces as on bold digits."""

import numpy as np

from mossae_lab.models.input_range import Range


def spread_of(rows: np.ndarray) -> float:
    """The root of the total variance."""
    mean = rows.mean(axis=0, dtype=float)
    blocks = np.array_split(rows, rows.size // 2**20 + 1)
    return float(np.sqrt(sum(np.square(block - mean).sum() for block in blocks) / len(rows)))


def contrast_range(X: np.ndarray, variance: float) -> Range:
    """The ``input_range`` that gives ``X`` this total variance. MNIST's, in 0…1, is about 50."""
    low = float(X.min())
    return low, low + (max(spread_of(X) / variance**0.5, 1e-6 * abs(low)) or 1.0)
