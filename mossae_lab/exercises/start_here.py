"""Lesson 00's exercises."""

import numpy as np

from mossae_lab.exercises.cases import Case, repeated, sizes
from mossae_lab.exercises.checker import Exercise


def _to_rows(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1) / 255


def _nearest_label(x: np.ndarray, X: np.ndarray, y: np.ndarray) -> int:
    distances = ((X - x) ** 2).sum(axis=1)
    return y[distances.argmin()]


def _labelled_rows(rng: np.random.Generator) -> Case:
    n, d = rng.integers(20, 40), sizes(rng, 1)[0]
    return rng.random(d), rng.random((n, d)), rng.permutation(n) + 100


to_rows = Exercise(
    _to_rows,
    lambda rng: [(rng.integers(20, 200, sizes(rng, 3) + c, np.uint8),) for c in [[], [3]] * 3],
    hints=["`reshape` works out one length for you if you give it as `-1`.", "White is 255."],
    mistakes={
        "The shape is right, but the values still run to 255.": lambda a: a.reshape(len(a), -1),
        "Divide by 255, not by the brightest pixel, so that a grey means the same in every set.": (
            lambda a: a.reshape(len(a), -1) / a.max()
        ),
        "All the images have run together: keep one row for each.": lambda a: a.ravel() / 255,
    },
    praise="That is all that `data.X` is.",
)

nearest_label = Exercise(
    _nearest_label,
    repeated(_labelled_rows, 12),
    hints=[
        "`X - x` subtracts `x` from every row.",
        "Square, sum along `axis=1`, and find the smallest with `argmin`.",
    ],
    mistakes={
        "That is the nearest row's number. Return its label.": (
            lambda x, X, y: ((X - x) ** 2).sum(1).argmin()
        ),
        "That is the label of the farthest row.": lambda x, X, y: y[((X - x) ** 2).sum(1).argmax()],
        "Square the differences before you add them, or they cancel.": (
            lambda x, X, y: y[(X - x).sum(1).argmin()]
        ),
        "That is the sum of absolute differences. Use squares here.": (
            lambda x, X, y: y[abs(X - x).sum(1).argmin()]
        ),
    },
    praise="You have written a classifier.",
)
