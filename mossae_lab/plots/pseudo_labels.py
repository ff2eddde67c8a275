"""What a round of co-training did. ``truth`` is -1 where nobody knows a row's class."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from PIL import ImageColor

from mossae_lab.plots import images
from mossae_lab.plots.text import Html
from mossae_lab.plots.theme import BLUE, COLOURS, GREY, RED, SKY, figure, plain, style

SHOWN_CLASSES, SHOWN_GIVEN, SHOWN_GUESSED = 12, 2, 6


def _framed(tile: np.ndarray, colour: str, struck: bool) -> np.ndarray:
    rows, columns = np.meshgrid(*(np.linspace(-1, 1, n) for n in tile.shape[:2]), indexing="ij")
    mark = (np.maximum(abs(rows), abs(columns)) > 0.82) | (struck & (rows + columns > 1))
    return np.where(mark[..., None], np.array(ImageColor.getrgb(colour), np.uint8), tile)


def class_sheet(
    pictures: np.ndarray,
    class_names: Sequence[str],
    truth: np.ndarray,
    given: np.ndarray,
    pseudo_labels: np.ndarray,
    confidence: np.ndarray,
) -> Html:
    """A row a class: true labels in blue, then an even sample of pseudo-labels, surest first."""
    names = class_names[:SHOWN_CLASSES]
    shape = (len(names), SHOWN_GIVEN + SHOWN_GUESSED, *pictures.shape[1:3], 3)
    tiles = np.full(shape, 200, np.uint8)
    for label, line in enumerate(tiles):
        for place, row in enumerate(np.flatnonzero(given == label)[:SHOWN_GIVEN]):
            line[place] = _framed(images.to_rgb(pictures[[row]])[0], BLUE, False)
        rows = np.flatnonzero(pseudo_labels == label)
        rows = rows[np.argsort(-confidence[rows])]
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), SHOWN_GUESSED)).astype(int)]
        for place, (row, tile) in enumerate(zip(rows, images.to_rgb(pictures[rows]), strict=True)):
            wrong = truth[row] not in (label, -1)
            line[SHOWN_GIVEN + place] = _framed(tile, RED, True) if wrong else tile
    return images.sheet(tiles.reshape(-1, *shape[2:]), shape[1], row_names=names, height=400)


def class_counts(
    class_names: Sequence[str], truth: np.ndarray, given: np.ndarray, pseudo_labels: np.ndarray
) -> go.Figure:
    """Each class's right and wrong pseudo-labels, under a tick at its true size in the pool."""
    names = [plain(name) for name in class_names]

    def count(labels: np.ndarray) -> dict:
        return {"x": names, "y": np.bincount(labels[labels >= 0], minlength=len(names))}

    right, wrong = pseudo_labels == truth, (pseudo_labels != truth) & (truth >= 0)
    hatched = {"color": RED, "pattern": {"shape": "/", "size": 5}}
    tick = {"symbol": "line-ew", "size": 18, "line": {"width": 2, "color": GREY}}
    traces = [
        {"type": "bar", "name": "right", "marker": {"color": SKY}} | count(pseudo_labels[right]),
        {"type": "bar", "name": "wrong", "marker": hatched} | count(pseudo_labels[wrong]),
        {"type": "scatter", "name": "true size", "mode": "markers", "marker": tick}
        | count(truth[given < 0]),
    ]
    if (truth < 0).any():
        unknown = count(pseudo_labels[truth < 0])
        traces.append({"type": "bar", "name": "not known", "marker": {"color": GREY}} | unknown)
    axis = {"type": "category", "tickfont": {"size": 10}}
    look: dict = {"barmode": "stack", "legend_traceorder": "normal", "yaxis_rangemode": "tozero"}
    return figure(traces, "", "images", xaxis=axis, **look)


def accuracy_by_round(
    curves: Mapping[str, Sequence[float]], levels: Mapping[str, float], now: tuple[str, int]
) -> go.Figure:
    """A line for each rule, named levels across them, and a ring at ``now`` = (rule, round)."""
    traces: list[dict] = [
        {"type": "scatter", "y": list(curve), "name": re.split("[ -]", name)[0], "marker": style(i)}
        for i, (name, curve) in enumerate(curves.items())
    ]
    rule, number = now
    ring = {"symbol": "circle-open", "size": 18, "line": {"width": 2}}
    ring["color"] = COLOURS[list(curves).index(rule)]
    at = {"x": [number], "y": [curves[rule][number]], "hoverinfo": "skip"}
    traces.append({"type": "scatter", "marker": ring, "showlegend": False, **at})
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
    across["line"] = {"color": GREY, "width": 1, "dash": "dash"}
    shapes = [
        across
        | {"y0": y, "y1": y, "label": {"text": name, "textposition": "end", "yanchor": "top"}}
        for name, y in levels.items()
    ]
    heights = [*levels.values(), *(y for curve in curves.values() for y in curve)]
    rounds = {"dtick": 1, "range": [-0.3, max(map(len, curves.values())) - 0.7]}
    scale = {"tickformat": ".0%", "range": [min(heights) - 0.05, max(heights) + 0.025]}
    return figure(traces, "round", "accuracy", shapes=shapes, xaxis=rounds, yaxis=scale)
