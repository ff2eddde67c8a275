"""From class scores to probabilities that are as sure as the evidence allows."""

import numpy as np


def fit_sharpness(scores: np.ndarray, T: np.ndarray, weights: np.ndarray) -> float:
    """The factor s for which softmax(s · scores) best predicts T, from rows that were left out.

    A log-normal prior decides when the rows are few, or all correct. At its median, a lead of ⅓
    in the scores is worth odds of (classes + 1) to 1.
    """
    median = 3 * np.log(T.shape[1] + 1)
    gaps = (scores - scores.max(axis=1, keepdims=True)).T.copy()
    true_gap = np.vecdot(gaps.T, T) @ weights

    def most_probable(logs: np.ndarray) -> float:
        s = (median * np.exp(logs)).astype(gaps.dtype)
        cross_entropy = np.log(np.exp(s[:, None, None] * gaps).sum(axis=1)) @ weights - s * true_gap
        return logs[np.argmin(cross_entropy + logs**2 / 2)]

    roughly = most_probable(np.arange(-2.0, 6))
    return float(median * np.exp(most_probable(roughly + np.arange(-4, 5) / 6)))
