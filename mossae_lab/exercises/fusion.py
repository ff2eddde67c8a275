"""Lesson 04's exercises."""

from collections.abc import Iterator

import numpy as np

from mossae_lab.exercises.cases import Case, sizes
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _gaussian_kernel(A: Array, B: Array, gamma: float) -> Array:
    return np.exp(-gamma * ((A[:, None] - B[None]) ** 2).sum(axis=2))


def _fuse(codes: list[Array], layers: tuple[int, ...]) -> Array:
    return np.hstack([codes[layer - 1] for layer in layers])


def _standardise(train: Array, test: Array) -> Array:
    spread = np.sqrt(train.var(axis=0).sum())
    return (test - train.mean(axis=0)) / spread


def _mixed_order(train_codes: list[Array], codes: list[Array], weights: list[float]) -> Array:
    parts = []
    for seen, h, weight in zip(train_codes, codes, weights, strict=True):
        seen, h = np.log(seen + 1e-6), np.log(h + 1e-6)
        parts.append(weight * (h - seen.mean(axis=0)) / np.sqrt(seen.var(axis=0).sum()))
    return np.hstack(parts)


def _codes(rng: np.random.Generator) -> Iterator[Case]:
    for depth, layers in [(3, (1, 2)), (3, (2,)), (4, (1, 3)), (3, (1, 2, 3)), (2, (1,))]:
        n, *widths = sizes(rng, depth + 1)
        yield [rng.random((n, k)) for k in widths], layers


def _sparse_codes(rng: np.random.Generator) -> Iterator[Case]:
    for depth in (2, 3, 1, 2):
        n, m, *widths = sizes(rng, depth + 2)
        seen, new = ([rng.random((rows, k)) ** 9 for k in widths] for rows in (n, m))
        yield seen, new, rng.uniform(0.2, 2, depth).tolist()


gaussian_kernel = Exercise(
    _gaussian_kernel,
    ["-nd", "-md", ""],
    hints=["`A[:, None] - B[None]` holds every difference, in the shape (len(A), len(B), d)."],
    mistakes={
        "The distance should be squared.": (
            lambda A, B, gamma: np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))
        ),
        "The minus sign is missing: far rows should be less similar.": (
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
    _codes,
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
    ["-nd", "md"],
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

mixed_order = Exercise(
    _mixed_order,
    _sparse_codes,
    hints=[
        "For each layer, take `np.log(h + 1e-6)` of both matrices, and give them to `standardise`.",
        "Multiply each layer by its weight, and join them with `np.hstack`.",
    ],
    mistakes={
        "The weights are missing.": lambda seen, new, w: _mixed_order(seen, new, [1] * len(w)),
        "The mean and the spread must come from `train_codes`.": (
            lambda seen, new, w: _mixed_order(new, new, w)
        ),
        "The logarithm is missing.": lambda seen, new, weights: np.hstack(
            [w * _standardise(s, h) for s, h, w in zip(seen, new, weights, strict=True)]
        ),
    },
)
