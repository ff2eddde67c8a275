"""The classes and functions that a saved file may name. Nothing else is ever imported for one."""

import pkgutil
import re
from contextlib import suppress
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import mossae_lab.models

NUMBER_TYPES = {"numpy.float32": np.float32, "numpy.float64": np.float64}
KERNELS = ("wavelet_kernel", "multiscale_wavelet_kernel")
PUBLIC_NAME = re.compile(r"sklearn\.(?!conftest|externals|tests)[a-z][a-z_]+\.\w+")
# Parts of scikit-learn's estimators that are not estimators themselves.
COMPILED = {
    "sklearn.tree._tree.Tree",
    "sklearn.neighbors.KDTree",
    "sklearn.neighbors.BallTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
}
PLAIN = {
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.model_selection.KFold",
    "sklearn.model_selection.StratifiedKFold",
}


def name_of(thing: Any) -> str | None:
    """The stored name of a class or function, if it may be stored.

    Ours go by their bare names and scikit-learn's by their public ones, so that moving one to
    another module breaks no file.
    """
    if isinstance(thing, type | FunctionType):
        module, name = thing.__module__, thing.__name__
        public = ".".join(module.split(".")[:2])
        ours = module.startswith("mossae_lab.")
        for candidate in [name] if ours else [f"{public}.{name}", f"{module}.{name}"]:
            with suppress(NotImplementedError):
                if find(candidate) is thing:
                    return candidate
    return None


def find(name: str) -> Any:
    """The class or function with this stored name."""
    if name in NUMBER_TYPES:
        return NUMBER_TYPES[name]
    if name in KERNELS:
        return getattr(mossae_lab.kernels, name)
    if name in dir(mossae_lab) and isinstance(cls := getattr(mossae_lab, name), type):
        return cls
    if name.isidentifier():
        for entry in pkgutil.iter_modules(mossae_lab.models.__path__, "mossae_lab.models."):
            cls = getattr(import_module(entry.name), name, None)
            if isinstance(cls, type) and cls.__module__ == entry.name:
                return cls
    elif name in COMPILED | PLAIN or PUBLIC_NAME.fullmatch(name):
        with suppress(ImportError, AttributeError, ValueError):
            module, _, attribute = name.rpartition(".")
            cls = getattr(import_module(module), attribute)
            if name in COMPILED | PLAIN or (
                isinstance(cls, type) and issubclass(cls, BaseEstimator)
            ):
                return cls
    raise NotImplementedError(
        f"it names {name!r}, which is no model that this release knows. If a newer release wrote "
        "the file, upgrade mossae-lab."
    )
