"""From an object's attributes as an older format stored them to today's."""

from collections.abc import Callable
from inspect import signature
from typing import Any

State = dict[str, Any]


def from_format_1(cls: type, state: State) -> State:
    """Format 1 stored private attributes, and lacked what models have learned to keep since."""
    name = cls.__name__
    if name == "Dataset":
        state["images"] = state.pop("_pixels")
    state.pop("_n_features_out", None)
    if name == "StackedAutoencoderClassifier" and "coefs_" in state:
        state["activations_"] = ["sigmoid"] * (len(state["coefs_"]) - 1) + ["linear"]
    if name == "KernelELM" and state.get("solver_") == "primal":
        state["X_fit_"] = state["X_fit_"][:0]  # it held an identity matrix
    if name in ("ImageClassifier", "ImageIndex", "CNNClassifier") and _is_fitted(state):
        state["pixel_range_"] = None
        if name == "ImageClassifier":
            state["view_sizes_"] = [None] * len(state["views_"].transformers)
        else:
            state["read_size_"] = None
        if name == "ImageIndex":
            state |= {"taught_": [], "files_": [""] * len(state["keys_"])}
    # A parameter that came later defaults to what the model did before it.
    defaults = {
        parameter.name: parameter.default
        for parameter in signature(cls).parameters.values()
        if parameter.default is not parameter.empty
    }
    return defaults | state


UPGRADES: dict[int, Callable[[type, State], State]] = {1: from_format_1}  # each to the next format
FORMAT = max(UPGRADES) + 1


def upgraded(cls: type, state: State, file_format: int) -> State:
    """The attributes in the current format."""
    for older in range(file_format, FORMAT):
        state = UPGRADES[older](cls, state)
    return state


def _is_fitted(state: State) -> bool:
    return any(name.endswith("_") for name in state)
