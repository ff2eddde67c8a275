"""Lesson 08's exercises."""

import numpy as np

from mossae_lab.exercises.cases import Case, repeated
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _agreed(predictions: Array) -> Array:
    a, b, c = predictions
    return np.where((a == b) | (a == c), a, np.where(b == c, b, -1))


def _surest(labels: Array, confidence: Array, quota: int) -> Array:
    admitted = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        admitted[rows[np.argsort(-confidence[rows])[:quota]]] = True
    return admitted


def _error_when_unanimous(predictions: Array, truth: Array) -> float:
    a, b, c = predictions
    unanimous = (a == b) & (b == c)
    return np.mean(a[unanimous] != truth[unanimous])


def _unanimous(predictions: Array) -> Array:
    return (predictions == predictions[0]).all(axis=0)


def _guesses(rng: np.random.Generator) -> Case:
    n, classes = rng.integers(25, 40), rng.integers(3, 6)
    labels = (classes * rng.random(n) ** 3).astype(int)  # the last classes are small
    return labels, rng.random(n), int(rng.integers(2, 7))


def _votes_and_truth(rng: np.random.Generator) -> Case:
    *votes, truth = rng.integers(rng.integers(2, 4), size=(4, rng.integers(90, 150)))
    return np.array(votes), truth


def _pseudo_labels(opinions: Array, share: float) -> Array:
    a, b, c = opinions.argmax(axis=2)
    labels = np.where((a == b) | (a == c), a, np.where(b == c, b, -1))
    two_votes = np.flatnonzero((labels >= 0) & ((a != b) | (b != c)))
    confidence = opinions.mean(axis=0)[two_votes, labels[two_votes]]
    ranked = two_votes[np.argsort(-confidence)]
    labels[ranked[round(share * len(ranked)) :]] = -1
    return labels


def _opinions(rng: np.random.Generator) -> Case:
    n, classes = rng.integers(40, 60), rng.integers(3, 6)
    return rng.dirichlet(np.ones(classes), (3, n)), rng.uniform(0.2, 0.9)


agreed = Exercise(
    _agreed,
    repeated(lambda rng: (rng.integers(rng.integers(3, 7), size=(3, rng.integers(30, 50))),)),
    hints=[
        "`a, b, c = predictions` gives each classifier's row.",
        "`a` wins if it matches either of the others. Failing that, `b` wins if it matches `c`.",
    ],
    mistakes={
        "You ask for all three to agree. Two are enough.": (
            lambda p: np.where(_unanimous(p), p[0], -1)
        ),
        "The second and third classifiers can agree against the first.": (
            lambda p: np.where((p[0] == p[1]) | (p[0] == p[2]), p[0], -1)
        ),
        "Where all three differ, the label is -1.": lambda p: np.where(p[1] == p[2], p[1], p[0]),
    },
)

surest = Exercise(
    _surest,
    repeated(_guesses),
    hints=[
        "Start from `np.zeros(len(labels), bool)` and take one class at a time.",
        "`np.argsort(-confidence[rows])` gives places in `rows`, not row numbers.",
    ],
    mistakes={
        "You took the least confident. `argsort` puts the smallest first.": (
            lambda labels, confidence, quota: _surest(labels, -confidence, quota)
        ),
        "You ranked all the classes together. Each class has a quota of its own.": (
            lambda labels, confidence, quota: _surest(0 * labels, confidence, quota)
        ),
    },
)

error_when_unanimous = Exercise(
    _error_when_unanimous,
    repeated(_votes_and_truth),
    hints=["Make a mask of the unanimous images, and compare only those with `truth`."],
    mistakes={
        "Divide by the number of unanimous images, not by the number of all images.": (
            lambda p, truth: np.mean(_unanimous(p) & (p[0] != truth))
        ),
        "That is the share that is right.": lambda p, truth: 1 - _error_when_unanimous(p, truth),
    },
)

pseudo_labels = Exercise(
    _pseudo_labels,
    repeated(_opinions),
    hints=[
        "`agreed(opinions.argmax(axis=2))` gives the labels. Now take some of them away again.",
        "List the two-vote rows, sort them by the mean probability of their label, and cut.",
    ],
    mistakes={
        "You kept every two-vote image. Keep only the most confident `share` of them.": (
            lambda opinions, share: _pseudo_labels(opinions, 1)
        ),
        "You kept only the unanimous images.": lambda opinions, share: _pseudo_labels(opinions, 0),
        "`share` is the part to keep, not to drop.": (
            lambda opinions, share: _pseudo_labels(opinions, 1 - share)
        ),
    },
)
