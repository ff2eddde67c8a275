"""Arrays of pixels and labels, laid out as their authors liked, to a ``Dataset``."""

import math
from typing import Any

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import Range, checked_range, find_range, to_uint8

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
    elif shape and values.ndim == 2:
        counted_last = last != first == np.prod(shape)
    else:
        counted_last = matlab and values.ndim > 2 and first == values.shape[1]
    if counted_last:
        values = np.moveaxis(values, -1, 0)
    if values.ndim == 2:
        values = _unflattened(values, shape, matlab)
    if values.ndim == 4 and values.shape[1] in (1, 3) and values.shape[3] not in (1, 3):
        values = np.moveaxis(values, 1, 3)
    return values[..., 0] if values.shape[3:] == (1,) else values


def _unflattened(rows: np.ndarray, shape: Shape | None, matlab: bool) -> np.ndarray:
    """(3, h, w) means one colour after another, each row by row, in any kind of file."""
    n, d = rows.shape
    if shape is None and not is_square(d):
        return rows
    sides = np.ravel(shape or math.isqrt(d)).tolist()
    sides = sides * 2 if len(sides) == 1 else sides
    if math.prod(sides) != d:
        raise ValueError(f"image_shape={shape} has {math.prod(sides)} pixels, but a row has {d}.")
    if len(sides) == 3 and sides[0] in (1, 3) and sides[2] not in (1, 3):
        return rows.reshape(n, *sides)
    images = rows.reshape(n, *sides, order="F" if matlab else "C")
    if sides[2:] == [3] and not matlab:
        planes = np.moveaxis(rows.reshape(n, 3, *sides[:2]), 1, 3)
        if _roughness(planes) < 0.75 * _roughness(images):  # the wrong order scrambles a picture
            return planes
    return images


def _roughness(images: np.ndarray) -> float:
    some = images[:200].astype(float)
    return sum(np.abs(np.diff(some, axis=axis)).sum() for axis in (1, 2))


def as_labels(values: np.ndarray) -> np.ndarray:
    """One label a row, from a row, a column or a one-hot matrix."""
    if values.ndim < 2 or 1 in values.shape:
        return values.ravel()
    for matrix in (values, values.T):
        if is_one_hot(matrix):
            return matrix.argmax(axis=1)
    raise ValueError(f"Labels of shape {values.shape} are neither one column nor one-hot.")


def assemble(
    parts: list[np.ndarray],
    labels: np.ndarray,
    pixel_range: Range | None,
    origin: dict[str, str],
    **fields: Any,
) -> Dataset:
    """A data set on one scale, from what ``as_images`` gave for each part of a split."""
    if not all(part.size for part in parts):
        raise ValueError("It holds no images.")
    if len(shapes := {part.shape[1:] for part in parts}) > 1:
        raise ValueError(f"Its parts hold images of different shapes: {sorted(shapes)}.")
    if pixel_range is not None:
        pixel_range = checked_range(pixel_range, "pixel_range")
        scaled = [to_uint8(part, pixel_range) for part in parts]
    else:
        parts = [p.view(bool) if p.dtype == np.uint8 and p.max() == 1 else p for p in parts]
        ranges = [find_range(part) for part in parts if part.dtype != np.uint8]
        pixel_range = (min(r[0] for r in ranges), max(r[1] for r in ranges)) if ranges else None
        scaled = [
            part if part.dtype == np.uint8 else to_uint8(part, find_range(part, pixel_range))
            for part in parts
        ]
    images = np.ascontiguousarray(np.concatenate(scaled))
    data = Dataset(images, pixel_range=pixel_range, **fields).labelled(labels)
    data.origin = {"labels": "none", "split": "none"} | origin
    return data


def is_square(n_pixels: int) -> bool:
    """Whether this many pixels make a square image."""
    return n_pixels > 0 and math.isqrt(n_pixels) ** 2 == n_pixels


def is_one_hot(matrix: np.ndarray) -> bool:
    """Whether each row is a single 1 among zeros."""
    return matrix.ndim == 2 and bool(
        ((matrix == 0) | (matrix == 1)).all() and (matrix.sum(axis=1) == 1).all()
    )
