"""Many small images as one picture. Each fills a lab's panel, or ``height`` pixels in a cell."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor

from mossae_lab.plots.text import Html
from mossae_lab.plots.theme import BLUE, DIVERGING, GREEN, ORANGE, RED

_STOPS = np.array([ImageColor.getrgb(colour) for colour in DIVERGING])
_SIGNED = np.stack(
    [np.interp(np.linspace(0, len(_STOPS) - 1, 256), range(len(_STOPS)), c) for c in _STOPS.T], 1
).astype(np.uint8)
MARKS = {
    "right": (GREEN, "✓ "),
    "wrong": (RED, "✗ "),
    "chosen": (BLUE, ""),
    "": ("transparent", ""),
}
LETTER_WIDTH = 8  # pixels


@dataclass(frozen=True, repr=False, eq=False)
class Sheet(Html):
    """Markup for a page, and the images and words in it, for ``save_figure``."""

    tiles: np.ndarray
    columns: int
    title: str = ""
    row_names: Sequence[str] = ()
    captions: Sequence[str] = ()


def to_rgb(images: ArrayLike, signed: bool = False, floor: float = 0.0) -> np.ndarray:
    """(n, h, w, 3) bytes, from grey or colour images that are bytes or lie in 0…1.

    ``signed`` images are each scaled by their largest magnitude: blue is negative, orange positive.
    None is magnified more than one at ``floor`` times the strongest, so faint ones look faint.
    """
    images = np.asarray(images)
    if images.ndim < 3 or images.shape[3:] not in [(), (1,), (3,)]:
        raise ValueError(
            f"Images must have shape (n, h, w) or (n, h, w, 3), but these have {images.shape}. "
            "Reshape flat rows, in a lab with self.as_images(rows). For one image give image[None]."
        )
    if signed:
        peak = np.abs(images).max(axis=tuple(range(1, images.ndim)), keepdims=True)
        images = 0.5 + images / (2 * np.maximum(peak, floor * peak.max()) + 1e-12)
    if images.dtype != np.uint8:
        images = (255 * np.nan_to_num(images).clip(0, 1) + 0.5).astype(np.uint8)
    if images.ndim == 4:
        return images
    return _SIGNED[images] if signed else np.repeat(images[..., None], 3, axis=-1)


def painted_over(images: ArrayLike, hidden: np.ndarray) -> np.ndarray:
    """``to_rgb(images)``, in orange where ``hidden`` is True: one row for all, or a row each."""
    tiles = to_rgb(images)
    covered = np.reshape(hidden, (-1, *np.shape(images)[1:]))
    covered = covered if covered.ndim == 4 else covered[..., None]
    return np.where(covered, np.array(ImageColor.getrgb(ORANGE), np.uint8), tiles)


def lit(images: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """``to_rgb(images)``, dimmed where a coarse grid, (n, rows, columns) in 0…1, is low."""
    tiles = to_rgb(images)
    _, h, w, _ = tiles.shape
    _, n_rows, n_columns = strength.shape
    light = strength[:, np.arange(h) * n_rows // h][:, :, np.arange(w) * n_columns // w]
    return (tiles * (0.3 + 0.7 * light.clip(0, 1))[..., None]).astype(np.uint8)


def data_uri(pixels: np.ndarray) -> str:
    """An array of bytes as a PNG that a page can hold."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _mosaic(tiles: np.ndarray, columns: int) -> np.ndarray:
    """Tiles in rows, with a transparent line between them."""
    n, h, w, _ = tiles.shape
    zoom = math.ceil(16 / max(h, w))  # keeps the line thin beside a tiny tile
    tiles, h, w = tiles.repeat(zoom, 1).repeat(zoom, 2), h * zoom, w * zoom
    rows = math.ceil(n / columns)
    cells = np.zeros((rows * columns, h + 1, w + 1, 4), np.uint8)
    cells[:n, :h, :w, :3], cells[:n, :h, :w, 3] = tiles, 255
    cells = cells.reshape(rows, columns, h + 1, w + 1, 4).swapaxes(1, 2)
    return cells.reshape(rows * (h + 1), columns * (w + 1), 4)[:-1, :-1]


def _framed(inner: str, title: str, height: int) -> str:
    """A box whose size the markup inside can measure, as 100cqw by 100cqh."""
    heading = f'<div style="margin:0 0 4px;font-weight:600">{escape(title)}</div>' if title else ""
    box = f"container-type:size;height:var(--ml-height,{height}px)"
    return f'{heading}<div class="ml-picture" style="{box}">{inner}</div>'


def sheet(
    images: ArrayLike,
    columns: int | None = None,
    *,
    signed: bool = False,
    floor: float = 0.3,
    row_names: Sequence[str] = (),
    title: str = "",
    height: int = 300,
) -> Sheet:
    """Images (n, h, w) or (n, h, w, 3) in a grid, which is square unless ``columns`` is given.

    A pointer's ``index`` is the image under it, and its x and y run from 0 to 1 across that image.
    """
    tiles = to_rgb(images, signed, floor)
    columns = columns or math.ceil(math.sqrt(len(tiles)))
    pixels = _mosaic(tiles, columns)
    aspect = pixels.shape[1] / pixels.shape[0]
    margin = min(LETTER_WIDTH * max(map(len, row_names), default=0), 120)
    names = "".join(f"<div>{escape(name)}</div>" for name in row_names)
    markup = _framed(
        f'<div style="display:flex;width:fit-content;margin:var(--ml-margin,0)">'
        f'<div style="display:grid;grid-auto-rows:1fr;align-items:center;width:{margin}px;'
        f'font-size:12px;line-height:1.15;overflow:hidden">{names}</div>'
        f'<img src="{data_uri(pixels)}" alt="{escape(title) or "A grid of images"}" '
        f'data-count="{len(tiles)}" data-columns="{columns}" draggable="false" '
        f'style="width:min(100cqw - {margin}px,{100 * aspect:.1f}cqh);max-width:none;margin:0;'
        f'aspect-ratio:{aspect:.4f};image-rendering:pixelated"></div>',
        title,
        height,
    )
    return Sheet(markup, tiles, columns, title, row_names)


def rows(named: Mapping[str, ArrayLike], title: str = "", row_height: int = 64) -> Sheet:
    """A named row of images for each entry, such as originals above their reconstructions."""
    tiles = [to_rgb(images) for images in named.values()]
    height = row_height * len(tiles)
    return sheet(
        np.concatenate(tiles), len(tiles[0]), row_names=list(named), title=title, height=height
    )


def gallery(
    images: ArrayLike,
    captions: Sequence[object],
    columns: int = 8,
    *,
    marks: Sequence[str] | None = None,
    signed: bool = False,
    title: str = "",
    height: int = 220,
) -> Html:
    """Captioned images that take a click or a key. A mark is "right", "wrong", "chosen" or ""."""
    if not len(captions):
        return Html(_framed("Nothing to show.", title, 24))
    tiles = to_rgb(images, signed)
    _, h, w, _ = tiles.shape
    n_rows = math.ceil(len(tiles) / columns)
    below = 9 + 15 * max(1 + str(caption).count("\n") for caption in captions)
    width = f"min(100cqw/{columns} - 8px,(100cqh/{n_rows} - {below}px)*{w / h:.3f})"
    cells, texts = [], []
    for i, (tile, caption) in enumerate(zip(tiles, captions, strict=True)):
        colour, sign = MARKS[marks[i] if marks else ""]
        texts.append(f"{sign}{caption}")
        text = escape(texts[-1])
        cells.append(
            f'<div data-index="{i}" tabindex="0" role="button" title="{text}" '
            f'style="width:calc({width} + 6px);text-align:center">'
            f'<img src="{data_uri(tile)}" alt="" draggable="false" style="display:block;margin:0;'
            f"width:100%;box-sizing:border-box;border:3px solid {colour};border-radius:4px;"
            f'image-rendering:{"pixelated" if max(h, w) <= 32 else "auto"}">'
            f'<div style="font-size:11px;line-height:15px;white-space:pre;overflow:hidden;'
            f'text-overflow:ellipsis">{text}</div></div>'
        )
    grid = f"display:grid;grid-template-columns:repeat({columns},auto);gap:2px;width:fit-content"
    inner = f'<div style="{grid};margin:var(--ml-margin,0)">{"".join(cells)}</div>'
    return Sheet(_framed(inner, title, height), tiles, columns, title, captions=texts)
