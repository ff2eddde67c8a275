"""A digest of an object, of the data that it holds and of the code that it can reach.

The code is read as it is loaded, not from its files: the digest describes what will really run,
classes written in a notebook count too, and comments, docstrings and unused functions do not.
Installed libraries stand for themselves by name and version.
"""

import copyreg
import dis
import hashlib
import importlib
import importlib.util
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
import scipy
import sklearn

FOUNDATIONS = (sys.version, np.__version__, scipy.__version__, sklearn.__version__)


def fingerprint(thing: Any) -> str:
    """A name that changes whenever ``thing`` could behave differently.

    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
    False
    """
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, Any]] = {}
    pending = [FOUNDATIONS, thing]
    while pending:
        part = pending.pop()
        if isinstance(part, str | bytes | int | float | None):
            digest.update(f"{part!r};".encode())
        elif isinstance(part, np.ndarray) and not part.dtype.hasobject:
            digest.update(f"{part.dtype}{part.shape};".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif isinstance(part, tuple):
            pending += [*part, len(part), "tuple" if type(part) is tuple else type(part)]
        elif id(part) in seen:
            pending.append(f"again {seen[id(part)][0]}")
        else:
            seen[id(part)] = len(seen), part  # holding it keeps its id from being reused
            pending.append(tuple(_parts(part)))
    return digest.hexdigest()


def _library(module_name: str) -> str | None:
    """The name and version of an installed library; None for this package and the user's code."""
    top = module_name.partition(".")[0]
    if top in ("mossae_lab", "__main__"):
        return None
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    if top in sys.stdlib_module_names or "site-packages" in file or "dist-packages" in file:
        return f"{top} {getattr(sys.modules.get(top), '__version__', '')}"
    return None


def _parts(thing: Any) -> Iterator[Any]:
    """What ``thing`` is made of, one level down."""
    if isinstance(thing, FunctionType):
        yield thing.__qualname__
        yield _library(thing.__globals__.get("__name__", "")) or tuple(_function_parts(thing))
        # A library's decorator holds the function that it wraps in a cell.
        for cell in thing.__closure__ or ():
            with suppress(ValueError):
                yield cell.cell_contents
    elif isinstance(thing, type):
        yield thing.__qualname__
        yield _library(thing.__module__) or (thing.__bases__, _members(thing))
    elif isinstance(thing, ModuleType):
        # The members of a package depend on what has been imported: `_reached` follows those.
        is_package = hasattr(thing, "__path__")
        yield _library(thing.__name__) or (thing.__name__ if is_package else _members(thing))
    elif isinstance(thing, property):
        yield from (thing.fget, thing.fset)
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif type(thing) in (set, frozenset):
        yield from sorted(map(fingerprint, thing))
    elif type(thing) in (list, dict, MappingProxyType):
        yield from thing if isinstance(thing, list) else thing.items()
    else:
        yield type(thing)
        reducer = copyreg.dispatch_table.get(type(thing))
        try:
            state = reducer(thing) if reducer else thing.__reduce_ex__(4)
        except (TypeError, pickle.PicklingError):  # a lock, say, whose state is not data
            state = (getattr(thing, "__dict__", None),)
        if isinstance(state, str):
            yield state, getattr(thing, "__module__", None), getattr(thing, "__wrapped__", None)
        else:
            yield from (tuple(part) if isinstance(part, Iterator) else part for part in state)


def _members(owner: type | ModuleType) -> tuple:
    """What a class or a module defines, without Python's own bookkeeping."""
    return tuple(
        (name, value)
        for name, value in sorted(vars(owner).items())
        if callable(value) or not name.startswith(("__", "_abc_"))
    )


def _function_parts(function: FunctionType) -> Iterator[Any]:
    """A function's instructions, its defaults, and the globals and imports that it names."""
    yield from (function.__defaults__, function.__kwdefaults__)
    digest, uses = _read(function.__code__)
    yield digest
    for name, is_import, names in uses:
        if not is_import:
            yield from _reached(function.__globals__.get(name), names)
            continue
        with suppress(ImportError):
            module = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
            yield from _reached(importlib.import_module(module), names)


@lru_cache(4096)
def _read(outer: CodeType) -> tuple[str, list[tuple[str, bool, tuple[str, ...]]]]:
    """A digest of the instructions; and each global or import, with the names used beside it."""
    codes, uses = [outer], {}
    parts: list[Any] = []
    for code in codes:
        codes += [value for value in code.co_consts if isinstance(value, CodeType)]
        parts += code.co_varnames, code.co_argcount, code.co_exceptiontable
        recent: list[Any] = []
        for step in dis.get_instructions(code):
            parts += step.opname, None if isinstance(step.argval, CodeType) else step.argval
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                uses[step.argval, False, code.co_names] = True
            elif step.opname == "IMPORT_NAME":  # recent[-2] is the level of a relative import
                uses["." * recent[-2] + step.argval, True, code.co_names] = True
            if step.opname != "EXTENDED_ARG":
                recent = [*recent[-1:], step.argval]
    return fingerprint(tuple(parts)), list(uses)


def _reached(value: Any, names: tuple[str, ...]) -> Iterator[Any]:
    """``value`` and, if it is a package of ours, whichever of ``names`` it offers."""
    yield value
    if isinstance(value, ModuleType) and hasattr(value, "__path__"):
        for name in () if _library(value.__name__) else names:
            with suppress(ImportError):  # it may be a module that nobody has loaded yet
                if not hasattr(value, name):
                    importlib.import_module(f"{value.__name__}.{name}")
            others = tuple(other for other in names if other != name)
            yield from _reached(getattr(value, name, None), others)
