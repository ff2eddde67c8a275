"""A map of a set of images, on which those with similar features lie together."""

import numpy as np
import plotly.graph_objects as go
from sklearn.manifold import TSNE

from mossae_lab.data.labels import number_classes
from mossae_lab.models.images.neighbours import main_directions, standardised
from mossae_lab.plots.charts import class_map
from mossae_lab.plots.theme import plain

MAPPED, LEAST_MAPPED, MOST_NAMED = 400, 5, 15


def map_points(features: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A random sample of the rows, and their places by t-SNE."""
    rows = np.random.default_rng(seed).permutation(len(features))[:MAPPED]
    X = main_directions(standardised(features[rows]), 32)
    if len(rows) < LEAST_MAPPED or not X.any():
        return rows, np.c_[np.arange(len(rows)), np.zeros(len(rows))]
    tsne = TSNE(perplexity=min(20, len(rows) / 3), max_iter=350, angle=0.8, random_state=seed)
    return rows, tsne.fit_transform(X)


def folder_map(points: np.ndarray, labels: np.ndarray) -> go.Figure:
    """Points marked by their label or ``None``. A class's name stands where it is densest."""
    y, names = number_classes(labels)
    notes = []
    for number in np.argsort(-np.bincount(y[y >= 0]))[:MOST_NAMED]:
        own = points[y == number]
        centre = own[np.median(np.linalg.norm(own - own[:, None], axis=2), axis=1).argmin()]
        ink = {"font": {"size": 10, "color": "#222"}, "bgcolor": "rgba(255,255,255,0.75)"}
        place = {"x": centre[0], "y": centre[1], "showarrow": False, "borderpad": 0}
        notes.append({"text": plain(names[number][:14]), **place, **ink})
    look = {"xaxis_visible": False, "yaxis_visible": False, "showlegend": False}
    margin = {"l": 2, "r": 2, "t": 2, "b": 2}
    return class_map(points, y, names, "", "", annotations=notes, margin=margin, **look)
