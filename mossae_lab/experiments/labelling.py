"""Spending few labels well: which images to label, and which to trust as a test."""

import hashlib
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin, silhouette_score

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.splitting import places_in_class
from mossae_lab.maths.cotraining import agreement, neighbour_graph, spread
from mossae_lab.maths.queries import doubt, most_useful
from mossae_lab.models.elm.tiled_kernels import gaussian_kernel
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.models.images.image_input import as_dataset
from mossae_lab.models.images.neighbours import main_directions, standardised
from mossae_lab.parameters import require_count

CANDIDATES, LABELLED_COMPARED = 1000, 2000
CLUSTERED, MOST_GROUPS = 2000, 50


def suggest_labels(data: Any, n: int, features: Any = "dino", *, seed: int = 0) -> np.ndarray:
    """The numbers of the ``n`` unlabelled rows most worth a label, best first; all, if fewer.

    With no labels yet they are typical images, one for each of ``n`` clusters (Hacohen et al.
    2022). Later they stand for what is doubtful and has no label near it. ``data`` is a ``Dataset``
    or a path, and ``features`` is as for ``ImageClassifier``.
    """
    require_count("n", n)
    data = as_dataset(data)
    if (known := data.y >= 0).all():
        return np.array([], int)
    model = ImageClassifier(features).fit_features(data)
    F, P = model.transform(data), None
    if len(np.unique(data.y[known])) > 1:
        P = model.fit_head(F, data).head_proba(F)
    return suggest(F, known, P, n, seed)


def suggest(
    features: np.ndarray, known: np.ndarray, P: np.ndarray | None, count: int = 20, seed: int = 0
) -> np.ndarray:
    """The rows most worth a label, outside the mask ``known``. P holds probabilities, if any."""
    order = np.random.default_rng(seed).permutation(len(features))
    others, labelled = order[~known[order]], order[known[order]][:LABELLED_COMPARED]
    if not len(others) or not count:
        return others[:0]
    if len(labelled):
        best = _most_useful_rows(features, others[:CANDIDATES], labelled, P, count)
    else:
        rows = others[:CLUSTERED]
        best = rows[_typical(features[rows], min(count, len(rows)), seed)]
    return np.append(best, others[~np.isin(others, best)])[:count]


def propose_groups(features: np.ndarray, n_groups: int | None = None, seed: int = 0) -> np.ndarray:
    """A group for each row, numbered from the largest. By default it chooses from 2 to 50 groups.

    Each row is first mixed with its neighbours, and Ward's method merges them into a tree. The cut
    that wins has compact groups (the silhouette) and parts few neighbours (the modularity).
    """
    if n_groups is not None:
        require_count("n_groups", n_groups)
    X = main_directions(standardised(features))
    if len(X) < 3:
        return np.arange(len(X)) % (n_groups or 1)
    sample = X[np.random.default_rng(seed).permutation(len(X))[:CLUSTERED]]
    graph = neighbour_graph(euclidean_distances(sample, squared=True))
    mixed = spread(sample, graph, steps=5) if len(X) > 40 else sample  # or all would be neighbours
    tree, distances = linkage(mixed, "ward"), euclidean_distances(mixed)

    def quality(groups: np.ndarray) -> float:
        if groups.max() == 1:
            return -np.inf
        modularity = (
            agreement(groups, graph).mean() - np.square(np.bincount(groups) / len(groups)).sum()
        )
        silhouette = silhouette_score(distances, groups, metric="precomputed")
        return silhouette * modularity if len(X) > 40 else silhouette

    counts = [n_groups] if n_groups else range(2, min(MOST_GROUPS, max(len(X) // 3, 2)) + 1)
    cuts = [fcluster(tree, count, "maxclust") for count in counts]
    groups = max(cuts, key=quality) if len(cuts) > 1 else cuts[0]
    groups = groups[pairwise_distances_argmin(X, sample)]
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]


def _typical(features: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The row nearest each centre of k-means, from the largest cluster down."""
    X = main_directions(standardised(features), 128)
    count = min(count, len(np.unique(features, axis=0)))
    clusters = KMeans(count, n_init=max(200 // count, 1) if count > 20 else 10, random_state=seed)
    distances, homes = clusters.fit_transform(X), clusters.labels_
    distances[homes[:, None] != np.arange(count)] = np.inf
    sizes = np.bincount(homes, minlength=count)
    return distances.argmin(axis=0)[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _most_useful_rows(
    features: np.ndarray, rows: np.ndarray, labelled: np.ndarray, P: np.ndarray | None, count: int
) -> np.ndarray:
    # Twice the total variance is the mean squared distance, where the kernel falls to e⁻⁴.
    compared = features[np.append(rows, labelled)]
    gamma = 2 / float(compared.var(axis=0).sum() or 1)
    K = gaussian_kernel(features[rows], compared, gamma)
    covered = K[:, len(rows) :].max(axis=1, initial=0)
    u = np.ones(len(rows), K.dtype) if P is None else doubt(P[rows]).astype(K.dtype)
    return rows[most_useful(K[:, : len(rows)], covered, u, count)]


def random_order(data: Dataset) -> np.ndarray:
    """The rows shuffled by their names, so that the order survives a restart and new files."""
    return np.argsort([hashlib.sha256(ascii(name).encode()).hexdigest() for name in data.names])


def with_few_labels(data: Dataset, per_class: int | None, seed: int = 0) -> Dataset:
    """``data`` with only ``per_class`` labels of each class showing; with ``None``, all."""
    if per_class is None:
        return data
    shown = places_in_class(data.y, seed=seed)[0] < per_class
    return data.labelled(np.where(shown, data.labels, np.array(None)))
