"""A digest of an object and of the code that it would run, to name a cached result.

The user's own classes and functions are pickled with their code, as it is loaded. This package
counts by its source files, and an installed library by its version.
"""

import functools
import hashlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import scipy
import sklearn

PACKAGE = Path(__file__).parent.parent
VERSIONS = (sys.version, np.__version__, scipy.__version__, sklearn.__version__)
# Read on import, so that it describes the code that is loaded even if the files change later.
SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(PACKAGE.rglob("*.py"))))).hexdigest()


def fingerprint(thing: Any) -> str:
    """A name that changes whenever ``thing`` could behave differently.

    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
    False
    """
    digest = hashlib.sha256(repr((VERSIONS, SOURCE)).encode())
    pickler = _StablePickler(SimpleNamespace(write=digest.update), protocol=5)
    with _own_modules_by_value():
        pickler.dump(thing)
    digest.update(repr(sorted(pickler.versions.items())).encode())
    return digest.hexdigest()


def pickled_with_code(thing: Any) -> bytes:
    """A pickle for a worker, which then runs the code that ``fingerprint`` saw, and no other."""
    file = io.BytesIO()
    with _own_modules_by_value():
        _CodePickler(file).dump(thing)
    return file.getvalue()


class _CodePickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        is_cached = isinstance(thing, functools._lru_cache_wrapper)  # these pickle by name alone
        by_value = cloudpickle.list_registry_pickle_by_value
        if is_cached and thing.__module__ in {"__main__", *by_value()}:
            return functools.cache, (thing.__wrapped__,)
        return super().reducer_override(thing)


class _StablePickler(_CodePickler):
    """Leaves out what differs between two runs of one notebook, and notes libraries' versions."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.versions: dict[str, str] = {}

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):  # without its file's name and its line numbers
            return tuple, ((thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames),)
        if isinstance(thing, type | FunctionType):
            library = sys.modules.get(str(thing.__module__).partition(".")[0])
            if version := getattr(library, "__version__", None):
                self.versions[str(library)] = str(version)
        parts = super().reducer_override(thing)
        if isinstance(thing, type) and parts is not NotImplemented and len(parts) > 2:
            members = {m.name: m.value for m in thing} if issubclass(thing, Enum) else {}
            # Without its random id.
            return tuple, ((thing.__name__, thing.__bases__, members),), *parts[2:]
        return parts


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    own = [m for name, m in list(sys.modules.items()) if name not in already and _is_own(name, m)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_own(name: str, module: Any) -> bool:
    """Whether the user wrote this module: it is not Python's, an installed library's or ours."""
    top = name.partition(".")[0]
    if type(module) is not ModuleType or top == "mossae_lab" or top in sys.stdlib_module_names:
        return False
    file = vars(module).get("__file__") or ""
    is_installed = "site-packages" in file or "dist-packages" in file
    return module.__name__ == name and file.endswith(".py") and not is_installed
