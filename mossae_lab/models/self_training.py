"""Guessed labels for unlabelled images, where there is a sign that guessing will help."""

import numpy as np
from sklearn.metrics import cohen_kappa_score

from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.progress import progress

# Below this agreement between neighbours, self-training lost as often as it won.
LEAST_AGREEMENT = 0.65
SHARES = (0.18, 0.36, 0.54, 0.72, 0.9)  # of each predicted class, admitted in each round
GUESS_C = 2.0  # a guess is fitted loosely, so that its neighbours can outvote it


def self_train(gram: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray, float]:
    """``y`` with guesses in place of most of its -1s, the rows' weights, and the agreement.

    Self-training assumes that near images share a class. The agreement tests that: it is Cohen's κ
    between the predictions for each unlabelled row and for its nearest neighbour.
    """
    pool = np.flatnonzero(y < 0)
    weights = np.where(y < 0, GUESS_C / C, 1.0)

    def scores_from(labels: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(labels >= 0)
        head = KernelELM("precomputed", C).fit(
            gram[np.ix_(rows, rows)], labels[rows], weights[rows]
        )
        return head.class_scores(gram[:, rows])

    scores = scores_from(y)
    predicted = scores.argmax(axis=1)
    nearest = np.argpartition(-gram[pool], 1, axis=1)[:, :2]
    nearest = np.where(nearest[:, 0] == pool, nearest[:, 1], nearest[:, 0])
    varied = len(set(predicted[pool])) > 1
    agreement = float(cohen_kappa_score(predicted[pool], predicted[nearest])) if varied else 0.0
    labels = y
    if agreement >= LEAST_AGREEMENT:
        for share in progress(SHARES, "Guessing labels", len(SHARES)):
            if labels is not y:
                scores = scores_from(labels)
            labels = y.copy()
            labels[pool] = _most_confident(scores[pool], share)
    return labels, weights, agreement


def _most_confident(scores: np.ndarray, share: float) -> np.ndarray:
    guess, top = scores.argmax(axis=1), np.sort(scores, axis=1)
    margin, labels = top[:, -1] - top[:, -2], np.full(len(scores), -1)
    for c in np.unique(guess):
        rows = np.flatnonzero(guess == c)
        labels[rows[np.argsort(-margin[rows])[: int(np.ceil(share * len(rows)))]]] = c
    return labels
