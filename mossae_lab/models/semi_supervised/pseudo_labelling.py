"""The loop of co-training and self-training: label the pool, train again, and repeat."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths import cotraining as maths
from mossae_lab.models.semi_supervised.retraining import Retrainer

FIRST_QUOTA, LAST_QUOTA = 0.3, 0.9  # of each class's expected size
TRAINED_ON = 0.5  # A classifier repeats what it was taught, so the rest get a fresh opinion.


class RoundResult(NamedTuple):
    """The rows of the pool that a round admitted and their ballot; then the state after it."""

    admitted: np.ndarray
    ballot: maths.Ballot
    pseudo_labels: np.ndarray
    trust: float


def pseudo_label_rounds(
    heads: Sequence[Retrainer],
    n_rounds: int,
    rng: np.random.Generator,
    rule: str = "balanced",
    share: float = 0.9,
) -> Iterator[RoundResult]:
    """Yield after each round, with the heads retrained.

    It ends early if a round admits no row, or if the balanced rule cannot rely on the neighbours.
    """
    opinions = np.array([head.pool_probabilities() for head in heads])
    first_belief, trust = opinions.mean(axis=0), 0.0
    pseudo_labels = np.full(len(first_belief), UNLABELLED)
    if rule == "balanced":
        graph = maths.neighbour_graph(reduce(np.add, (head.pool_distances() for head in heads)))
        if maths.has_hubs(graph):
            return
        sizes = maths.class_shares(first_belief, graph) * len(pseudo_labels)
    fills = np.linspace(LAST_QUOTA, FIRST_QUOTA, n_rounds)
    for remaining in reversed(range(n_rounds)):
        if rule == "balanced":
            rows = np.arange(len(first_belief))
            pseudo_labels = np.full(len(rows), UNLABELLED)
            belief = trust * opinions.mean(axis=0) + (1 - trust) * first_belief
            quotas = fills[remaining] * sizes
            ballot, admitted = maths.balanced_round(opinions, belief, graph, quotas)
            trust = maths.trust(int(admitted.sum()), len(heads[0].y))
        else:
            rows, pseudo_labels = np.flatnonzero(pseudo_labels == UNLABELLED), pseudo_labels.copy()
            ballot = maths.majority(opinions[:, rows])
            admitted, trust = maths.paper_rule(ballot, share), 1.0
        if not admitted.any():
            return
        ballot = maths.Ballot(*(column[admitted] for column in ballot))
        pseudo_labels[rows[admitted]] = ballot.labels
        taught = np.flatnonzero(pseudo_labels != UNLABELLED)
        if rule == "balanced" and remaining:
            taught = taught[rng.random(len(taught)) < TRAINED_ON]
        for head in heads:
            head.retrain(taught, pseudo_labels[taught])
        yield RoundResult(rows[admitted], ballot, pseudo_labels, trust)
        if remaining:
            opinions = np.array([head.pool_probabilities() for head in heads])
