"""Ranking, and the measures of a ranking.

``relevant`` has a row for each query, and says for each rank whether the image there is a hit.
"""

import numpy as np


def rank(distances: np.ndarray, class_probability: np.ndarray | None = None) -> np.ndarray:
    """Images from best to worst: those of the query's likeliest class first, and the nearest."""
    if class_probability is None:
        return np.argsort(distances, kind="stable")
    return np.lexsort((distances, -class_probability))  # the last key leads


def precision_at(relevant: np.ndarray, k: int) -> np.ndarray:
    """The share of the first k that are hits."""
    return relevant[..., :k].mean(axis=-1)


def recall_at(relevant: np.ndarray, k: int) -> np.ndarray:
    """The share of all the hits that are among the first k."""
    return relevant[..., :k].sum(axis=-1) / np.maximum(relevant.sum(axis=-1), 1)


def average_precision(relevant: np.ndarray) -> np.ndarray:
    """The precision at the rank of each hit, averaged over the hits."""
    precision = relevant.cumsum(axis=-1) / np.arange(1, relevant.shape[-1] + 1)
    return (precision * relevant).sum(axis=-1) / np.maximum(relevant.sum(axis=-1), 1)
