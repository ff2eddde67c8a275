"""A check of a set of images for doubtful labels, odd images and copies."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import median_abs_deviation
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import check_array, check_consistent_length

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.splitting import places_in_class
from mossae_lab.maths.activations import sigmoid, softmax
from mossae_lab.maths.alignment import aligned_correlation
from mossae_lab.models.elm.stable_ridge import solve_primal
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.image_classifier import GAMMA, ImageClassifier
from mossae_lab.models.images.image_input import as_dataset
from mossae_lab.models.images.neighbours import RANK, main_directions, nearest_others, standardised
from mossae_lab.parallel import slices

ODD = 3.0  # an oddness that is worth a look
LOOSE_C = 3.0  # so that a wrong label misleads its neighbours little
LANDMARKS, LABEL_DIRECTIONS = 500, 256
NEAR_COPY = 0.6  # of the distance to an image's 15th nearest
SAME_PICTURE = 0.9  # the least aligned correlation
LEAST_SIDE = 48  # smaller images have too little detail to tell a copy from a likeness


def audit(data: Any, features: Any = "dino") -> pd.DataFrame:
    """A row for each image, in order, that says what is worth a second look. Nothing is changed.

    Parameters
    ----------
    data : a ``Dataset``, or a path for ``load_dataset``.
    features : as for ``ImageClassifier``.

    Returns
    -------
    A table with these columns:

    file, label : the image's name, and its label or ``None``.
    suggested : the class that the other images' labels point to, if two classes have any.
    label_doubt : from 0 to 1, and over ½ where ``suggested`` is not ``label``. It is NaN where
        there is no label, or no other image of its class.
    oddness : how far the image is from its 15th nearest, in standard deviations above the usual.
    copy_of : the first file with the same picture, perhaps resized, recompressed or lightly
        cropped; or ``None``. Under 48 pixels a side, only exact copies count.
    """
    data = as_dataset(data)
    return audit_features(data, ImageClassifier(features).fit_features(data).transform(data))


def audit_features(data: Dataset, features: np.ndarray) -> pd.DataFrame:
    """``audit``, given a row of features for each image."""
    check_consistent_length(data, features)
    X = standardised(check_array(features, dtype=np.float32, input_name="features"))
    suggested, doubt = np.full(1, -1), np.full(1, np.nan)
    oddness, original = np.zeros(1), np.zeros(1, int)
    if len(data) > 1:
        neighbours, distances = nearest_others(X)
        suggested, doubt = _check_labels(X, data.y, neighbours, distances)
        remoteness = distances[:, min(RANK - 1, len(data) // 3)]
        spread = median_abs_deviation(remoteness, scale="normal") or remoteness.std() or 1
        oddness = (remoteness - np.median(remoteness)) / spread
        original = _originals(data, neighbours, distances)
    is_copy = original != np.arange(len(data))
    return pd.DataFrame(
        {
            "file": data.names,
            "label": pd.Series(data.labels, dtype=object),
            "suggested": pd.Series(np.array([*data.class_names, None])[suggested], dtype=object),
            "label_doubt": doubt,
            "oddness": oddness.astype(float),
            "copy_of": pd.Series(np.array(data.names, object)[original], dtype=object).where(
                is_copy, None
            ),
        }
    )


def _check_labels(
    X: np.ndarray, y: np.ndarray, neighbours: np.ndarray, distances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest class, or -1, and the doubt about its label."""
    known, doubt = np.flatnonzero(y >= 0), np.full(len(y), np.nan)
    classes, codes, counts = np.unique(y[known], return_inverse=True, return_counts=True)
    if len(classes) < 2:
        return np.full(len(y), -1), doubt
    T = (y[:, None] == classes).astype(X.dtype)
    scores = _left_out_scores(X, T, known, codes)

    # Its labelled neighbours' scores and labels make a row's own scores steadier.
    weights = softmax(-4 * distances) * (y[neighbours] >= 0)
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    W = sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), (len(y), len(y)))
    scores = (scores + W @ (scores + T)) / (1 + 2 * weights.sum(axis=1, keepdims=True))

    suggested, has_peer = classes[scores.argmax(axis=1)], counts[codes] > 1
    suggested[known[~has_peer]] = y[known[~has_peer]]
    # A stranger has a low score for its label too, but no other class claims it.
    rival = np.where(T > 0, -np.inf, scores).max(axis=1)[known]
    weakness = sigmoid(2 - 4 * (scores[known, codes] - rival / 3).astype(float))
    doubt[known] = np.where(has_peer, (weakness + (suggested != y)[known]) / 2, np.nan)
    return suggested, doubt


def _left_out_scores(
    X: np.ndarray, T: np.ndarray, known: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """A kernel ELM's scores. It would repeat a wrong label, so each row's are from the others."""
    H = _kernel_features(X, known[np.argsort(places_in_class(codes)[0])[:LANDMARKS]])
    rows, weights = H[known].__getitem__, np.ones(len(known))
    (B,), (left_out,) = solve_primal(rows, T[known], [LOOSE_C], weights, slice(None))
    scores = H @ B
    scores[known] = left_out
    return scores


def _kernel_features(X: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """H, for which H Hᵀ is about the Gram matrix (Nyström's method), so that time is linear."""
    X = main_directions(X, LABEL_DIRECTIONS)
    K = rbf_kernel(X, X[landmarks], GAMMA)
    L = linalg.cholesky(K[landmarks].astype(float) + 1e-3 * np.eye(len(landmarks)), lower=True)
    return linalg.solve_triangular(L.astype(K.dtype), K.T, lower=True, check_finite=False).T


def _originals(data: Dataset, neighbours: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """For each image, the first row with the same picture, which may be its own."""
    n = len(data)
    _, first, kind = np.unique(digests(data.images), return_index=True, return_inverse=True)
    links = [np.c_[np.arange(n), first[kind]]]
    if min(data.image_shape[:2]) >= LEAST_SIDE:
        # Features propose pairs, but they cannot tell a copy from another photo of the same thing.
        usual = distances[:, RANK - 1, None] if n > 2 * RANK else np.inf
        rows, places = np.nonzero(distances[:, :3] <= np.maximum(NEAR_COPY * usual, 0.1))
        pairs = np.unique(np.sort(np.c_[rows, neighbours[rows, places]]), axis=0)
        pairs = pairs[kind[pairs[:, 0]] != kind[pairs[:, 1]]]
        for some in (pairs[block] for block in slices(len(pairs), 32)):
            A, B = (data[rows].resized(LEAST_SIDE, False).images.astype("f4") for rows in some.T)
            links.append(some[aligned_correlation(A, B) >= SAME_PICTURE])
    ends = np.vstack(links).T
    _, groups = connected_components(sparse.coo_array((np.ones(ends.shape[1]), ends), (n, n)))
    return np.unique(groups, return_index=True)[1][groups]
