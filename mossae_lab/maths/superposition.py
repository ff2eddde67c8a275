"""A toy model of superposition: more features than dimensions (Elhage et al., 2022)."""

import numpy as np


def planted(n_features: int, chance: float, n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Directions spread evenly round the plane, and n points that are sums of a few of them."""
    rng = np.random.default_rng(seed)
    angles = 2 * np.pi * np.arange(n_features) / n_features
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    strengths = rng.random((n, n_features)) * (rng.random((n, n_features)) < chance)
    return directions, strengths @ directions


def recovered(directions: np.ndarray, learned: np.ndarray, degrees: float = 8) -> int:
    """How many of the ``directions`` have a ``learned`` one nearby. All have unit length."""
    return int(np.sum((directions @ learned.T).max(axis=1) > np.cos(np.radians(degrees))))
