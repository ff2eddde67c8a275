"""Damage that a model learns to see through."""

from typing import NamedTuple

import numpy as np


def mask_inputs(
    x: np.ndarray, mean: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Replace a random ``share`` of the inputs by their mean, and stretch the rest to make up."""
    kept = np.frombuffer(rng.bytes(x.size), np.uint8).reshape(x.shape) >= int(256 * share)
    return (x - mean) * kept * (256 / (256 - int(256 * share))) + mean


class BlockNoise(NamedTuple):
    """A ``noise`` that hides a ``share`` of each image, in squares of ``size`` pixels a side.

    A hidden pixel can be guessed from its neighbours, but a hidden block only from the whole
    shape. ``image_shape`` is (h, w) or (h, w, 3), such as ``data.image_shape``.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> data = ml.load_dataset("digits")
    >>> model = ml.Autoencoder(noise=ml.BlockNoise(0.3, 3, data.image_shape)).fit(data.X)
    >>> model.repair(data.X[:5], hidden=[True] * 16 + [False] * 48).shape
    (5, 64)
    """

    share: float
    size: int
    image_shape: tuple[int, ...]


def hidden_blocks(n: int, noise: BlockNoise, rng: np.random.Generator) -> np.ndarray:
    """Which inputs of n rows are hidden: random squares of a grid that starts at a random place."""
    share, size, (height, width, *_) = noise
    squares = rng.random((n, height // size + 2, width // size + 2)) < share
    down, across = ((np.arange(side) + rng.integers(size)) // size for side in (height, width))
    pixels = squares.take(across, axis=2).take(down, axis=1).reshape(n, -1)
    return pixels.repeat(noise.image_shape[2], axis=1) if noise.image_shape[2:] else pixels


def mask_blocks(
    x: np.ndarray, mean: np.ndarray, noise: BlockNoise, rng: np.random.Generator
) -> np.ndarray:
    """Replace random squares of each image by the mean image."""
    return np.where(hidden_blocks(len(x), noise, rng), mean, x)
