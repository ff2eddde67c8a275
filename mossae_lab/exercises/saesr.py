"""Lesson 05's exercises."""

from collections.abc import Callable, Iterator

import numpy as np

from mossae_lab.exercises.cases import Case, draw, repeated, sizes
from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import sigmoid, softmax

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


def _joint_gradients(
    X: Array, y: Array, W1: Array, b1: Array, W2: Array, b2: Array, lam: float
) -> tuple[Array, ...]:
    h = sigmoid(X @ W1 + b1)
    delta2 = (softmax(h @ W2 + b2) - np.eye(len(b2))[y]) / len(X)
    delta1 = (delta2 @ W2.T) * h * (1 - h)
    return X.T @ delta1 + lam * W1, delta1.sum(axis=0), h.T @ delta2 + lam * W2, delta2.sum(axis=0)


def _scores(rng: np.random.Generator) -> Iterator[Case]:
    for shift in (0, 0, 1000):
        n, classes = sizes(rng, 2)
        yield (rng.normal(size=(n, classes)) + shift * (-1) ** np.arange(n)[:, None],)
    yield (np.array([[1000.0, 999.0, 0.0], [2.0, -900.0, 1.0]]),)


def _labelled(rng: np.random.Generator, *shapes: str) -> Case:
    """Rows, labels, weights that end with the classes' biases, and λ. A class may have no row."""
    X, *weights, lam = draw(rng, *shapes)
    return X, rng.integers(len(weights[-1]), size=len(X)), *weights, lam


def _folded(rng: np.random.Generator) -> Case:
    n, (d, folds) = rng.integers(12, 25), sizes(rng, 2)
    rows = rng.random((n, d))
    return rows, rng.permutation(n), rng.permutation(n) % folds, _nearest_label


probabilities = Exercise(
    _probabilities,
    _scores,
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
    repeated(lambda rng: _labelled(rng, "nd", "-dc", "-c", "")),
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
    repeated(_folded),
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

joint_gradients = Exercise(
    _joint_gradients,
    repeated(lambda rng: _labelled(rng, "nd", "-dk", "-k", "-kc", "-c", "")),
    hints=[
        "δ₂ is (P − Y)/n, with no slope to multiply by. δ₁ follows from it as in lesson 1.",
        "Add λW to each matrix's gradient. A bias's gradient is its δ, summed over the rows.",
    ],
    mistakes={
        "The weight decay term, λW, is missing.": lambda X, y, W, b, V, c, lam: _joint_gradients(
            X, y, W, b, V, c, 0
        ),
    },
)
