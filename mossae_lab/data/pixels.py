"""Arrays of pixels to bytes, and to another size or colour."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from mossae_lab.data import limits

Size = int | tuple[int, ...]
Range = tuple[float, float]  # the values of black and of white

# Black and white in the usual conventions. The first that holds all the values is taken.
USUAL_RANGES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 255.0))


def to_uint8(values: ArrayLike) -> np.ndarray:
    """Pixels in 0…1, −1…1, 0…255, or else between their own extremes, as bytes.

    >>> to_uint8([-1, 0, 1]).tolist()
    [0, 128, 255]
    """
    values = np.asarray(values)
    if values.dtype == np.uint8 or values.size == 0:
        return values.astype(np.uint8, copy=False)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"Pixels must be numbers, but these are of type {values.dtype}.")
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        row = np.argwhere(~np.isfinite(values))[0, 0]
        raise ValueError(f"Row {row} holds NaN or infinity. Remove it or fill the gap.")
    slack = (high - low) / 20  # resampling leaves values a little outside their range
    fitting = ((a, b) for a, b in USUAL_RANGES if max(a - low, high - b) <= slack)
    black, white = next(fitting, (min(low, 0), high))
    if white == 255 and high < 32 and (values % 1).any():  # rounding would leave few greys
        white = high
    scaled = np.subtract(values, black, dtype=np.float32)
    scaled *= 255 / (white - black or 1)
    return scaled.round(out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def height_and_width(size: Any) -> tuple[int, int]:
    """From a side, a pair, or an image's shape."""
    sides = (size, size) if np.ndim(size) == 0 else tuple(size)
    whole = all(isinstance(side, int | np.integer) and side > 0 for side in sides)
    if not whole or len(sides) < 2 or sides[2:] not in ((), (3,)):
        raise ValueError(f"A size is (height, width) in whole pixels, but this is {size!r}.")
    return int(sides[0]), int(sides[1])


def shrunk(size: tuple[int, ...], side: int) -> tuple[int, int]:
    """Height and width in the same proportion, the longer being ``side``."""
    height, width = (max(round(length * side / max(size)), 1) for length in size)
    return height, width


def fit(image: Image.Image, size: Size | None, color: bool | None) -> np.ndarray:
    """A grey or RGB image stretched to ``size``, in colour or grey. ``None`` keeps either."""
    if size is not None and size != image.size[::-1]:
        image = image.resize(height_and_width(size)[::-1], reducing_gap=3)
    if color is not None and color != (image.mode == "RGB"):
        image = image.convert("RGB" if color else "L")
    return np.asarray(image)


def allocate(n: int, size: Size, color: bool) -> np.ndarray:
    """Room for ``n`` images, if that is within the limit."""
    shape = (n, *height_and_width(size), *[3] * color)
    limits.check_set_bytes(math.prod(shape), "Ask for a smaller size, or use fewer images.")
    return np.zeros(shape, np.uint8)


def resize_all(images: np.ndarray, size: Size | None, color: bool | None) -> np.ndarray:
    """uint8 images (n, h, w) or (n, h, w, 3) at another size or colour. ``None`` keeps either."""
    size = images.shape[1:3] if size is None else size
    result = allocate(len(images), size, images.ndim == 4 if color is None else bool(color))
    if result.shape == images.shape:
        return images
    for row, image in enumerate(images):
        result[row] = fit(Image.fromarray(image), size, color)
    return result
