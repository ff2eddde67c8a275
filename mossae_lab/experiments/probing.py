"""How good a set of features is, measured by a classifier that gets very few labels."""

import numpy as np

from mossae_lab.data.splitting import split_rows
from mossae_lab.models.elm.kernel_elm import KernelELM


def probe(
    F: np.ndarray,
    y: np.ndarray,
    F_test: np.ndarray,
    y_test: np.ndarray,
    per_class: int = 5,
    draws: int = 5,
) -> float:
    """A kernel ELM's test accuracy from ``per_class`` labels a class, averaged over their draws.

    The draws depend on ``y`` alone, so all features get the same ones. NaN if labels are lacking.
    """
    known, tested = np.flatnonzero(y >= 0), y_test >= 0
    if len(set(y[known])) < 2 or not tested.any():
        return np.nan
    scores = []
    for draw in range(draws):
        few = known[split_rows(y[known], per_class=per_class, seed=draw)[0]]
        classifier = KernelELM(C=100.0).fit(F[few], y[few])
        scores.append(classifier.score(F_test[tested], y_test[tested]))
    return float(np.mean(scores))
