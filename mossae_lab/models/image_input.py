"""The forms in which a model of whole images takes them."""

from os import PathLike
from typing import Any

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import read_image
from mossae_lab.data.loading import load_dataset


def as_dataset(X: Any, shape: tuple[int, ...] | None = None) -> Dataset:
    """A set, a path, an array or a list of images or files, brought to ``shape`` if it is given."""
    size, color = (None, None) if shape is None else (shape[:2], len(shape) == 3)
    if isinstance(X, np.ndarray) and (X.shape == shape or X.shape[2:] == (3,)):
        X = [X]  # one image, not a set of its rows
    if isinstance(X, str | PathLike):
        X = load_dataset(X, size, color)
    elif isinstance(X, list | tuple) and X and shape:
        names = [str(x if isinstance(x, str | PathLike) else row) for row, x in enumerate(X)]
        X = Dataset(np.stack([read_image(x, size, color) for x in X]), names=names)
    if not isinstance(X, Dataset):
        X = Dataset(X)
    if not len(X):
        raise ValueError("There are no images. Give at least one.")
    return X.resized(size, color)
