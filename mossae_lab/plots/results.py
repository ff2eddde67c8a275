"""Figures for a paper: how accuracy follows a setting, and where a model puts the images."""

import os
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.pipeline import Pipeline

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import load_dataset
from mossae_lab.experiments.comparison import COLUMNS
from mossae_lab.plots.charts import DASHES, class_map
from mossae_lab.plots.theme import figure, plain, style


def sensitivity_curves(
    results: pd.DataFrame, parameter: str, x: str = "", **look: Any
) -> go.Figure:
    """Mean accuracy against one parameter of a sweep, with bars of one deviation over seeds.

    There is a line for each data set and each setting of the other parameters. The values stand at
    equal steps, numbers in rising order, so that 0, 0.01 and 1 can share an axis. ``x`` names it.
    """
    swept = [column for column in results if column not in COLUMNS]
    if f"param_{parameter}" in swept:  # it has the name of another column
        parameter, x = f"param_{parameter}", x or parameter
    if parameter not in swept:
        raise ValueError(f"{parameter!r} was not swept. The table's parameters are {swept}.")
    values = list(dict.fromkeys(results[parameter].map(_as_key)))
    if all(isinstance(value, Real) for value in values):
        values.sort()
    others = [c for c in ("dataset", *swept) if c != parameter and _varies(results[c])]
    names = [
        ", ".join(_text(v) if c == "dataset" else f"{_short(c)}={_text(v)}" for c, v in row.items())
        for _, row in results[others].iterrows()
    ]
    rows = results.assign(line=names, place=results[parameter].map(_as_key).map(values.index))
    traces = []
    for i, (name, line) in enumerate(rows.groupby("line", sort=False)):
        accuracy = line.groupby("place").accuracy
        mean = accuracy.mean().where(accuracy.count() == accuracy.size())  # a failure leaves a gap
        trace: dict[str, Any] = {"type": "scatter", "mode": "lines+markers", "name": plain(name)}
        trace |= {"x": mean.index.to_numpy(), "y": 100 * mean.to_numpy(), "marker": style(i)}
        bars = {"array": 100 * accuracy.std().fillna(0).to_numpy(), "thickness": 1}
        traces.append(trace | {"error_y": bars, "line": {"dash": DASHES[i % len(DASHES)]}})
    ticks = {"tickvals": list(range(len(values))), "ticktext": [plain(_text(v)) for v in values]}
    x = plain(x or _short(parameter))
    return figure(traces, x, "accuracy, %", **{"xaxis": ticks, **look})


def code_map(
    model: Any, data: Dataset | str | os.PathLike, method: str = "tsne", **look: Any
) -> go.Figure:
    """A point for each image, marked by class and placed by its code.

    ``model`` is anything fitted that has ``transform``, a pipeline that ends in a classifier, or
    the codes themselves. ``method`` is "tsne", which keeps neighbours together, or "pca", which is
    quick and keeps large distances. Codes of two numbers are drawn as they are.
    """
    if method not in ("tsne", "pca"):
        raise ValueError(f"method is {method!r}. Choose 'tsne' or 'pca'.")
    if isinstance(data, str | os.PathLike):
        data = load_dataset(data)
    if not isinstance(data, Dataset):
        raise TypeError(
            f"data is of type {type(data).__name__}, but the map needs images and their classes. "
            "Give a set's name or path, or ml.Dataset(images, y)."
        )
    codes = np.asarray(_codes(model, data))
    if len(codes) != len(data):
        raise ValueError(f"Found {len(codes)} codes for {len(data)} images. Give one for each.")
    codes = codes.reshape(len(data), -1)
    if codes.shape[1] <= 2 or len(codes) < 3 or not np.ptp(codes, axis=0).any():
        name, points = "code", np.pad(codes, [(0, 0), (0, 1)])[:, :2]
    elif method == "pca":
        name, points = "component", PCA(2, random_state=0).fit_transform(codes)
    else:
        perplexity = min(30, (len(codes) - 1) / 3)
        name, points = "t-SNE", TSNE(perplexity=perplexity, random_state=0).fit_transform(codes)
    return class_map(points, data.y, data.class_names, f"{name} 1", f"{name} 2", **look)


def _codes(model: Any, data: Dataset) -> Any:
    if not hasattr(model, "fit"):
        return model
    if isinstance(model, Pipeline) and not hasattr(model, "transform"):
        model = model[:-1]
    takes_rows = hasattr(model, "n_features_in_")
    return model.transform(data.X if takes_rows else data.images)


def _as_key(value: Any) -> Any:
    """NaN, for a parameter that a setting leaves alone, is not equal to itself."""
    return value if isinstance(value, Real) and value == value else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "as given" if np.isnan(value) else f"{value:g}"
    return str(value)


def _short(parameter: str) -> str:
    return parameter.rpartition("__")[2]


def _varies(column: pd.Series) -> bool:
    return column.map(_text).nunique() > 1
