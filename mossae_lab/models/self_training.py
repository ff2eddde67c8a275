"""Guessed labels for unlabelled images, where there are signs that guessing will help."""

import numpy as np
from sklearn.metrics import cohen_kappa_score

from mossae_lab.maths.activations import softmax
from mossae_lab.maths.cotraining import Ballot, balanced_rule
from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.progress import progress

LEAST_AGREEMENT = 0.7
LEAST_FAMILIAR = 0.6
QUOTAS = (0.18, 0.36, 0.54, 0.72, 0.9)  # the share of each predicted class that a round admits
GUESS_C = 2.0  # a guess is fitted loosely, so that its neighbours can outvote it


def self_train(head: KernelELM, X: np.ndarray, y: np.ndarray) -> tuple[int, str]:
    """Refit a head that has learned X's labelled rows, with guesses for the rows where y is -1.

    Returns the number of guesses, and the reason if there are none.
    """
    gram, labelled, pool = head.gram_matrix(X), np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    similarity = gram - 2 * np.eye(len(gram), dtype=gram.dtype)  # no row is its own neighbour
    scores = head.class_scores(X)

    # Guessing assumes that near images share a class. Then they should get the same prediction.
    own, neighbours = scores[pool].argmax(axis=1), scores[similarity[pool].argmax(1)].argmax(1)
    if len(set(own)) < 2 or cohen_kappa_score(own, neighbours) < LEAST_AGREEMENT:
        return 0, "Similar images get different predictions too often."
    # It also assumes that every class has a label. Then about three in four unlabelled images
    # are as near to a labelled one as three in four labelled images are.
    nearness = similarity[:, labelled].max(axis=1)
    familiar = nearness[pool] >= np.quantile(nearness[labelled], 0.25)
    if familiar.mean() < LEAST_FAMILIAR:
        return 0, "Many images are unlike any that has a label."

    confidence = softmax(head.sharpness_ * scores[pool]).max(axis=1).mean()
    guesses, weights = y.copy(), np.where(y < 0, GUESS_C / head.C_, 1.0)
    for quota in progress(QUOTAS, "Guessing labels", len(QUOTAS)):
        guesses[pool[familiar]] = _most_confident(scores[pool[familiar]], quota)
        rows = np.flatnonzero(guesses >= 0)
        trial = KernelELM("precomputed", head.C_)
        trial.fit(gram[np.ix_(rows, rows)], guesses[rows], weights[rows])
        scores = trial.class_scores(gram[:, rows])
    head.fit(X[rows], guesses[rows], weights[rows])

    # Guesses agree with each other too well to say how sure to be, so stay as sure as before.
    head.sharpness_ = min(
        (2 ** np.arange(-2, 8, 0.125)).tolist(),
        key=lambda s: abs(softmax(s * scores[pool]).max(axis=1).mean() - confidence),
    )
    return len(rows) - len(labelled), ""


def _most_confident(scores: np.ndarray, share: float) -> np.ndarray:
    """Co-training's balanced rule, for a single classifier whose confidence is its margin."""
    guess, top = scores.argmax(axis=1), np.sort(scores, axis=1)
    ballot = Ballot(guess, votes=np.full(len(guess), 3), confidence=top[:, -1] - top[:, -2])
    return np.where(balanced_rule(ballot, share * np.bincount(guess)), guess, -1)
