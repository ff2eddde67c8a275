"""Which unlabelled rows get a pseudo-label, from what some classifiers say of them.

``opinions``, (classifiers, n, classes), holds each one's probabilities for each row of the pool.
``belief``, (n, classes), is one set of probabilities. ``graph`` is ``neighbour_graph``'s W.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

NEIGHBOURS = 10
# Two signs that the classes are unequal, each from "no sign" to "a sure sign":
CUT_RATIOS = 1.1, 1.3  # how many times more links equal classes would cut
EXCESSES = 0.15, 0.25  # how far the largest class's share lies above an equal share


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


def paper_rule(ballot: Ballot, share: float) -> np.ndarray:
    """Admit every unanimous row, and the most confident ``share`` of those with two votes."""
    admitted = ballot.votes == 3
    split = np.flatnonzero(ballot.votes == 2)
    ranked = split[np.argsort(-ballot.confidence[split], kind="stable")]
    admitted[ranked[: round(share * len(ranked))]] = True
    return admitted


def balanced_round(
    opinions: np.ndarray, belief: np.ndarray, graph: sparse.csr_array, quotas: np.ndarray
) -> tuple[Ballot, np.ndarray]:
    """One round under the balanced rule: a label for every row, and a mask of those admitted."""
    belief = spread(belief, graph, steps=3)
    labels = belief.argmax(axis=1)
    votes = (opinions.argmax(axis=2) == labels).sum(axis=0)
    ballot = Ballot(labels, votes, confidence=belief.max(axis=1))
    return ballot, balanced_rule(ballot, quotas, least_votes=len(opinions) // 2 + 1)


def balanced_rule(ballot: Ballot, quotas: np.ndarray, least_votes: int = 2) -> np.ndarray:
    """Admit each class's most confident rows, up to its quota, if they have enough votes."""
    admitted = np.zeros(len(ballot.labels), bool)
    for label, quota in enumerate(quotas):
        candidates = np.flatnonzero((ballot.labels == label) & (ballot.votes >= least_votes))
        ranked = candidates[np.argsort(-ballot.confidence[candidates], kind="stable")]
        admitted[ranked[: int(np.ceil(quota))]] = True
    return admitted


def class_shares(belief: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """Each class's share of the pool: equal, unless the neighbour graph says otherwise."""
    belief = spread(belief, graph, steps=15)
    labels = belief.argmax(axis=1)
    agreeing = agreement(labels, graph)
    # A row counts towards its class's size as far as its neighbours bear it out.
    sizes = 1 + np.bincount(labels, agreeing**4, belief.shape[1])
    cut = 1 - agreeing.mean()
    cut_if_equal = 1 - agreement(equal_classes(belief), graph).mean()
    ratio = (cut_if_equal + 0.005) / (cut + 0.005)  # which is 1 if neither cuts a link
    excess = sizes.max() / sizes.sum() - 1 / len(sizes)
    kappa = max(np.interp(ratio, CUT_RATIOS, [0, 1]), np.interp(excess, EXCESSES, [0, 1]))
    return sizes**kappa / np.sum(sizes**kappa)


def neighbour_graph(distances: np.ndarray) -> sparse.csr_array:
    """W, (n, n), which links each row to its nearest others, so that W @ b is their mean of b.

    A link weighs eleven times as much where each row is among the other's nearest.
    """
    n = len(distances)
    k = max(min(NEIGHBOURS, n - 1), 1)
    others = distances.copy()
    np.fill_diagonal(others, np.inf)
    nearest = np.argpartition(others, k - 1, axis=1)[:, :k]
    is_mutual = (nearest[nearest] == np.arange(n)[:, None, None]).any(axis=2)
    weights = is_mutual + 0.1
    weights /= weights.sum(axis=1, keepdims=True)
    return sparse.csr_array((weights.ravel(), nearest.ravel(), k * np.arange(n + 1)), (n, n))


def has_hubs(graph: sparse.csr_array) -> bool:
    """Whether under a third of the links are mutual, because a few rows are near to all others.

    So it is among the raw pixels of photos, where being near says little about the class.
    """
    return graph.multiply(graph.T).count_nonzero() < graph.nnz / 3


def spread(belief: np.ndarray, graph: sparse.csr_array, steps: int) -> np.ndarray:
    """Each row's belief mixed with its neighbours', ``steps`` times over."""
    mixed = belief
    for _ in range(steps):
        mixed = 0.85 * (graph @ mixed) + 0.15 * belief
    return mixed


def agreement(labels: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """For each row, the weighted share of its neighbours that have its label."""
    indicators = labels[:, None] == np.arange(labels.max() + 1)
    return (graph @ indicators)[indicators]


def equal_classes(belief: np.ndarray) -> np.ndarray:
    """The likeliest labels once the classes are scaled to about one size (Sinkhorn's method)."""
    scaled = (belief + 1e-4) ** 4  # nearer to 0 or 1, so that a column's sum is nearly a count
    for _ in range(30):
        scaled /= scaled.sum(axis=0)
        scaled /= scaled.sum(axis=1, keepdims=True)
    return scaled.argmax(axis=1)


def trust(n_pseudo_labels: int, n_labelled: int) -> float:
    """τ, the weight of the newest classifiers against those that saw only true labels."""
    # Under three pseudo-labels for each true one, their errors undo about as much as they add.
    return max(n_pseudo_labels - 3 * n_labelled, 0) / (n_pseudo_labels + 8 * n_labelled)
