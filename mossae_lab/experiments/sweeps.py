"""One estimator with every setting of a grid, over data sets and seeds."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from mossae_lab.experiments.comparison import COLUMNS, compare
from mossae_lab.experiments.fingerprint import fingerprint
from mossae_lab.experiments.method import Settings, as_method, shown


def sweep(
    estimator: Any,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    datasets: Any,
    seeds: int | Iterable[int] = (0, 1, 2),
    *,
    images: bool = False,
    unlabelled: Literal["features", "classifier"] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Fit and score a classifier with every setting of a grid, on every data set with every seed.

    Parameters
    ----------
    estimator : classifier, or a pipeline that ends in one
        A pipeline's earlier steps count as its features.
    grid : dict of lists, or a list of those
        As for ``GridSearchCV``. A value may be a function of your own.
    datasets, seeds, **options : as for ``compare``
    images, unlabelled : as for ``Method``

    Returns
    -------
    DataFrame
        ``compare``'s rows, in which ``method`` names the setting, and a column for each parameter.
        There, anything but a number, a text, a tuple or None is given by its name.
        A parameter with the name of another column, such as ``method``, gets ``param_`` before it.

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
    cells = _told_apart(settings)
    names = _names(cells)
    methods = {
        name: as_method(variant, images=images, unlabelled=unlabelled)
        for name, variant in zip(names, variants, strict=True)
    }
    table = compare(methods, datasets, seeds, **options)
    for place, (parameter, values) in enumerate(pd.DataFrame(cells, names, dtype=object).items()):
        column = values.loc[table.method].set_axis(table.index)
        has_none = any(value is None for value in values)  # which pandas would turn into NaN
        heading = f"param_{parameter}" if parameter in COLUMNS else parameter
        table.insert(2 + place, heading, column if has_none else column.infer_objects())
    return table


def _told_apart(settings: list[Settings]) -> list[Settings]:
    """The settings as shown, with a number for each further value of a parameter under one name."""
    numbers: dict[tuple[str, str], dict[str | int, int]] = defaultdict(dict)

    def cell(parameter: str, value: Any) -> Any:
        name = shown(value)
        namesakes = numbers[parameter, repr(name)]
        number = namesakes.setdefault(_identity(value), len(namesakes) + 1)
        return name if number == 1 or isinstance(name, int | float) else f"{name} ({number})"

    return [{name: cell(name, value) for name, value in each.items()} for each in settings]


def _identity(value: Any) -> str | int:
    try:
        return fingerprint(value)
    except (TypeError, pickle.PicklingError):
        return id(value)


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
