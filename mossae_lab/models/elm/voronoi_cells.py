"""Overlapping Voronoi cells of the feature space, each small enough for an exact kernel ELM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mossae_lab.parallel import slices

OVERLAP = 2.4  # the number of cells that a row is in, on average
DIRECTIONS = 64  # that k-means looks along
MAX_SPLITS = 20
OUTLIER_QUANTILE = 0.99  # of the distances from a training row to its nearest neighbour


@dataclass
class Cells:
    """A row's depth outside a cell is how much further that centre is than its nearest.

    A cell holds the rows of least depth: all that are nearest to it, and a rim of its neighbours'.
    """

    centres: np.ndarray  # (cells, d)
    rows: np.ndarray  # (cells, size), from the rim inwards
    rim: np.ndarray  # (cells,), the depth at which each ends
    reach: float = np.inf  # the squared distance from all the rows past which a row is an outlier

    @classmethod
    def cover(cls, X: np.ndarray, size: int) -> Self:
        """Cells of ``size`` rows, split until each has room for all the rows nearest to it."""
        centres, depths = X[:1], np.zeros((len(X), 1), X.dtype)
        for _ in range(MAX_SPLITS):
            nearest = depths.argmin(axis=1)
            crowded = np.flatnonzero(np.bincount(nearest) > 0.9 * size)
            if not crowded.size:
                break
            parts = [_split(X, np.flatnonzero(nearest == cell), size) for cell in crowded]
            centres = np.vstack([np.delete(centres, crowded, axis=0), *parts])
            depths = _depths(X, centres)
        rows = np.array([np.argsort(depth, kind="stable")[:size][::-1] for depth in depths.T])
        cells = cls(centres, rows, depths[rows[:, 0], np.arange(len(rows))])
        gaps = cells._neighbour_distances(X[:1000], X, rank=min(1, size - 1))  # 0 is the row itself
        cells.reach = float(np.quantile(gaps, OUTLIER_QUANTILE))
        return cells

    def outliers(self, X: np.ndarray, X_fit: np.ndarray) -> np.ndarray:
        """Which rows of X are further from the covered rows than those are from one another."""
        return self._neighbour_distances(X, X_fit, rank=0) > self.reach

    def shares(self, X: np.ndarray) -> np.ndarray:
        """Each cell's weight in each row's scores, (n, cells). It fades to 0 at the rim."""
        rim = np.maximum(self.rim, np.finfo(X.dtype).tiny)
        weights = (1 - np.minimum(_depths(X, self.centres), rim) / rim) ** 2
        return weights / weights.sum(axis=1, keepdims=True)

    def _neighbour_distances(self, X: np.ndarray, X_fit: np.ndarray, rank: int) -> np.ndarray:
        """Each row's squared distance to a neighbour in its own cell. Rank 0 is the nearest."""
        nearest, distances = _depths(X, self.centres).argmin(axis=1), np.empty(len(X))
        for cell in np.unique(nearest):
            inside, V = np.flatnonzero(nearest == cell), X_fit[self.rows[cell]] - self.centres[cell]
            for block in slices(len(inside), 1000):
                U = X[inside[block]] - self.centres[cell]
                ranked = np.partition(np.vecdot(V, V) - 2 * U @ V.T, rank)
                distances[inside[block]] = np.vecdot(U, U) + ranked[:, rank]
        return distances


def _split(X: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    """k-means centres for these rows of X, which are in random order."""
    from sklearn.cluster import KMeans  # slow to import, and only large fits need it
    from sklearn.decomposition import PCA

    n_cells = min(int(np.ceil(OVERLAP * len(rows) / size)), len(rows))
    sample = X[rows[: max(2000, 200 * n_cells)]]
    directions = min(DIRECTIONS, *sample.shape)
    pca = PCA(directions, svd_solver="randomized", iterated_power=1, random_state=0)
    # Centres that start on random rows are dense where the rows are, which evens the cells.
    means = KMeans(n_cells, init="random", n_init=1, random_state=0).fit(pca.fit_transform(sample))
    return pca.inverse_transform(means.cluster_centers_)


def _depths(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    # ‖x − c‖², less the part that is the same for every centre
    middle = centres.mean(axis=0)
    offsets = centres - middle
    distances = np.vecdot(offsets, centres + middle) - 2 * (X @ offsets.T)
    return distances - distances.min(axis=1, keepdims=True)
