"""Cutting maps into patches, and pooling responses over space.

A map is an array (n, height, width, channels): n images, or a layer's responses to them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mossae_lab.maths.activations import sigmoid
from mossae_lab.maths.whitening import normalise_contrast


def patches_of(maps: np.ndarray, size: int) -> np.ndarray:
    """The size × size patch around every position, as a view (n, h, w, size, size, channels)."""
    margin = ((size - 1) // 2, size // 2)
    padded = np.pad(maps, [(0, 0), margin, margin, (0, 0)], mode="edge")
    return np.moveaxis(sliding_window_view(padded, (size, size), axis=(1, 2)), 3, -1)


def slide(maps: np.ndarray, filters: np.ndarray, b: np.ndarray, floor: float) -> np.ndarray:
    """σ(xW + b) for the normalised patch x at every position: (n, h, w, k).

    ``filters``, (size, size, channels, k), is W with each column in the shape of a patch.
    """
    W = filters.reshape(-1, len(b))
    x = patches_of(maps, len(filters)).reshape(-1, len(W))
    return sigmoid(normalise_contrast(x, floor) @ W + b).reshape(*maps.shape[:3], -1)


def pooling_weights(length: int, cells: int) -> np.ndarray:
    """(cells, length): a Gaussian around each cell's centre that sums to 1."""
    position = (np.arange(length) + 0.5) * cells / length  # in cells
    distance = position - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-0.5 * (distance / 0.42) ** 2)
    weights[weights < 1e-6] = 0  # tiny numbers add nothing, and are slow to multiply
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def pool(maps: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """The square root of each channel's weighted mean around each cell: (n, *grid, channels)."""
    n, h, w, k = maps.shape
    rows = pooling_weights(h, grid[0]) @ maps.reshape(n, h, w * k)
    return np.sqrt(pooling_weights(w, grid[1]) @ rows.reshape(n, grid[0], w, k))
