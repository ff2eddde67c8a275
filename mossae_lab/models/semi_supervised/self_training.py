"""Guessed labels for unlabelled images, where there are signs that guessing will help."""

import numpy as np
from sklearn.metrics import cohen_kappa_score

from mossae_lab.maths.activations import softmax
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.semi_supervised.pseudo_labelling import pseudo_label_rounds
from mossae_lab.models.semi_supervised.retraining import KernelRetrainer
from mossae_lab.progress import progress

LEAST_AGREEMENT = 0.7
LEAST_FAMILIAR = 0.6
ROUNDS = 6
GUESS_C = 10.0  # a guess is fitted loosely, so that its neighbours can outvote it


def self_train(head: KernelELM, X: np.ndarray, y: np.ndarray) -> tuple[int, str]:
    """Refit a head that has learned X's labelled rows, with guesses for the rest.

    The labelled rows come first. Returns the number of guesses, and the reason if there are none.
    """
    labelled, pool = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    retrainer = KernelRetrainer(head, X, y[labelled], weight=GUESS_C / head.C_)
    gram = retrainer.gram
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
    rounds = pseudo_label_rounds([retrainer], ROUNDS, np.random.default_rng(0))
    guesses = y.copy()
    for result in progress(rounds, "Guessing labels", ROUNDS):
        guesses[pool] = result.pseudo_labels
    if (guesses == y).all():
        return 0, "Images that are near each other need not be alike."
    rows = np.flatnonzero(guesses >= 0)
    head.fit(X[rows], guesses[rows], np.where(y[rows] < 0, retrainer.weight, 1.0))
    scores = gram[pool][:, rows[head.support_]] @ head.dual_coef_

    # Guesses agree with each other too well to say how sure to be, so stay as sure as before.
    head.sharpness_ = min(
        (2 ** np.arange(-2, 8, 0.125)).tolist(),
        key=lambda s: abs(softmax(s * scores).max(axis=1).mean() - confidence),
    )
    return len(rows) - len(labelled), ""
