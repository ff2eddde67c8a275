"""Lesson 09's exercises."""

import numpy as np

from mossae_lab.exercises.cases import Case, repeated, sizes
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _weighted_sums(image: Array, kernel: Array) -> Array:
    p = len(kernel)
    z = np.zeros((image.shape[0] - p + 1, image.shape[1] - p + 1))
    for i in range(z.shape[0]):
        for j in range(z.shape[1]):
            z[i, j] = (image[i : i + p, j : j + p] * kernel).sum()
    return z


def _box_pool(a: Array, g: int) -> Array:
    h, w = a.shape
    return np.sqrt(a.reshape(g, h // g, g, w // g).mean(axis=(1, 3)))


def _fuse(first: Array, second: Array) -> Array:
    return np.hstack([F / np.sqrt(F.var(axis=0).sum()) for F in (first, second)])


def _image_and_filter(rng: np.random.Generator) -> Case:
    p, *more = sizes(rng, 3)
    return rng.random([p + extra for extra in more]), rng.normal(size=(p, p))


def _map_and_grid(rng: np.random.Generator) -> Case:
    g, *cell = sizes(rng, 3)
    return rng.random([g * side for side in cell]), g


weighted_sums = Exercise(
    _weighted_sums,
    repeated(_image_and_filter),
    hints=[
        "The patch whose top left corner is at (i, j) is `image[i : i + p, j : j + p]`.",
        "Multiply it by the filter, element by element, and add everything up.",
    ],
    mistakes={
        "You flipped the filter, as a true convolution does. Lay it on the patch as it is.": (
            lambda image, kernel: _weighted_sums(image, kernel[::-1, ::-1])
        ),
        "The filter is transposed.": lambda image, kernel: _weighted_sums(image, kernel.T),
        "The last row and column are missing: a side of h has h − p + 1 places.": (
            lambda image, kernel: _weighted_sums(image, kernel)[:-1, :-1]
        ),
        "You took the mean of the products. It should be their sum.": (
            lambda image, kernel: _weighted_sums(image, kernel) / kernel.size
        ),
    },
)

box_pool = Exercise(
    _box_pool,
    repeated(_map_and_grid),
    hints=["`a.reshape(g, h // g, g, w // g)` puts the inside of each cell on axes 1 and 3."],
    mistakes={
        "The square root is missing.": lambda a, g: _box_pool(a, g) ** 2,
        "Take the mean first, and then the square root.": lambda a, g: _box_pool(a**0.5, g) ** 2,
        "You took each cell's sum. It should be the mean.": (
            lambda a, g: _box_pool(a, g) * np.sqrt(a.size) / g
        ),
        "Your cells hold every g-th entry. A cell is a block of neighbours.": (
            lambda a, g: np.sqrt(a.reshape(len(a) // g, g, -1, g).mean(axis=(0, 2)))
        ),
    },
)

fuse = Exercise(
    _fuse,
    ["-nd", "nk"],
    hints=[
        "A layer's total variance is one number, `F.var(axis=0).sum()`.",
        "Dividing by s divides a variance by s². `np.hstack` joins columns.",
    ],
    mistakes={
        "The layers are joined but not scaled, so the one that varies more drowns the other.": (
            lambda *layers: np.hstack(layers)
        ),
        "Divide by the square root of the total variance.": (
            lambda *layers: np.hstack([F / F.var(axis=0).sum() for F in layers])
        ),
        "You scaled each column. A whole layer shares one factor, or the wider layer wins.": (
            lambda *layers: np.hstack([F / F.std(axis=0) for F in layers])
        ),
        "The total variance is the sum of each column's variance, not that of all the entries.": (
            lambda *layers: np.hstack([F / F.std() for F in layers])
        ),
    },
)
