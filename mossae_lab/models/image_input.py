"""The forms in which a model of whole images takes them."""

import math
from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import read_image
from mossae_lab.data.loading import load_dataset
from mossae_lab.data.pixels import to_uint8


class FixedFeatures(TransformerMixin, BaseEstimator):
    """A description of whole images that learns nothing from them."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


def image_array(X: Any, least_side: int = 1) -> np.ndarray:
    """The bytes of a ``Dataset``'s images, or of an array of images."""
    images = X.images if isinstance(X, Dataset) else to_uint8(X)
    shape = images.shape
    are_images = len(shape) > 2 and shape[3:] in ((), (3,)) and min(shape[1:3]) >= least_side
    if not (are_images and shape[0]):
        raise ValueError(
            f"Expected images, (n, h, w) or (n, h, w, 3), but found the shape {shape}. "
            "Give data.images, not data.X."
        )
    return images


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
