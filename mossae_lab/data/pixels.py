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
BIT_DEPTHS = (8, 10, 12, 14, 16)


def find_range(values: np.ndarray, kept: Range | None = None) -> Range:
    """Black and white: the first usual range or bit depth that fits, else the values' extremes.

    ``kept`` is the range of the set that the values join. It holds, unless they follow another
    convention, as 0…1 does beside 0…255.

    >>> find_range(np.array([0, 900])), find_range(np.array([0, 900]), kept=(0.0, 4095.0))
    ((0.0, 1023.0), (0.0, 4095.0))
    """
    if values.dtype.kind not in "biuf":
        raise ValueError(f"Pixels must be numbers, but these are of type {values.dtype}.")
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        row = np.argwhere(~np.isfinite(values))[0, 0]
        raise ValueError(f"Row {row} holds NaN or infinity. Remove it or fill the gap.")
    are_counts = values.dtype.kind in "iu"
    depths = [(0.0, 2.0**bits - 1) for bits in BIT_DEPTHS if are_counts]
    slack = 0 if are_counts else (high - low) / 20  # resampling overshoots a little
    fitting = ((a, b) for a, b in (*USUAL_RANGES, *depths) if max(a - low, high - b) <= slack)
    own = next(fitting, (min(low, 0.0), high if high > low else max(high, 0.0)))
    if own == (0, 255) and high < 32 and (values % 1).any():  # rounding would leave few greys
        own = (0.0, high)
    if kept is None or _is_another_convention(own, kept, low, are_counts):
        return own
    if max(kept[0] - low, high - kept[1]) > 2 * (kept[1] - kept[0]):
        raise ValueError(
            f"These pixels run from {low:g} to {high:g}, far outside the {kept[0]:g} to "
            f"{kept[1]:g} of the earlier images. Load those with a wider pixel_range=, or load "
            "these on their own and give data.images."
        )
    return kept


def _is_another_convention(own: Range, kept: Range, low: float, are_counts: bool) -> bool:
    unit_ranges = USUAL_RANGES[:2]
    if own in unit_ranges and kept in unit_ranges:
        return low < 0.05  # else these may be bright images in −1…1
    widening = (own[1] - own[0]) / (kept[1] - kept[0])
    if own in unit_ranges:
        return widening < 0.01 and not are_counts
    return kept in unit_ranges and widening > 100


def to_uint8(values: ArrayLike, pixel_range: Range | None = None) -> np.ndarray:
    """Pixels as bytes, 0 for black and 255 for white. By default bytes stay as they are.

    >>> to_uint8([-1, 0, 1]).tolist()
    [0, 128, 255]
    """
    values = np.asarray(values)
    if values.size == 0 or (values.dtype == np.uint8 and pixel_range is None):
        return values.astype(np.uint8, copy=False)
    own = find_range(values)  # which also refuses NaN and text
    black, white = own if pixel_range is None else checked_range(pixel_range, "pixel_range")
    scaled = np.subtract(values, black, dtype=np.float32)
    scaled *= 255 / (white - black)
    return scaled.round(out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def checked_range(given: Any, option: str) -> Range:
    """The two numbers that the user gave for this option."""
    if np.shape(given) != (2,) or not -np.inf < given[0] < given[1] < np.inf:
        raise ValueError(f"{option} must be (low, high) with low < high, not {given!r}.")
    return float(given[0]), float(given[1])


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
    channels = (3,) if color else ()
    shape = (n, *height_and_width(size), *channels)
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
