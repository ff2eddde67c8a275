"""Filters, their responses and places in an image."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from plotly.colors import hex_to_rgb, sequential

from mossae_lab.maths.patches import patches_of
from mossae_lab.plots.images import gallery, to_rgb
from mossae_lab.plots.text import Html

_HEAT = np.array([hex_to_rgb(colour) for colour in sequential.Viridis])


def favourites(
    images: np.ndarray, responses: np.ndarray, p: int, columns: int, **look: Any
) -> Html:
    """For each first-layer filter, the mean of the 100 p × p patches that excite it most."""
    patches = patches_of(images.reshape(*images.shape[:3], -1), p)
    best = np.argsort(-responses.reshape(-1, responses.shape[-1]), axis=0)[:100]
    tiles = patches[np.unravel_index(best, patches.shape[:3])].mean(axis=0)
    tiles -= tiles.min(axis=(1, 2, 3), keepdims=True)
    tiles *= 0.85 / (tiles.max(axis=(1, 2, 3), keepdims=True) + 1e-9)  # white would hide the edge
    tiles = tiles.reshape(-1, p, p, *images.shape[3:])
    return gallery(tiles, range(1, len(tiles) + 1), columns, **look)


def heat(maps: np.ndarray) -> np.ndarray:
    """One image's responses, (h, w, k), as k pictures: purple is 0, and yellow the strongest."""
    level = np.moveaxis(maps, -1, 0) / (maps.max() or 1) * (len(_HEAT) - 1)
    return np.stack([np.interp(level, range(len(_HEAT)), c) for c in _HEAT.T], -1).astype(np.uint8)


def outlined(image: np.ndarray, place: np.ndarray, sides: Mapping[str, int], zoom: int) -> Any:
    """The image enlarged, with a square of each colour around a place given as shares (y, x)."""
    picture = Image.fromarray(to_rgb([image])[0].repeat(zoom, 0).repeat(zoom, 1))
    centre = (place * image.shape[:2]).astype(int)[::-1] + 0.5
    for colour, side in sides.items():
        box = [*((centre - side / 2) * zoom - 1), *((centre + side / 2) * zoom)]
        ImageDraw.Draw(picture).rectangle(box, outline=colour, width=2)
    return np.asarray(picture)
