"""Spending few labels well: which images to label, and which to trust as a test."""

import hashlib

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.splitting import places_in_class
from mossae_lab.maths.queries import doubt, most_useful
from mossae_lab.models.elm.tiled_kernels import gaussian_kernel
from mossae_lab.models.images.image_classifier import ImageClassifier

CANDIDATES, LABELLED_COMPARED = 1000, 2000


def suggest(
    features: np.ndarray, known: np.ndarray, P: np.ndarray | None, count: int = 20, seed: int = 0
) -> np.ndarray:
    """The rows most worth a label, outside the mask ``known``. P holds probabilities, if any."""
    order = np.random.default_rng(seed).permutation(len(features))
    rows, labelled = order[~known[order]][:CANDIDATES], order[known[order]][:LABELLED_COMPARED]
    if not len(rows):
        return rows
    # Twice the total variance is the mean squared distance, where the kernel falls to e⁻⁴.
    gamma = 2 / float(features[order[:CANDIDATES]].var(axis=0).sum() or 1)
    K = gaussian_kernel(features[rows], features[np.append(rows, labelled)], gamma)
    covered = K[:, len(rows) :].max(axis=1, initial=0)
    u = np.ones(len(rows), K.dtype) if P is None else doubt(P[rows]).astype(K.dtype)
    return rows[most_useful(K[:, : len(rows)], covered, u, count)]


def random_order(data: Dataset) -> np.ndarray:
    """The rows shuffled by their names, so that the order survives a restart and new files."""
    return np.argsort([hashlib.sha256(ascii(name).encode()).hexdigest() for name in data.names])


def fair_results(model: ImageClassifier, data: Dataset) -> np.ndarray:
    """Whether each image of a fair sample was classified correctly when it was left out.

    The sample runs along ``random_order`` as far as the first image without a label. Later ones
    do not count, because images that are skipped are likely to be the hard ones.
    """
    order = random_order(data)
    sample = order[np.cumprod(data.y[order] >= 0, dtype=bool)]
    right = model.loo_predictions_ == data.labels[model.loo_rows_]
    return right[np.isin(model.loo_rows_, sample)]


def with_few_labels(data: Dataset, per_class: int | None, seed: int = 0) -> Dataset:
    """``data`` with only ``per_class`` labels of each class showing; with ``None``, all."""
    if per_class is None:
        return data
    shown = places_in_class(data.y, seed=seed)[0] < per_class
    return data.labelled(np.where(shown, data.labels, np.array(None)))
