"""Damage that a model learns to see through."""

import numpy as np


def mask_inputs(
    x: np.ndarray, mean: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Replace a random ``share`` of the inputs by their mean, and stretch the rest to make up."""
    kept = np.frombuffer(rng.bytes(x.size), np.uint8).reshape(x.shape) >= int(256 * share)
    return (x - mean) * kept * (256 / (256 - int(256 * share))) + mean
