"""Putting the layers of a stack on one scale, so that they can stand side by side."""

from collections.abc import Sequence

import numpy as np

FLOOR = 1e-6  # activations below this all count as "off"


def loudness(h: np.ndarray) -> np.ndarray:
    """The log-activation, on which a sparse unit's small values differ as much as its large."""
    return np.log(h + FLOOR)


def level(h: np.ndarray, mean: np.ndarray, spread: float) -> np.ndarray:
    """u = (log h − mean) / spread: standardised to a total variance of 1 on the training rows."""
    return (loudness(h) - mean) / spread


def standardise(h: np.ndarray, mean: np.ndarray, spread: float) -> np.ndarray:
    """u = (h − mean) / spread, for codes that can be zero or negative and so have no logarithm."""
    return (h - mean) / spread


def fuse(codes: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """F = [w₁ u₁, w₂ u₂, …]: the chosen layers' codes, weighted, side by side."""
    return np.hstack([w * u for w, u in zip(weights, codes, strict=True)])


def unlevel(u: np.ndarray, mean: np.ndarray, spread: float) -> np.ndarray:
    """The h that ``level`` takes to u."""
    return np.exp(np.minimum(u * spread + mean, FLOOR)) - FLOOR
