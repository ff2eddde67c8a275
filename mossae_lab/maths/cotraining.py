"""Which unlabelled rows get a pseudo-label, from what three classifiers say of them.

``opinions``, (3, n, classes), holds each classifier's probabilities for each row of the pool.
"""

from typing import NamedTuple

import numpy as np

SIZE_NOISE = 0.6  # chance variance of a class's log size, as predicted from one label a class


class Ballot(NamedTuple):
    """Each row's proposed label, how many classifiers chose it, and its probability."""

    labels: np.ndarray
    votes: np.ndarray
    confidence: np.ndarray


def majority(opinions: np.ndarray) -> Ballot:
    """The label with the most votes. Among three different votes, the likeliest."""
    belief = opinions.mean(axis=0)
    votes = (opinions.argmax(axis=2)[:, :, None] == np.arange(belief.shape[1])).sum(axis=0)
    labels = (votes + belief).argmax(axis=1)
    rows = np.arange(len(labels))
    return Ballot(labels, votes[rows, labels], belief[rows, labels])


def likeliest(belief: np.ndarray, opinions: np.ndarray) -> Ballot:
    """The label with the highest ``belief``, (n, classes), and the votes that it got."""
    labels = belief.argmax(axis=1)
    return Ballot(labels, (opinions.argmax(axis=2) == labels).sum(axis=0), belief.max(axis=1))


def paper_rule(ballot: Ballot, share: float) -> np.ndarray:
    """Admit every unanimous row, and the most confident ``share`` of those with two votes."""
    admitted = ballot.votes == 3
    split = np.flatnonzero(ballot.votes == 2)
    ranked = split[np.argsort(-ballot.confidence[split], kind="stable")]
    admitted[ranked[: round(share * len(ranked))]] = True
    return admitted


def balanced_rule(ballot: Ballot, quotas: np.ndarray) -> np.ndarray:
    """Admit each class's most confident rows, up to its quota, if two classifiers agree."""
    admitted = np.zeros(len(ballot.labels), bool)
    for label, quota in enumerate(quotas):
        candidates = np.flatnonzero((ballot.labels == label) & (ballot.votes >= 2))
        ranked = candidates[np.argsort(-ballot.confidence[candidates], kind="stable")]
        admitted[ranked[: int(np.ceil(quota))]] = True
    return admitted


def class_shares(ballot: Ballot, n_classes: int, n_labelled: int) -> np.ndarray:
    """Each class's share of the pool: equal, but for differences that chance cannot explain."""
    log_sizes = np.log1p(np.bincount(ballot.labels, (ballot.votes / 3) ** 2, n_classes))
    chance = SIZE_NOISE * n_classes / n_labelled
    spread = log_sizes.var(ddof=1) if n_classes > 1 else 0
    # κ = 1 − chance / spread is the part of the spread that is real
    kappa = 1 - chance / max(spread, chance)
    sizes = np.exp(kappa * log_sizes)
    return sizes / sizes.sum()


def trust(n_pseudo_labels: int, n_labelled: int) -> float:
    """τ, the say of the newest classifiers against those that saw only true labels."""
    # Under three pseudo-labels for each true one, their errors undo about as much as they add.
    return max(n_pseudo_labels - 3 * n_labelled, 0) / (n_pseudo_labels + 8 * n_labelled)
