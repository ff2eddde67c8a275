"""Putting the layers of a stack on one scale, so that they can stand side by side."""

import numpy as np

FLOOR = 1e-6  # activations below this all count as "off"


def loudness(h: np.ndarray) -> np.ndarray:
    """log h, on which a sparse unit's quiet values differ as much as its loud ones."""
    return np.log(h + FLOOR)


def level(h: np.ndarray, mean: np.ndarray, spread: float) -> np.ndarray:
    """u = (log h − mean) / spread, which has a total variance of 1 on the training rows."""
    return (loudness(h) - mean) / spread


def unlevel(u: np.ndarray, mean: np.ndarray, spread: float) -> np.ndarray:
    """The h that ``level`` takes to u."""
    return np.exp(np.minimum(u * spread + mean, FLOOR)) - FLOOR
