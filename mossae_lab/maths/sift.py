"""SIFT descriptors on a regular grid, for images too small to have keypoints."""

import numpy as np

CELLS, ORIENTATIONS = 4, 8


def triangles(centres: np.ndarray, length: int, width: float) -> np.ndarray:
    """Weights, (centres, length), that fall from 1 at each centre to 0 at ``width`` from it."""
    return np.maximum(1 - np.abs(np.arange(length) - centres[:, None]) / width, 0).astype("f")


def dense_sift(images: np.ndarray, side: int) -> np.ndarray:
    """Descriptors, (n, side, side, 128), spread evenly over grey images (n, h, w).

    Each is 4 × 4 cells of a histogram of 8 gradient directions, and covers about half the image's
    height and width. A gradient is shared between its nearest directions and its nearest cells.
    """
    n, height, width = images.shape
    down, across = np.gradient(images.astype("f"), axis=(1, 2))
    direction = np.arctan2(down, across) * (ORIENTATIONS / (2 * np.pi)) % ORIENTATIONS
    gaps = np.abs(direction[:, None] - np.arange(ORIENTATIONS, dtype="f")[:, None, None])
    shares = np.maximum(1 - np.minimum(gaps, ORIENTATIONS - gaps), 0)
    votes = shares * np.hypot(down, across)[:, None]

    # Cells lie half a cell apart, so a descriptor takes every second one of a run of seven.
    count = side + 2 * (CELLS - 1)
    rows, columns = (
        triangles(np.linspace(0, length - 1, count), length, max(2 * (length - 1) / (count - 1), 1))
        for length in (height, width)
    )
    cells = np.moveaxis(rows @ votes @ columns.T, 1, -1)
    runs = np.lib.stride_tricks.sliding_window_view(cells, (2 * CELLS - 1,) * 2, axis=(1, 2))
    descriptors = runs[..., ::2, ::2].reshape(n, side, side, -1)
    return unit_length(np.minimum(unit_length(descriptors), 0.2))  # no one edge may dominate


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[..., None]
