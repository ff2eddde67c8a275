"""The everyday charts. Names of series are escaped; ``**look`` goes on to ``theme.figure``."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from PIL import ImageColor

from mossae_lab.plots.images import data_uri
from mossae_lab.plots.theme import BLUE, COLOURS, GREY, ORANGE, figure, plain, style

_RGB = np.array([ImageColor.getrgb(colour) for colour in COLOURS], np.uint8)
DASHES = ("solid", "dash", "dot", "dashdot")


def lines(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x: str,
    y: str,
    markers: bool = False,
    **look: Any,
) -> go.Figure:
    """One line for each name, through its (xs, ys)."""
    traces = [
        {
            "type": "scatter",
            "x": np.asarray(xs),
            "y": np.asarray(ys),
            "name": plain(name),
            "mode": "lines+markers" if markers else "lines",
            "marker": style(i),
            "line": {"dash": DASHES[i % len(DASHES)]},
        }
        for i, (name, (xs, ys)) in enumerate(series.items())
    ]
    return figure(traces, x, y, **look)


def bars(
    names: Sequence[object],
    values: ArrayLike,
    x: str,
    y: str,
    text: str = ".3g",
    pick: Callable[[np.ndarray], float] = np.max,
    **look: Any,
) -> go.Figure:
    """One bar for each name, with its value written on it. ``pick``'s value is in orange."""
    values = np.asarray(values)
    trace = {
        "type": "bar",
        "x": [plain(name) for name in names],
        "y": values,
        "texttemplate": f"%{{y:{text}}}" if text else "",
        "textposition": np.where(abs(values) > abs(values).max() / 8, "auto", "outside").tolist(),
        "marker": {"color": [ORANGE if value == pick(values) else BLUE for value in values]},
    }
    return figure([trace], x, y, xaxis_type="category", **look)


def histogram(
    values: ArrayLike,
    edges: np.ndarray,
    x: str,
    y: str,
    mark: tuple[str, float] | None = None,
    **look: Any,
) -> go.Figure:
    """The share of ``values`` between each two ``edges``, with a named upright line at ``mark``."""
    counts = np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0]
    trace = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts / counts.sum()}
    if mark:
        name, at = mark
        line = {"color": ORANGE, "width": 2, "dash": "dash"}
        label = {"text": name, "font": {"color": ORANGE}, "xanchor": "left", "yanchor": "top"}
        look["shapes"] = [
            {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}
        ]
        look["annotations"] = [{"x": at, "y": 1, "yref": "paper", "showarrow": False, **label}]
    return figure([trace], x, y, bargap=0.1, yaxis_tickformat=".0%", **look)


def class_map(
    points: np.ndarray, labels: np.ndarray, class_names: Sequence[str], x: str, y: str, **look: Any
) -> go.Figure:
    """Points in two dimensions, marked by class. A pointer's ``index`` is the point's row."""
    traces = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        marker = style(label) if label >= 0 else {"color": GREY}
        traces.append(
            {
                "type": "scatter",
                "x": points[rows, 0],
                "y": points[rows, 1],
                "customdata": rows,
                "name": plain(class_names[label]) if label >= 0 else "unlabelled",
                "mode": "markers",
                "marker": {**marker, "size": 6, "opacity": 0.8},
                "hoverinfo": "name",
            }
        )
    legend = {"orientation": "v", "x": 1, "yanchor": "top", "itemsizing": "constant"}
    return figure(traces, x, y, **{"legend": legend, **look})


def backdrop(classes: np.ndarray, opacity: ArrayLike, x: Sequence, y: Sequence) -> dict[str, Any]:
    """A square of pixels in their classes' colours, from the top left, that fills two ranges.

    It is one of a layout's ``images``, which the browser paints far sooner than a heatmap.
    """
    side = round(len(classes) ** 0.5)
    pixels = np.empty((len(classes), 4), np.uint8)
    pixels[:, :3], pixels[:, 3] = _RGB[classes % len(_RGB)], opacity
    place = {"x": x[0], "y": y[1], "sizex": x[1] - x[0], "sizey": y[1] - y[0]}
    look = {"xref": "x", "yref": "y", "sizing": "stretch", "layer": "below"}
    return {"source": data_uri(pixels.reshape(side, side, 4)), **place, **look}
