"""One estimator with every setting of a grid, over data sets and seeds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method, Settings


def sweep(
    estimator: Any,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    datasets: Any,
    seeds: Iterable[int] = (0, 1, 2),
    *,
    images: bool = False,
    unlabelled: Literal["classifier"] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Fit and score a classifier with every setting of a grid, on every data set with every seed.

    Parameters
    ----------
    estimator : classifier, or a pipeline that ends in one
    grid : dict of lists, or a list of those
        As for ``GridSearchCV``. A value may be a function of your own.
    datasets, seeds, **options : as for ``compare``
    images, unlabelled : as for ``Method``

    Returns
    -------
    DataFrame
        ``compare``'s rows, in which ``method`` names the setting, and a column for each parameter.
        There, anything but a number, a text, a tuple or None is given by its name.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> sweep(SVC(), {"C": [0.1, 10]}, "digits", seeds=[0])[["method", "C"]].values.tolist()
    [['C=0.1', 0.1], ['C=10', 10.0]]
    """
    settings = list(ParameterGrid(grid))
    variants = [clone(estimator).set_params(**clone(each, safe=False)) for each in settings]
    if not all(hasattr(variant, "predict") for variant in variants):
        raise TypeError(
            f"{type(estimator).__name__} does not classify, so it has no accuracy. Give a pipeline "
            "that ends in a classifier, such as make_pipeline(ml.MOSSAE(), SVC())."
        )
    shown = [{name: _shown(value) for name, value in each.items()} for each in settings]
    names = _names(shown)
    methods = {
        name: Method(variant, images=images, unlabelled=unlabelled)
        for name, variant in zip(names, variants, strict=True)
    }
    table = compare(methods, datasets, seeds, **options)
    for place, (parameter, values) in enumerate(pd.DataFrame(shown, names, dtype=object).items()):
        column = values.loc[table.method].set_axis(table.index)
        has_none = any(value is None for value in values)  # which pandas would turn into NaN
        table.insert(2 + place, parameter, column if has_none else column.infer_objects())
    return table


def _shown(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int | float | str | tuple | None):
        return value
    return getattr(value, "__name__", None) or " ".join(repr(value).split())


def _names(settings: list[Settings]) -> list[str]:
    """A different name for each, with no step's prefix where the rest tells parameters apart."""
    short = {name: name.rpartition("__")[2] for each in settings for name in each}
    if len(set(short.values())) < len(short):
        short = {name: name for name in short}
    names, seen = [], Counter[str]()
    for each in settings:
        values = {short[k]: f"{v:g}" if isinstance(v, float) else v for k, v in each.items()}
        name = ", ".join(f"{k}={v}" for k, v in values.items()) or "as given"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
