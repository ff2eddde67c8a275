"""Lesson 07's exercises."""

import numpy as np

from mossae_lab.exercises.cases import Case, repeated, sizes
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _root_histogram(bins: Array, n_bins: int) -> Array:
    return np.sqrt(np.bincount(bins.ravel(), minlength=n_bins) / bins.size)


def _nearest(query: Array, X: Array, k: int) -> Array:
    return np.argsort(np.linalg.norm(X - query, axis=1))[:k]


def _precisions(relevant: Array) -> Array:
    return np.cumsum(relevant) / np.arange(1, len(relevant) + 1)


def _average_precision(relevant: Array) -> float:
    ranks = np.flatnonzero(relevant) + 1
    return (np.arange(1, len(ranks) + 1) / ranks).sum() / len(ranks)


def _binned(rng: np.random.Generator) -> Case:
    *shape, used = sizes(rng, 3)
    return rng.integers(0, used, shape), used + int(rng.integers(1, 4))


def _search(rng: np.random.Generator) -> Case:
    d, k = sizes(rng, 2)
    return rng.normal(size=d), rng.normal(size=(rng.integers(20, 40), d)), k


root_histogram = Exercise(
    _root_histogram,
    repeated(_binned),
    hints=["`np.bincount` counts a flat array: see its `minlength`.", "A share is a count ÷ size."],
    mistakes={
        "The square root is missing.": lambda bins, n: _root_histogram(bins, n) ** 2,
        "Divide the counts by the number of pixels, or large images will look different.": (
            lambda bins, n: _root_histogram(bins, n) * np.sqrt(bins.size)
        ),
        "The last bins are empty here, but must still be there: give `minlength`.": (
            lambda bins, n: _root_histogram(bins, 0)
        ),
    },
)

nearest = Exercise(
    _nearest,
    repeated(_search),
    hints=["`X - query` has one row an image.", "`np.argsort` gives row numbers, smallest first."],
    mistakes={
        "Those are the furthest rows.": lambda q, X, k: _nearest(q, X, len(X))[::-1][:k],
        "Those are the distances. Return the row numbers.": (
            lambda q, X, k: np.sort(np.linalg.norm(X - q, axis=1))[:k]
        ),
        "You summed the differences without squaring them.": (
            lambda q, X, k: np.argsort((X - q).sum(axis=1))[:k]
        ),
    },
)

average_precision = Exercise(
    _average_precision,
    repeated(lambda rng: (rng.permutation(rng.integers(10, 20)) < rng.integers(2, 8),)),
    hints=[
        "`np.flatnonzero(relevant) + 1` gives the ranks of the hits.",
        "If the j-th hit stands at rank r, the precision there is j / r.",
    ],
    mistakes={
        "You averaged over every rank. Average over the ranks of the hits alone.": (
            lambda relevant: _precisions(relevant).mean()
        ),
        "You divided by the length of the list. Divide by the number of hits.": (
            lambda relevant: (_precisions(relevant) * relevant).mean()
        ),
        "That is the share of hits, which ignores their order.": lambda relevant: relevant.mean(),
    },
)
