"""Charts and sheets of images as PNG, SVG or PDF files, with dark text on a white page."""

import math
import os
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from mossae_lab.data.writing import replacing
from mossae_lab.plots.images import Sheet, data_uri
from mossae_lab.plots.theme import figure, plain

FORMATS = ("png", "svg", "pdf")
INK = "#222222"
LINE_HEIGHT, LETTER_WIDTH, GAP = 15, 7, 3  # pixels


def save_figure(
    picture: go.Figure | Sheet, path: str | os.PathLike, width: int = 640, scale: float = 3
) -> Path:
    """Save a plotly figure or a sheet of images. The name's ending chooses PNG, SVG or PDF.

    ``width`` is in screen pixels, against which the text has its usual size; a PNG has ``scale``
    times as many. It needs the ``figures`` extra, and Chromium or Chrome.
    """
    path = Path(path).expanduser()
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise ValueError(f"Cannot save a figure as {path.name!r}. End it in .png, .svg or .pdf.")
    if not isinstance(picture, go.Figure | Sheet):
        raise TypeError(
            f"Cannot save a {type(picture).__name__} as a figure. Give a plotly figure, or a "
            "sheet, rows or gallery from mossae_lab.plots.images."
        )
    chart = sheet_figure(picture, width) if isinstance(picture, Sheet) else go.Figure(picture)
    chart.update_layout(paper_bgcolor="white", plot_bgcolor="white", font_color=INK)
    size = {"width": width, "height": chart.layout.height or round(0.6 * width)}
    content = _render(chart, size | {"format": kind, "scale": scale if kind == "png" else 1})
    with replacing(path) as new:
        new.write_bytes(content)
    return path


def sheet_figure(sheet: Sheet, width: int) -> go.Figure:
    """The images and words of a sheet on a chart whose units are pixels, from the top left."""
    n, h, w, _ = sheet.tiles.shape
    left = LETTER_WIDTH * max(map(len, sheet.row_names), default=0)
    left, top = min(left + GAP, width // 3), 2 * LINE_HEIGHT if sheet.title else GAP
    below = LINE_HEIGHT * max((1 + text.count("\n") for text in sheet.captions), default=0)
    across = (width - left) / sheet.columns
    tile_width = max(across - GAP, 0.9 * across)
    tile_height = tile_width * h / w
    down = tile_height + below + across - tile_width
    zoom = math.ceil(3 * tile_width / w)  # or a viewer would blur the pixels

    def words(text: str, x: float, y: float, side: str = "center", **more: Any) -> dict[str, Any]:
        place = {"x": x, "y": y, "xanchor": side, "showarrow": False}
        return place | {"text": plain(text).replace("\n", "<br>")} | more

    images, labels = [], [words(sheet.title, 0, LINE_HEIGHT, "left", font={"size": 14})]
    for i, tile in enumerate(sheet.tiles):
        x, y = left + across * (i % sheet.columns), top + down * (i // sheet.columns)
        box = {"x": x, "y": y, "sizex": tile_width, "sizey": tile_height, "xref": "x", "yref": "y"}
        images.append(box | {"source": data_uri(tile.repeat(zoom, 0).repeat(zoom, 1))})
        if sheet.captions:
            labels.append(words(sheet.captions[i], x + tile_width / 2, y + tile_height + below / 2))
    for row, name in enumerate(sheet.row_names):
        labels.append(words(name, 0, top + down * row + tile_height / 2, "left"))
    height = max(math.ceil(top + down * math.ceil(n / sheet.columns)), 10)
    look: dict[str, Any] = {
        "xaxis": {"range": [0, width], "visible": False},
        "yaxis": {"range": [height, 0], "visible": False},
        "margin": dict.fromkeys("lrtb", 0),
        "annotations": [label for label in labels if label["text"]],
    }
    return figure([], "", "", height=height, images=images, **look)


def _render(chart: go.Figure, options: dict[str, Any]) -> bytes:
    try:
        import kaleido
        from kaleido.errors import ChromeNotFoundError
    except ImportError as error:
        raise ImportError(
            "Saving a figure needs kaleido, and Chromium or Chrome. Run: pip install 'kaleido>=1.1'"
        ) from error
    try:  # MathJax would be fetched from the web
        return kaleido.calc_fig_sync(chart.to_dict(), opts=options, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise ImportError(
            "Saving a figure needs Chromium or Chrome. Install one, or run: kaleido_get_chrome"
        ) from error
