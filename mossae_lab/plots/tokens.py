"""Pictures of a transformer's patch tokens, and of the features that are found in them."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.ndimage import binary_erosion

from mossae_lab.plots.images import lit, painted_over, to_rgb
from mossae_lab.plots.theme import BLUE, GREY, ORANGE, figure


def best_examples(images: np.ndarray, maps: np.ndarray, count: int) -> np.ndarray:
    """The images on which one feature peaks highest, lit by its ``maps``, (n, rows, columns)."""
    peaks = maps.max(axis=(1, 2))
    best = np.argsort(-peaks, kind="stable")[:count]
    return lit(images[best], maps[best] / (peaks.max() or 1))


def directions(points: np.ndarray, true: np.ndarray, learned: np.ndarray, **look: Any) -> go.Figure:
    """Points in the plane, with a ring for each true direction and a ray for each learned one."""
    rays = np.stack([0 * learned, 1.15 * learned, np.nan * learned], axis=1).reshape(-1, 2)
    ring = {"symbol": "circle-open", "size": 18, "color": BLUE, "line": {"width": 3}}
    parts: list[tuple[str, np.ndarray, dict[str, Any]]] = [
        ("points", points, {"mode": "markers", "marker": {"size": 4, "color": GREY}}),
        ("planted", 1.15 * true, {"mode": "markers", "marker": ring}),
        ("learned", rays, {"mode": "lines", "line": {"color": ORANGE, "width": 2.5}}),
    ]
    traces = [
        {"type": "scatter", "name": name, "x": xy[:, 0], "y": xy[:, 1], "hoverinfo": "skip", **how}
        for name, xy, how in parts
    ]
    square = {"range": [-1.4, 1.4], "scaleanchor": "x"}
    return figure(traces, "neuron 1", "neuron 2", yaxis=square, **look)


def outlined(image: np.ndarray, spot: tuple[int, int], grid: tuple[int, ...]) -> np.ndarray:
    """The image, enlarged, with an orange frame round the patch at ``spot`` of the ``grid``."""
    pixels = to_rgb(image[None])[0].repeat(3, axis=0).repeat(3, axis=1)
    down, across = (
        np.arange(side) * n // side for side, n in zip(pixels.shape, grid, strict=False)
    )
    patch = (down[:, None] == spot[0]) & (across == spot[1])
    frame = patch & ~binary_erosion(patch, iterations=3)
    return painted_over(pixels[None], frame.repeat(3))[0]
