"""The forms in which a model of whole images takes them."""

import math
from os import PathLike
from typing import Any

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import read_image
from mossae_lab.data.loading import load_dataset


def as_dataset(X: Any, shape: tuple[int, ...] | None = None) -> Dataset:
    """Any of the forms that images come in, brought to ``shape`` if that is given."""
    size, color = (None, None) if shape is None else (shape[:2], len(shape) == 3)
    if isinstance(X, str | PathLike):
        X = load_dataset(X, size, color)
    elif shape and not isinstance(X, Dataset):
        X = _new_images(X, shape)
    elif not isinstance(X, Dataset):
        if np.ndim(X) < 3:
            raise ValueError(f"X has the shape {np.shape(X)}. Give a Dataset, a folder or images.")
        X = Dataset(X)
    if not len(X):
        raise ValueError("There are no images. Give at least one.")
    return X.resized(size, color)


def _new_images(X: Any, shape: tuple[int, ...]) -> Dataset:
    """An array of images or of their rows, one image, or a list of images or files."""
    if isinstance(X, np.ndarray):
        if X.shape[1:] in (shape, (math.prod(shape),)):
            return Dataset(X.reshape(len(X), *shape))
        if X.ndim > 2 and X.shape[2:] not in ((3,), (4,)):
            return Dataset(X)
    items = X if isinstance(X, list | tuple) else [X]
    names = [str(x if isinstance(x, str | PathLike) else row) for row, x in enumerate(items)]
    images = [read_image(x, shape[:2], len(shape) == 3) for x in items]
    return Dataset(np.reshape(images, (len(items), *shape)), names=names)
