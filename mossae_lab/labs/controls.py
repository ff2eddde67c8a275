"""The controls that a lab declares. Any other widget with a ``value`` serves as well."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as w

from mossae_lab.labs.parts.checks import check_option

Options = Iterable[Any] | Mapping[str, Any]


def _named(options: Options) -> list[tuple[str, Any]]:
    if isinstance(options, Mapping):
        return list(options.items())
    return [(f"{o:g}" if isinstance(o, float) else str(o), o) for o in options]


def _settings(label: str, options: Options, value: Any) -> dict[str, Any]:
    named = _named(options)
    check_option(label, value, [option for _, option in named])
    return {"description": label, "options": named, "value": value}


def slider(label: str, options: Options, value: Any) -> w.SelectionSlider:
    """A slider over round values, which read well beside it and in generated code."""
    return w.SelectionSlider(**_settings(label, options, value))


def choice(label: str, options: Options, value: Any) -> w.Dropdown:
    """A list to choose from. A mapping gives each value a name to show."""
    return w.Dropdown(**_settings(label, options, value))


def tick(label: str, value: bool) -> w.Checkbox:
    """A box to tick."""
    return w.Checkbox(description=label, value=value, indent=False)
