"""An ELM's hidden layer, drawn so that it takes an eighth of the usual arithmetic.

The features are dealt into eight hands. Each random weight vector serves eight units, which differ
in the signs that they give the hands. Every unit's weights are as random as before, and the
signs, a Hadamard matrix, keep the eight nearly at right angles.
"""

import numpy as np
from scipy.linalg import hadamard


def _hands(d: int) -> list[slice]:
    count = 8 if d >= 256 else 1  # with few features there is nothing to save
    return [slice(i, None, count) for i in range(count)]


def shared_weights(d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """W, (d, k), with entries of mean 0 and variance 1."""
    hands = _hands(d)
    shared = (rng.random((d, -(-k // len(hands))), np.float32) - 0.5) * 12**0.5
    signs = hadamard(len(hands), np.float32)[np.arange(d) % len(hands)]
    return (signs[:, :, None] * shared[:, None]).reshape(d, -1)[:, :k]


def hidden_layer(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """tanh(X W + b), for a multiple W of ``shared_weights``."""
    hands, k = _hands(len(W)), len(b)
    shared = W[:, : -(-k // len(hands))]
    sums = np.empty((len(hands), shared.shape[1], len(X)), W.dtype)
    for hand, out in zip(hands, sums, strict=True):
        np.matmul(shared[hand].T, np.ascontiguousarray(X[:, hand]).T, out=out)
    if len(hands) > 1:
        sums = hadamard(len(hands), W.dtype) @ sums.reshape(len(hands), -1)
    z = sums.reshape(-1, len(X))[:k].T
    z += b
    return np.tanh(z, out=z)
