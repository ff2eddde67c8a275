"""Lesson 08's exercises."""

import numpy as np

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


agreed = Exercise(
    _agreed,
    lambda rng: [(rng.integers(4, size=(3, 40)),)],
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
    lambda rng: [(rng.choice(3, 30, p=[0.6, 0.3, 0.1]), rng.random(30), q) for q in (2, 5)],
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
    lambda rng: [(rng.integers(2, size=(3, n)), rng.integers(2, size=n)) for n in (50, 90)],
    hints=["Make a mask of the unanimous images, and compare only those with `truth`."],
    mistakes={
        "Divide by the number of unanimous images, not by the number of all images.": (
            lambda p, truth: np.mean(_unanimous(p) & (p[0] != truth))
        ),
        "That is the share that is right.": lambda p, truth: 1 - _error_when_unanimous(p, truth),
    },
)
