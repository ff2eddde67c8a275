"""Lesson 05's exercises."""

from collections.abc import Callable

import numpy as np

from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import softmax

Array = np.ndarray


def _probabilities(z: Array) -> Array:
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def _gradient(X: Array, y: Array, W: Array, b: Array, lam: float) -> Array:
    error = softmax(X @ W + b) - np.eye(len(b))[y]
    return X.T @ error / len(X) + lam * W


def _out_of_fold(X: Array, y: Array, folds: Array, fit_predict: Callable) -> Array:
    outputs = np.zeros(len(X))
    for fold in np.unique(folds):
        unseen = folds == fold
        outputs[unseen] = fit_predict(X[~unseen], y[~unseen], X[unseen])
    return outputs


def _nearest_label(X: Array, y: Array, new: Array) -> Array:
    return y[np.linalg.norm(new[:, None] - X, axis=2).argmin(axis=1)]


probabilities = Exercise(
    _probabilities,
    lambda rng: [(rng.normal(size=(4, 3)) + shift,) for shift in (0, [[0], [1000], [-1000], [5]])],
    hints=["Sum along `axis=1`, with `keepdims=True`.", "Take each row's largest score off first."],
    mistakes={
        "Right on paper, but exp(1000) overflows. Take each row's largest score off first.": (
            lambda z: np.exp(z) / np.exp(z).sum(1, keepdims=True)
        ),
        "One shift for all the rows leaves some of them at 0/0. Shift each by its own largest.": (
            lambda z: np.exp(z - z.max()) / np.exp(z - z.max()).sum(1, keepdims=True)
        ),
        "Your columns add up to 1. It is each row that should.": lambda z: softmax(z.T).T,
    },
)

gradient = Exercise(
    _gradient,
    lambda rng: [
        (rng.random((6, 4)), np.arange(6) % 3, rng.normal(size=(4, 3)), rng.normal(size=3), lam)
        for lam in (0.1, 0.5)
    ],
    hints=["`np.eye(len(b))[y]` is Y.", "The result has the shape of W, so start with `X.T @`."],
    mistakes={
        "The weight decay term, λW, is missing.": lambda X, y, W, b, lam: _gradient(X, y, W, b, 0),
        "The data term is a mean over the rows: divide it by n.": (
            lambda X, y, W, b, lam: len(X) * _gradient(X, y, W, b, 0) + lam * W
        ),
        "The error is P − Y, not Y − P.": (
            lambda X, y, W, b, lam: lam * W - _gradient(X, y, W, b, 0)
        ),
        "The scores are missing the bias b.": (
            lambda X, y, W, b, lam: _gradient(X, y, W, 0 * b, lam)
        ),
    },
)

out_of_fold = Exercise(
    _out_of_fold,
    lambda rng: [
        (rng.random((12, 2)), rng.integers(0, 9, 12), np.arange(12) % k, _nearest_label)
        for k in (2, 3)
    ],
    hints=["`folds == fold` is a mask of one fold's rows, and `~` turns it into all the others."],
    mistakes={
        "Each row's output comes from a model that saw its label. Train on the other folds.": (
            lambda X, y, folds, fit_predict: fit_predict(X, y, X)
        ),
        "The outputs are right, but in the order of the folds. Put each in its own row.": (
            lambda X, y, folds, f: _out_of_fold(X, y, folds, f)[np.argsort(folds, kind="stable")]
        ),
    },
)
