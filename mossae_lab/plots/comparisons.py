"""Pictures of how well methods classify."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mossae_lab.plots.charts import backdrop, class_map
from mossae_lab.plots.theme import BLUE, ORANGE, figure, plain, style


def confusion(counts: np.ndarray, class_names: Sequence[str], **look: Any) -> go.Figure:
    """A row for each true class and a column for each answer. x and y are class numbers.

    Colour is scaled to the commonest mistake, or the diagonal would outshine them all.
    """
    right = np.eye(len(counts), dtype=bool)
    worst = max(counts[~right].max(initial=0), 1)
    trace = {
        "type": "heatmap",
        "z": np.where(right, -0.35, counts / worst),
        "text": np.where(counts > 0, counts.astype(str), ""),
        "texttemplate": "%{text}" if len(counts) <= 15 else "",
        "hovertemplate": "%{text}<extra></extra>",
        "colorscale": [[0, "#4f9fd4"], [0.5, "#f4f4f2"], [1, "#f0903b"]],
        **{"zmin": -1, "zmax": 1, "showscale": False, "xgap": 1, "ygap": 1},
    }
    ticks = {
        "tickvals": list(range(len(counts))),
        "ticktext": [plain(name[:11]) for name in class_names],
        "showgrid": False,
    }
    downwards = ticks | {"autorange": "reversed"}
    return figure([trace], "answer", "true class", xaxis=ticks, yaxis=downwards, **look)


def ranking(accuracies: dict[str, float], chosen: str = "", **look: Any) -> go.Figure:
    """A dot for each name. Dots, unlike bars, need no axis from zero, so small gaps show."""
    values = list(accuracies.values())
    margin = max(np.ptp(values), 0.02)
    trace = {
        "type": "scatter",
        "x": values,
        "y": [plain(name) for name in accuracies],
        "mode": "markers+text",
        "texttemplate": " %{x:.1%}",
        "textposition": "middle right",
        "hoverinfo": "skip",
        "marker": {"size": 12, "color": [ORANGE if n == chosen else BLUE for n in accuracies]},
    }
    across = {"tickformat": ".0%", "range": [min(values) - margin / 8, max(values) + margin / 2]}
    down = {"type": "category", "range": [len(values) - 0.5, -0.5]}
    return figure([trace], "accuracy on unseen images", "", xaxis=across, yaxis=down, **look)


def accuracy_against(table: pd.DataFrame, column: str, x: str, **look: Any) -> go.Figure:
    """The rows of a comparison, a line a method, against ``column`` on a logarithmic axis."""
    traces = [
        {
            "type": "scatter",
            "x": rows[column].clip(lower=1e-3).to_numpy(),
            "y": rows.accuracy.to_numpy(),
            "name": plain(name),
            "mode": "lines+markers",
            "marker": style(i) | {"size": 9 if len(rows) > 1 else 14},
            "line": {"width": 1.5},
        }
        for i, (name, rows) in enumerate(table.groupby("method", observed=False))
    ]
    across = {"type": "log", "dtick": "D2", "tickformat": "~g"}
    return figure(traces, x, "accuracy", xaxis=across, yaxis_tickformat=".0%", **look)


def decision_map(
    points: np.ndarray,
    labels: np.ndarray,
    class_names: Sequence[str],
    predict: Callable[[np.ndarray], np.ndarray],
    **look: Any,
) -> go.Figure:
    """Two principal components by class, over the colour of what ``predict`` answers there."""
    margin = np.ptp(points, axis=0) / 20
    x, y = np.transpose([points.min(axis=0) - margin, points.max(axis=0) + margin]).tolist()
    places = np.meshgrid(np.linspace(x[0], x[1], 200), np.linspace(y[1], y[0], 200))
    image = backdrop(predict(np.stack(places, axis=-1).reshape(-1, 2)), 64, x, y)
    look = {"xaxis_range": x, "yaxis_range": y, "images": [image]} | look
    return class_map(points, labels, class_names, "first component", "second component", **look)
