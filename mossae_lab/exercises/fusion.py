"""Lesson 04's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _gaussian_kernel(A: Array, B: Array, gamma: float) -> Array:
    return np.exp(-gamma * ((A[:, None] - B[None]) ** 2).sum(axis=2))


def _fuse(codes: list[Array], layers: tuple[int, ...]) -> Array:
    return np.hstack([codes[layer - 1] for layer in layers])


def _standardise(train: Array, test: Array) -> Array:
    spread = np.sqrt(train.var(axis=0).sum())
    return (test - train.mean(axis=0)) / spread


gaussian_kernel = Exercise(
    _gaussian_kernel,
    lambda rng: [(rng.random((4, 3)), rng.random((5, 3)), gamma) for gamma in (0.5, 2.0)],
    hints=["`A[:, None] - B[None]` holds every difference, in the shape (len(A), len(B), d)."],
    mistakes={
        "The distance should be squared.": (
            lambda A, B, gamma: np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))
        ),
        "The minus sign is missing: far rows should be less alike.": (
            lambda A, B, gamma: _gaussian_kernel(A, B, -gamma)
        ),
        "γ is missing.": lambda A, B, gamma: _gaussian_kernel(A, B, 1),
        "Add the squares over the features. You averaged them.": (
            lambda A, B, gamma: _gaussian_kernel(A, B, gamma / A.shape[1])
        ),
    },
)

fuse = Exercise(
    _fuse,
    lambda rng: [([rng.random((5, k)) for k in (4, 3, 2)], pick) for pick in [(1, 2), (2,)]],
    hints=["Layer 1 is `codes[0]`.", "`np.hstack` puts matrices side by side."],
    mistakes={
        "Layers are counted from 1, and lists from 0.": (
            lambda codes, layers: np.hstack([codes[layer] for layer in layers])
        ),
        "You joined every layer. Take only those in `layers`.": (
            lambda codes, layers: np.hstack(codes)
        ),
    },
)

standardise = Exercise(
    _standardise,
    lambda rng: [(rng.random((8, 3)) * [1, 2, 5], rng.random((4, 3)) + s) for s in (0, 1)],
    hints=[
        "Both the mean and the spread come from `train`.",
        "The spread is one number: the root of the sum of the columns' variances.",
    ],
    mistakes={
        "You measured the test rows. A new image must not depend on which others came with it.": (
            lambda train, test: _standardise(test, test)
        ),
        "You scaled each unit apart, which turns up the noise of weak ones. Use one spread.": (
            lambda train, test: (test - train.mean(0)) / train.std(0)
        ),
        "Divide by the root of the total variance.": (
            lambda train, test: (test - train.mean(0)) / train.var(0).sum()
        ),
        "The mean has not been taken off.": lambda train, test: test / np.sqrt(train.var(0).sum()),
    },
)
