"""The activations and penalties that a reader has written in the notebook's cells."""

import inspect
import textwrap
from collections.abc import Mapping
from typing import Any

from mossae_lab.maths.activations import Activation


def own_functions(namespace: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """By kind and then by name: each ``Activation``, and each function of one argument, ``h``."""
    public = {name: thing for name, thing in namespace.items() if not name.startswith("_")}
    return {
        "activation": {name: f for name, f in public.items() if isinstance(f, Activation)},
        "penalty": {name: f for name, f in public.items() if _is_penalty(f, namespace)},
    }


def definition(name: str, thing: Any) -> str:
    """Code that defines ``name`` as it is now. Empty for a lambda, or if the source is unknown."""
    parts = (thing.function, thing.slope) if isinstance(thing, Activation) else (thing,)
    try:
        sources = [textwrap.dedent(inspect.getsource(part)) for part in parts]
    except (OSError, TypeError):
        return ""
    if not all(source.startswith("def ") for source in sources):
        return ""
    value = f"ml.{thing!r}" if isinstance(thing, Activation) else thing.__name__
    return "\n".join([*sources, "" if value == name else f"{name} = {value}\n"])


def _is_penalty(thing: Any, namespace: Mapping[str, Any]) -> bool:
    is_own = inspect.isfunction(thing) and thing.__globals__ is namespace
    return is_own and list(inspect.signature(thing).parameters) == ["h"]
