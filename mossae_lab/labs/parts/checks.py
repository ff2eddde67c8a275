"""Errors for the slips that a lab's author makes with names and options."""

import math
from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from typing import Any


def check_names(kind: str, names: Iterable[str], known: Collection[str], where: str) -> None:
    for name in names:
        if name not in known:
            advice = f"Use one of {list(known)}" if known else "Declare it first"
            raise ValueError(f"{where} names the {kind} {name!r}, which this lab lacks. {advice}.")


def check_option(control: str, value: Any, options: Sequence[Any]) -> None:
    if value is None or value in options:  # None selects nothing
        return
    shown = [repr(o) if isinstance(o, str) else str(o) for o in options]
    shown = shown if len(shown) <= 12 else [*shown[:6], "…", *shown[-2:]]
    advice = f"Use one of [{', '.join(shown)}], or add it to them."
    for option in options:
        if isinstance(value, Real) and isinstance(option, float) and math.isclose(option, value):
            advice = f"The nearest is {option}, so round them, as in np.round(options, 6)."
    raise ValueError(f"{value!r} is not among the options of the control {control!r}. {advice}")
