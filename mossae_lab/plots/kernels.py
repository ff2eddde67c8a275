"""Pictures of kernels and of the boundaries that they draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mossae_lab.plots.charts import backdrop
from mossae_lab.plots.theme import RED, SEQUENTIAL, figure, style


def plane(reach: float, side: int) -> np.ndarray:
    """The centres of side × side pixels that cover −reach…reach, from the top left."""
    steps = reach * ((np.arange(side) + 0.5) * 2 / side - 1)
    return np.column_stack([np.tile(steps, side), np.repeat(-steps, side)])


def regions(
    scores: np.ndarray, reach: float, X: np.ndarray, y: np.ndarray, fade: bool = True, **look: Any
) -> go.Figure:
    """Points over the winning class of each pixel of `plane`.

    With ``fade``, a narrow win is pale. Where every score is zero, the plane is blank.
    """
    ranked = np.sort(scores, axis=1)
    lead = (ranked[:, -1] - ranked[:, -2]).clip(0, 1) if fade else 0.6
    opacity = (30 + 110 * lead) * scores.any(axis=1)
    image = backdrop(scores.argmax(axis=1), opacity, (-reach, reach), (-reach, reach))
    dot = {
        "size": 8 if reach < 5 else 4,
        "line": {"color": "white", "width": 1 if reach < 5 else 0},
    }
    traces = [
        {"x": X[y == c, 0], "y": X[y == c, 1], "mode": "markers", "marker": style(c) | dot}
        for c in range(scores.shape[1])
    ]
    axis = {"range": [-reach, reach], "showgrid": False, "constrain": "domain"}
    axes: Any = {"xaxis": axis, "yaxis": axis | {"scaleanchor": "x"}, "images": [image]}
    return figure(traces, "x₁", "x₂", showlegend=False, hovermode=False, **axes | look)


def accuracy_grid(
    accuracy: np.ndarray,
    xs: Sequence[str],
    ys: Sequence[str],
    x: str,
    y: str,
    chosen: Sequence[int],
) -> go.Figure:
    """Percentages over two settings, with a frame around the chosen (column, row)."""
    trace = {"type": "heatmap", "z": 100 * accuracy, "colorscale": SEQUENTIAL, "showscale": False}
    trace |= {"texttemplate": "%{z:.0f}", "hoverinfo": "skip", "xgap": 1, "ygap": 1}
    trace |= {"zmin": 100 * max(accuracy.max() - 0.3, 0), "zmax": 100 * accuracy.max()}
    column, row = chosen
    frame = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    ticks = [
        {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False}
        for names in (xs, ys)
    ]
    shapes = [{"type": "rect", "line": {"color": RED, "width": 4}, **frame}]
    return figure([trace], x, y, xaxis=ticks[0], yaxis=ticks[1], shapes=shapes)
