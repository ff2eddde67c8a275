"""A model's state to JSON and back. Whatever JSON lacks becomes ``{"kind": contents}``."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Bunch

from mossae_lab.data.dataset import Dataset
from mossae_lab.models.storage.registry import COMPILED, OURS, find, name_of
from mossae_lab.models.storage.upgrades import FORMAT, upgraded


def _random_state(state: tuple[Any, ...]) -> np.random.RandomState:
    generator = np.random.RandomState()
    generator.set_state(state)
    return generator


def _objects(shape: tuple[int, ...], items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _csr_parts(matrix: Any) -> list[Any]:
    return [(matrix.data, matrix.indices, matrix.indptr), matrix.shape]


# Each kind's class, how to take a value apart, and how to put the parts together.
KINDS: dict[str, tuple[type, Callable[[Any], Any], Callable[..., Any]]] = {
    "scalar": (np.generic, lambda x: [x.dtype, x.item()], lambda dtype, x: dtype.type(x)),
    "float": (float, lambda x: [repr(x)], float),
    "tuple": (tuple, list, lambda *items: items),
    "set": (set, list, lambda *items: set(items)),
    "bunch": (Bunch, lambda x: [dict(x)], lambda x: Bunch(**x)),
    "dict": (dict, lambda x: map(list, x.items()), lambda *pairs: dict(pairs)),
    "range": (range, lambda x: [x.start, x.stop, x.step], range),
    "slice": (slice, lambda x: [x.start, x.stop, x.step], slice),
    "path": (Path, lambda x: [x.as_posix()], Path),
    "dtype": (np.dtype, lambda x: [x.str], np.dtype),
    "masked": (np.ma.MaskedArray, lambda x: [x.data, np.ma.getmaskarray(x)], np.ma.MaskedArray),
    "objects": (np.ndarray, lambda x: [x.shape, list(x.flat)], _objects),
    "csr_array": (sparse.csr_array, _csr_parts, sparse.csr_array),
    "csr_matrix": (sparse.csr_matrix, _csr_parts, sparse.csr_matrix),
    "frame": (
        pd.DataFrame,
        lambda x: [{name: x[name].to_numpy() for name in x}, x.index.to_numpy()],
        pd.DataFrame,
    ),
    "random_state": (np.random.RandomState, lambda x: [x.get_state()], _random_state),
    "partial": (
        partial,
        lambda x: [x.func, x.keywords, *x.args],
        lambda f, k, *a: partial(f, *a, **k),
    ),
}


def encode(value: Any, put: Callable[[np.ndarray], int], where: str) -> Any:
    """``put`` stores an array and gives its number. ``where`` names the value, for errors."""
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) is list:
        return [encode(item, put, where) for item in value]
    if type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
        return {"array": put(value)}
    if name := name_of(value):
        return {"named": name}
    if not isinstance(value, np.generic) and (name := name_of(type(value))):
        if isinstance(value, tuple):
            return {"new": [name, encode(list(value), put, where), None]}
        if name in COMPILED:
            make, arguments, state = value.__reduce__()
            arguments = list(arguments) if make is type(value) else None
            return {"new": [name, *encode([arguments, state], put, where)]}
        state = _public_state(value) if name in OURS else value.__getstate__() or {}
        if name.endswith("Scorer"):  # scikit-learn 1.6 keeps its routing here, which only fit uses
            state = {k: v for k, v in state.items() if k != "_metadata_request"}
        return {"object": [name, {k: encode(v, put, f"{where}.{k}") for k, v in state.items()}]}
    for kind, (cls, take_apart, _) in KINDS.items():
        if isinstance(value, cls):
            return {kind: encode(list(take_apart(value)), put, where)}
    what = f"a {type(value).__module__}.{type(value).__qualname__}"
    if callable(value):
        what += f" ({getattr(value, '__name__', value)})"
    raise TypeError(
        f"Cannot save {where}, {what}: only the models of mossae_lab and scikit-learn, arrays and "
        "plain values are stored, never code. Use pickle.dump(model, file) for this model. "
        "It stores a function or class by name, so define yours at the top level, not as a lambda, "
        "and again before loading. A pickle can run code, so load only files that you trust."
    )


def _public_state(value: Any) -> dict[str, Any]:
    """A data set's arguments; or a model's public attributes, with scikit-learn's own settings."""
    if isinstance(value, Dataset):
        return value.arguments() | {"folder": None}  # a path is private, and a file may be shared
    return {
        name: part
        for name, part in vars(value).items()
        if not name.startswith("_") or name == "_sklearn_output_config"
    }


def _restored(name: str, state: dict[str, Any], file_format: int) -> Any:
    cls = find(name)
    if any(key.startswith("__") for key in state):
        raise ValueError("an attribute's name starts with two underscores")
    if name in OURS:
        state = upgraded(cls, state, file_format)
    if cls is Dataset:
        return Dataset(**state)
    value = object.__new__(cls)
    getattr(value, "__setstate__", vars(value).update)(state)
    return value


def decode(stored: Any, get: Callable[[int], np.ndarray], file_format: int = FORMAT) -> Any:
    """The value that ``encode`` was given. ``get`` reads an array by its number."""
    if isinstance(stored, list):
        return [decode(item, get, file_format) for item in stored]
    if not isinstance(stored, dict):
        return stored
    [(kind, contents)] = stored.items()
    if kind == "array":
        return get(contents)
    if kind == "named":
        return find(contents)
    if kind == "object":
        name, attributes = contents
        state = {key: decode(part, get, file_format) for key, part in attributes.items()}
        return _restored(name, state, file_format)
    if kind == "new":
        name, arguments, state = decode(contents, get, file_format)
        if not (issubclass(cls := find(name), tuple) or name in COMPILED):
            raise ValueError(f"{name} is not stored in this way")
        value = cls.__new__(cls) if arguments is None else cls(*arguments)
        if state is not None:
            value.__setstate__(state)
        return value
    return KINDS[kind][2](*decode(contents, get, file_format))
