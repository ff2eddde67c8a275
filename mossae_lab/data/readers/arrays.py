"""Arrays of pixels and labels, laid out as their authors liked, to a ``Dataset``."""

import math

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import height_and_width, to_uint8

Shape = tuple[int, ...]


def as_images(values: np.ndarray, n: int | None, shape: Shape | None, matlab: bool) -> np.ndarray:
    """Upright images along the first axis, or rows where no shape is known. ``n`` counts labels.

    MATLAB counts images along the last axis, and flattens each one column by column.
    """
    if values.ndim not in (2, 3, 4):
        raise ValueError(f"An array of shape {values.shape} is not a set of images.")
    first, last = len(values), values.shape[-1]
    if n is not None and n not in (first, last):
        raise ValueError(f"There are {n:,} labels for images of shape {values.shape}.")
    if n is not None and first != last:
        counted_last = last == n
    else:
        counted_last = matlab and values.ndim > 2 and first == values.shape[1]
    if counted_last:
        values = np.moveaxis(values, -1, 0)
    if values.ndim == 4:
        if values.shape[1] in (1, 3) and values.shape[3] not in (1, 3):
            values = np.moveaxis(values, 1, 3)
        values = values[..., 0] if values.shape[3] == 1 else values
    if values.ndim > 2:
        return values
    d = values.shape[1]
    if shape is None and not is_square(d):
        return values
    shape = (*height_and_width(shape or math.isqrt(d)), *(shape or ())[2:])
    if math.prod(shape) != d:
        raise ValueError(f"image_shape={shape} has {math.prod(shape)} pixels, but a row has {d}.")
    return values.reshape(len(values), *shape, order="F" if matlab else "C")


def as_labels(values: np.ndarray) -> np.ndarray:
    """One label a row, from a row, a column or a one-hot matrix."""
    if values.ndim < 2 or 1 in values.shape:
        return values.ravel()
    for matrix in (values, values.T):
        if is_one_hot(matrix):
            return matrix.argmax(axis=1)
    raise ValueError(f"Labels of shape {values.shape} are neither one column nor one-hot.")


def assemble(
    images: np.ndarray,
    labels: np.ndarray,
    is_test: np.ndarray | None = None,
    names: list[str] | None = None,
) -> Dataset:
    """A data set from what ``as_images`` and ``as_labels`` gave."""
    if images.size == 0:
        raise ValueError("It holds no images.")
    if images.dtype == np.uint8 and images.max() == 1:
        images = images.astype(bool)
    if set(map(str, set(labels.tolist()))) in (
        {"-1", "1"},
        {"-1.0", "1.0"},
    ):  # two classes, not one class and unlabelled rows
        labels = np.where(labels.astype(float) == 1, "+1", "−1")
    return Dataset(np.ascontiguousarray(to_uint8(images)), names=names, is_test=is_test).labelled(
        labels
    )


def is_square(n_pixels: int) -> bool:
    """Whether this many pixels make a square image."""
    return n_pixels > 0 and math.isqrt(n_pixels) ** 2 == n_pixels


def is_one_hot(matrix: np.ndarray) -> bool:
    """Whether each row is a single 1 among zeros."""
    return matrix.ndim == 2 and bool(
        ((matrix == 0) | (matrix == 1)).all() and (matrix.sum(axis=1) == 1).all()
    )
