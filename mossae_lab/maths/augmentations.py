"""Random changes to an image that should leave its class as it is."""

from typing import NamedTuple

import numpy as np

KNOTS = 4  # along each side, for the elastic change


class Augmentations(NamedTuple):
    """The most that each change may be, either way. Zero turns it off."""

    rotation: float = 0.0  # in degrees
    shear: float = 0.0  # the slant of an upright line
    zoom: float = 0.0  # a share of the width, and another of the height
    shift: float = 0.0  # a share of the side
    elastic: float = 0.0  # a share of the side, by which each part moves on its own
    brightness: float = 0.0  # a share of each pixel's value
    flip: float = 0.0  # the chance of a mirror image


def augment(images: np.ndarray, most: Augmentations, rng: np.random.Generator) -> np.ndarray:
    """A random view of each image, (n, h, w) or (n, h, w, 3)."""
    n, height, width = images.shape[:3]

    def draw(limit: float, columns: int = 1) -> np.ndarray:
        return rng.uniform(-limit, limit, (n, columns)).astype(images.dtype)

    angle, slant = np.radians(draw(most.rotation)), draw(most.shear)
    tall, wide = 1 + draw(most.zoom), 1 + draw(most.zoom)
    wide[rng.random(n) < most.flip] *= -1
    cos, sin = np.cos(angle), np.sin(angle)
    middle_y, middle_x = (height - 1) / 2, (width - 1) / 2
    to_y = [tall * cos, -wide * sin, middle_y + height * draw(most.shift)]
    to_x = [tall * (sin + slant), wide * cos, middle_x + width * draw(most.shift)]

    # A view's pixel is read from an affine map of its place, plus a random sum of smooth bumps.
    row, column = np.indices((height, width)).reshape(2, -1)
    bumps = np.kron(_bumps(height), _bumps(width))
    basis = np.vstack([row - middle_y, column - middle_x, np.ones(len(row)), bumps])
    y = np.hstack([*to_y, height * draw(most.elastic, KNOTS**2)]) @ basis.astype(images.dtype)
    x = np.hstack([*to_x, width * draw(most.elastic, KNOTS**2)]) @ basis.astype(images.dtype)
    views = interpolate(images, y, x) * (1 + draw(most.brightness))[:, None]
    return views.reshape(images.shape)


def interpolate(images: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Image i at the points (y[i], x[i]), as (n, points, channels).

    A value is a blend of the four nearest pixels, and beyond the edge it is the edge's.
    """
    n, height, width = images.shape[:3]
    y, x = y.clip(0, height - 1), x.clip(0, width - 1)
    top, left = np.floor(y), np.floor(x)
    down, right = (y - top)[..., None], (x - left)[..., None]
    corner = (top * width + left).astype(np.intp) + height * width * np.arange(n)[:, None]
    pixels = images.reshape(n * height * width, -1)
    # A neighbour beyond the edge has the weight 0, so it does not matter which pixel is read.
    a, b, c, d = (pixels.take(corner + i, 0, mode="clip") for i in (0, 1, width, width + 1))
    upper, lower = a + right * (b - a), c + right * (d - c)
    return upper + down * (lower - upper)


def _bumps(length: int) -> np.ndarray:
    """For each knot, a tent that is 1 there and falls to 0 at the next knots."""
    place = np.linspace(0, KNOTS - 1, length)
    return np.maximum(1 - np.abs(place - np.arange(KNOTS)[:, None]), 0)
