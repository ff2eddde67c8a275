"""Colour and texture features for photos. They take ``data.images``."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from mossae_lab.data.pixels import resize_all, shrunk
from mossae_lab.maths import color_texture as maths
from mossae_lab.models.images.image_input import FixedFeatures, image_array
from mossae_lab.parallel import slices
from mossae_lab.progress import in_parallel

BLOCKS = ("color", "texture", "edges", "moments")
SIDE = 96  # the size for which the margins and the blocks' weights were chosen
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class ColorTextureFeatures(FixedFeatures):
    """Describes each image by up to four blocks of numbers. It learns nothing, so needs no fit.

    Images past 96 pixels a side are shrunk first. Compare only images of one size.

    Parameters
    ----------
    blocks : sequence of str
        ``"color"``, 192 bins of hue, saturation and value; ``"texture"``, 118 local ternary
        patterns; ``"edges"``, 120 bins of direction and strength in three bands; ``"moments"``,
        153 numbers for how colour, slope and place go together.

    Examples
    --------
    >>> ColorTextureFeatures().transform(np.zeros((2, 40, 60, 3))).shape
    (2, 583)
    """

    def __init__(self, blocks: Sequence[str] = BLOCKS) -> None:
        self.blocks = blocks

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.transform(image_array(X)[:1])
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """float32, one row for each of the images (n, h, w) or (n, h, w, 3)."""
        blocks = [self.blocks] if isinstance(self.blocks, str) else list(self.blocks)
        if not blocks or set(blocks) - set(BLOCKS):
            raise ValueError(f"blocks is {self.blocks!r}. Choose among {', '.join(BLOCKS)}.")
        images = image_array(X)
        size = images.shape[1:3]
        h, w = (max(side, 5) for side in shrunk(size, min(SIDE, max(size))))  # room for three bands

        def describe(rows: slice) -> np.ndarray:
            return _describe(resize_all(images[rows], (h, w), color=True), blocks)

        jobs = slices(len(images), 2**17 // (h * w))
        return np.vstack(list(in_parallel(describe, jobs, "Features")))


def _describe(images: np.ndarray, blocks: list[str]) -> np.ndarray:
    rgb = images / np.float32(255)
    grey = rgb @ LUMA
    strip = Image.fromarray(images.reshape(-1, *images.shape[2:]))
    # The weights give each block a useful share of the distance between two photos.
    recipes = {
        "color": lambda: maths.color_histogram(np.array(strip.convert("HSV")).reshape(rgb.shape)),
        "texture": lambda: 2.5 * maths.texture_histogram(grey),
        "edges": lambda: 1.25 * maths.edge_histogram(grey),
        "moments": lambda: 0.25 * maths.log_moments(maths.pixel_measures(grey, rgb)),
    }
    return np.hstack([recipes[block]() for block in blocks], dtype=np.float32)
