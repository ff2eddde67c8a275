"""A map of codes that follows them as they train. scikit-learn's t-SNE cannot be resumed."""

import numpy as np
from scipy.spatial.distance import cdist

NEIGHBOURS, EXAGGERATION = 10, 3


def move_map(points: np.ndarray, codes: np.ndarray, steps: int) -> np.ndarray:
    """``points`` (n, 2), after steps of t-SNE that draw each to its code's neighbours."""
    n = len(points)
    near = np.zeros((n, n), np.float32)
    np.put_along_axis(near, cdist(codes, codes).argsort(axis=1)[:, 1 : NEIGHBOURS + 1], 1, axis=1)
    P = EXAGGERATION * (near + near.T) / max(2 * near.sum(), 1)
    points, velocity = points.astype(np.float32), np.zeros((n, 2), np.float32)
    for _ in range(steps):
        x, y = points.T
        closeness = 1 / (1 + (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
        pull = (P - closeness / closeness.sum()) * closeness
        gradient = pull.sum(axis=1)[:, None] * points - pull @ points
        velocity = 0.8 * velocity - n / EXAGGERATION * gradient
        points = points + velocity
    return points
