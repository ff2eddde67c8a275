"""Each image's nearest others among wide features, and which images are far from all the rest."""

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_range_finder

from mossae_lab.parallel import slices

N_DIRECTIONS, SHORTLIST = 64, 20
RANK = 15  # strangers may come in a group, and then their nearest few are each other
FALSE_ALARMS = 0.02


def standardised(features: np.ndarray) -> np.ndarray:
    """A float32 copy with a mean of 0 and a total variance of 1."""
    X = np.asarray(features, np.float32)
    X = X - X.mean(axis=0)
    X /= np.sqrt(np.vecdot(X, X).mean()) or 1
    return X


def main_directions(X: np.ndarray, count: int = N_DIRECTIONS) -> np.ndarray:
    """Centred rows' coordinates along about their ``count`` directions of most variance."""
    if min(X.shape) <= count:
        return X
    sample = X[:: len(X) // 2000 + 1]
    return X @ randomized_range_finder(sample.T, size=count, n_iter=2, random_state=0)


def nearest_others(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of 2 or more centred rows: about its 20 nearest, and their squared distances.

    They are found along the main directions, and then measured and ordered on all the columns.
    """
    search = NearestNeighbors(n_neighbors=min(SHORTLIST, len(X) - 1), algorithm="brute")
    rows = search.fit(main_directions(X)).kneighbors(return_distance=False)
    products = np.vstack([np.vecdot(X[rows[b]], X[b, None]) for b in slices(len(X), 8)])
    norms = np.vecdot(X, X)
    distances = (norms[:, None] + norms[rows] - 2 * products).clip(0)
    order = distances.argsort(axis=1, kind="stable")
    return np.take_along_axis(rows, order, 1), np.take_along_axis(distances, order, 1)


def unfamiliar(X: np.ndarray, taught: np.ndarray, smallest_class: int) -> np.ndarray:
    """Whether each row of X is farther from the rows ``taught`` than 98% of those rows are."""
    rank = int(np.clip(smallest_class // 2, 1, RANK))

    def remoteness(rows: np.ndarray, place: int) -> np.ndarray:
        blocks = (rows[b] for b in slices(len(rows), 500))
        distances = (euclidean_distances(block, taught, squared=True) for block in blocks)
        return np.concatenate([np.partition(d, place)[:, place].copy() for d in distances])

    usual = remoteness(taught[:500], rank)  # at place 0 each finds itself
    return remoteness(X, rank - 1) > np.quantile(usual, 1 - FALSE_ALARMS, method="higher")
