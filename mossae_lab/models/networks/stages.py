"""A stage of training and its settings. Each network lists its own in ``stages``."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mossae_lab.maths.activations import FUNCTIONS, Activation, function_of, is_bounded
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.networks.user_functions import Penalty, check_activation, check_penalty
from mossae_lab.parameters import require, require_count, require_flag

T = TypeVar("T")
PerLayer: TypeAlias = T | Sequence[T]
SOLVERS = ("adam", "sgd", "lbfgs")
PER_LAYER = ("activation", "penalty", "sparsity_target", "sparsity_weight", "weight_decay", "noise")
L1_SHARE = 0.03  # L1's default β, as a share of the KL penalty's


class Stage(NamedTuple):
    """The settings of one run of ``descend``. Most are the estimators' parameters of that name."""

    name: str = "Training"
    solver: str = "adam"
    epochs: int | None = None
    default_epochs: int = 20  # where ``epochs`` is None, unless the set is small
    batch_size: int = 256
    learning_rate: float | None = None
    rate_scale: float = 1.0  # multiplies the default, where ``learning_rate`` is None
    anneal: bool = True
    tol: float = 1e-7
    # These describe the first hidden layer, and the input that it reads.
    n_hidden: int = 1
    activation: str | Activation = "sigmoid"
    penalty: str | Penalty | None = None
    sparsity_target: float = 0.1
    sparsity_weight: float = 0.0
    weight_decay: float = 0.0
    noise: float | BlockNoise = 0.0


def is_per_layer(value: Any) -> bool:
    """Whether a parameter has one value for each layer, and not one for all."""
    return type(value) in (tuple, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def per_layer(name: str, value: Any, n_layers: int) -> list:
    """A parameter's value for each layer."""
    if not is_per_layer(value):
        return [value] * n_layers
    require(name, value, len(value) == n_layers, f"one value, or one for each of {n_layers} layers")
    return list(value)


def layer_stages(
    model: Any, shared: Stage, layer_sizes: Sequence[int], default_weight: float
) -> list[Stage]:
    """A stage for each layer, with that layer's value of each of the model's ``PER_LAYER``.

    ``penalty="auto"`` is settled here, and so is a ``sparsity_weight`` of None.
    """
    columns = {name: per_layer(name, getattr(model, name), len(layer_sizes)) for name in PER_LAYER}
    stages = []
    for i, size in enumerate(layer_sizes):
        own = {name: values[i] for name, values in columns.items()}
        if own["penalty"] == "auto":
            own["penalty"] = "kl" if is_bounded(own["activation"]) else "l1"
        if own["sparsity_weight"] is None:
            own["sparsity_weight"] = default_weight * (L1_SHARE if own["penalty"] == "l1" else 1)
        if i and isinstance(model.noise, BlockNoise):  # a code is not an image
            own["noise"] = model.noise.share
        stages.append(shared._replace(name=f"Layer {i + 1}", n_hidden=size, **own))
    return stages


def checked(stage: Stage) -> Stage:
    """The stage, or an error that names a setting which is out of range."""
    require("solver", stage.solver, stage.solver in SOLVERS, f"one of {SOLVERS}")
    require_count("batch_size", stage.batch_size)
    require_flag("anneal", stage.anneal)
    if stage.epochs is not None:
        require_count("epochs", stage.epochs)
    if stage.learning_rate is not None:
        require_below("learning_rate", stage.learning_rate, math.inf, or_zero=False)
    require_below("sparsity_target", stage.sparsity_target, 1, or_zero=False)
    require_below("sparsity_weight", stage.sparsity_weight, math.inf)
    require_below("weight_decay", stage.weight_decay, math.inf)
    require_below("tol", stage.tol, 1)
    if isinstance(stage.noise, BlockNoise):
        require_below("noise.share", stage.noise.share, 1)
        require_count("noise.size", stage.noise.size)
    else:
        require_below("noise", stage.noise, 1)
    _check_units(stage)
    return stage


def checked_activations(activation: Any, n_layers: int) -> list[str | Activation]:
    """Each layer's activation, or an error that says what is wrong with one."""
    activations = per_layer("activation", activation, n_layers)
    for each in activations:
        if isinstance(each, Activation):
            check_activation(each)
        else:
            wanted = f"one of {(*FUNCTIONS,)}, or ml.Activation(f, slope)"
            require("activation", each, each in (*FUNCTIONS,), wanted)
    return activations


def _check_units(stage: Stage) -> None:
    activation, penalty = stage.activation, stage.penalty
    require_count("n_hidden", stage.n_hidden)
    checked_activations([activation], 1)
    if callable(penalty):
        check_penalty(penalty, function_of(activation), stage.n_hidden)
    else:
        wanted = "'auto', 'kl', 'l1', None, or a function g(h) that returns J and ∂J/∂h"
        require("penalty", penalty, penalty in ("kl", "l1", None), wanted)
    if penalty == "kl" and not is_bounded(activation):
        raise ValueError(
            f"penalty='kl' reads a unit's mean activation as a probability, but {activation!r} "
            "goes outside 0…1. Use penalty='l1', or activation='sigmoid'."
        )


def require_below(name: str, value: Any, high: float, or_zero: bool = True) -> None:
    holds = isinstance(value, Real) and (0 < float(value) < high or (or_zero and value == 0))
    require(name, value, holds, f"a number in {'[' if or_zero else '('}0, {high})")
