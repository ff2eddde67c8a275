"""The forms in which a model of whole images takes them."""

import math
from collections.abc import Iterable
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import unreadable
from mossae_lab.data.loading import load_dataset
from mossae_lab.data.pixels import Range, find_range, to_uint8
from mossae_lab.data.readers.arrays import Shape, is_square
from mossae_lab.data.readers.images import decode_all

CHANNELS = (1, 3, 4)


class FixedFeatures(TransformerMixin, BaseEstimator):
    """A description of whole images that learns nothing from them."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


def as_dataset(
    X: Any,
    shape: Shape | None = None,
    pixel_range: Range | None = None,
    larger: Shape | None = None,
) -> Dataset:
    """A ``Dataset``, whatever ``load_dataset`` takes, an array, one image, or several of any kind.

    A fitted model gives the ``shape`` and ``pixel_range`` of its training images. If it also needs
    a ``larger`` size, images that are not files keep their detail, and it resizes them itself.
    """
    size, color = (None, None) if shape is None else (shape[:2], len(shape) == 3)
    if isinstance(X, str | PathLike):
        X = load_dataset(X, size, color)
    if isinstance(X, Dataset):
        data = _in_range(X, pixel_range)
    elif isinstance(images := _one_an_item(X, shape), list):
        are_files = all(isinstance(image, str | PathLike) for image in images)
        data = read_all(images, size if are_files else larger or size, color, pixel_range)
    elif images.dtype == np.uint8 or not images.size:
        data = Dataset(images)
    else:
        kept = None if pixel_range and _came_from_bytes(images) else pixel_range
        data = Dataset(images, pixel_range=find_range(images, kept))
    if not len(data):
        raise ValueError("There are no images. Give a Dataset or data.images with at least one.")
    return data.resized(None if larger else size, color)


def image_array(X: Any, least_side: int = 1) -> np.ndarray:
    """``as_dataset``'s images, (n, h, w) or (n, h, w, 3) in uint8."""
    images = as_dataset(X).images
    if min(images.shape[1:3]) < least_side:
        raise ValueError(f"Expected images of {least_side} pixels a side, not {images.shape[1:]}.")
    return images


def read_all(sources: list, size: Shape | None, color: bool | None, kept: Range | None) -> Dataset:
    """One row for each file or image, or an error: a row left out would shift the labels."""
    is_file = [isinstance(source, str | PathLike) for source in sources]
    names = [str(source if is_file[row] else row) for row, source in enumerate(sources)]
    sources = [Path(x).expanduser() if is_file[row] else x for row, x in enumerate(sources)]
    images, pixel_range, errors = decode_all(sources, size, color, lambda x: find_range(x, kept))
    if errors:
        raise unreadable(sources[min(errors)], errors[min(errors)])
    folder = Path.cwd() if all(is_file) else None
    return Dataset(images, names=names, pixel_range=pixel_range, folder=folder)


def files_of(data: Dataset) -> list[Path]:
    """Each row's file; none if the set was not read from files."""
    folder = data.folder
    return [] if folder is None else [(folder / Path(name).expanduser()) for name in data.names]


def _in_range(data: Dataset, kept: Range | None) -> Dataset:
    """A set that was loaded on its own, on the scale of the training images."""
    if kept is None or data.pixel_range in (None, kept) or not len(data):
        return data
    if files := files_of(data):
        scaled = read_all(files, data.image_shape[:2], data.images.ndim == 4, kept)
        images, kept = scaled.images, scaled.pixel_range
    else:
        values = np.linspace(*data.pixel_range, 256)  # type: ignore[misc]
        kept = find_range(values[: int(data.images.max()) + 1], kept)
        images = to_uint8(values, kept)[data.images]
    return data._with(images=images, pixel_range=kept)


def _one_an_item(X: Any, shape: Shape | None) -> np.ndarray | list:
    """An array with an image on each row, or a list of what has to be decoded one by one."""
    if isinstance(X, bytes | bytearray | memoryview) or hasattr(X, "getexif"):
        return [X]
    if hasattr(X, "__array__") and np.asarray(X).dtype.kind not in "OU":
        return _from_array(np.asarray(X), shape)
    if not isinstance(X, Iterable):
        raise ValueError(f"X is {X!r}. Give a Dataset, a folder, files or images.")
    items = list(X)
    if items and isinstance(items[0], list | tuple | Real):
        return _from_array(np.array(items), shape)
    are_arrays = all(isinstance(item, np.ndarray) for item in items)
    if not are_arrays or len({(item.shape, item.dtype) for item in items}) > 1:
        return items
    stack = np.array(items)
    if stack.ndim == 2:
        return _from_rows(stack, shape)
    return _from_array(stack, shape) if stack.ndim > 3 else stack


def _from_array(X: np.ndarray, shape: Shape | None) -> np.ndarray | list:
    if X.shape[1:] == shape or not X.size:
        return X
    if X.ndim == 2 and shape and X.shape[1] != math.prod(shape) and _is_one_grey_image(X, shape):
        return X[None]
    if X.ndim < 3:
        return _from_rows(np.atleast_2d(X), shape)
    if X.ndim == 3 and X.shape[2] in CHANNELS and (shape or min(X.shape[:2]) >= 16):
        X = X[None]
    if X.ndim == 4 and X.shape[3] not in CHANNELS and X.shape[1] in CHANNELS:
        X = np.moveaxis(X, 1, 3)  # as torch has them
    return list(X) if X.shape[3:] == (4,) else X


def _from_rows(X: np.ndarray, shape: Shape | None) -> np.ndarray:
    if shape is None:
        raise ValueError(
            f"Expected images, (n, h, w) or (n, h, w, 3), but found the shape {X.shape}. "
            "Give a Dataset, a folder or files. Give data.images, not data.X."
        )
    if X.shape[1] != math.prod(shape):
        raise ValueError(
            f"X has rows of {X.shape[1]} values, but a training image of {shape} has "
            f"{math.prod(shape)}. For images of another size give data.images, or [image] for one."
        )
    return X.reshape(len(X), *shape)


def _is_one_grey_image(X: np.ndarray, shape: Shape) -> bool:
    """As against rows of the wrong width, which are mostly floats, and many or few."""
    height, width = X.shape
    signs = X.dtype.kind == "u", height == width, not is_square(width)
    return X.shape == shape[:2] or (max(X.shape) <= 2 * min(X.shape) and sum(signs) >= 2)


def _came_from_bytes(images: np.ndarray) -> bool:
    """Whether these are as ``Dataset.X`` gives them, and so already scaled."""
    some = images[:: len(images) // 16 + 1]
    return np.allclose(to_uint8(some, (0, 1)) / 255, some, rtol=0, atol=1e-6)
