"""An extreme learning machine's hidden layer, which is drawn at random and never trained."""

import numpy as np


def random_weights(d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """W, (d, k), with independent uniform entries of mean 0 and variance 1."""
    return (rng.random((d, k), np.float32) - 0.5) * 12**0.5


def hidden_layer(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """H = tanh(X W + b)"""
    z = X @ W
    z += b
    return np.tanh(z, out=z)
