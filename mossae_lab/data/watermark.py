"""A mark to stamp on images, as a photo agency does. Lesson 16 plants a shortcut with it."""

import numpy as np

from mossae_lab.data.dataset import Dataset

LETTERS = (
    ".................",
    ".###.###.###.#.#.",
    ".#...#.#.#.#.#.#.",
    ".#...#.#.###.###.",
    ".#...#.#.#....#..",
    ".###.###.#....#..",
    ".................",
)
WIDTH, HEIGHT = 0.4, 0.2  # as shares of the image's


def stamp(data: Dataset, rows: np.ndarray) -> Dataset:
    """A copy of the set with a mark in the lower right corner of ``rows`` (a mask, or numbers)."""
    ink = np.array([list(line) for line in LETTERS]) == "#"
    height, width = data.image_shape[:2]
    h, w = max(round(HEIGHT * height), 1), max(round(WIDTH * width), 1)
    ink = ink[np.ix_(np.arange(h) * ink.shape[0] // h, np.arange(w) * ink.shape[1] // w)]
    mark = np.where(ink, 255, 90)
    images = data.images.copy()
    images[rows, -h:, -w:] = mark[..., None] if images.ndim == 4 else mark
    return Dataset(images, data.y, data.class_names, data.names, data.is_test)
