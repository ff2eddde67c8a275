"""A stage of training and its settings. Each network lists its own in ``stages``."""

import math
from numbers import Real
from typing import Any, NamedTuple

from mossae_lab.parameters import require, require_count, require_flag

SOLVERS = ("adam", "sgd", "lbfgs")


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
    weight_decay: float = 0.0
    sparsity_target: float = 0.1
    sparsity_weight: float = 0.0
    noise: float = 0.0
    tol: float = 1e-7

    @property
    def penalties(self) -> tuple[float, float, float]:
        """ρ, β and λ as Python floats, which never promote float32 arrays."""
        return float(self.sparsity_target), float(self.sparsity_weight), float(self.weight_decay)


def checked(stage: Stage) -> Stage:
    """The stage, or an error that names a setting which is out of range."""
    require("solver", stage.solver, stage.solver in SOLVERS, f"one of {SOLVERS}")
    require_count("batch_size", stage.batch_size)
    require_flag("anneal", stage.anneal)
    if stage.epochs is not None:
        require_count("epochs", stage.epochs)
    if stage.learning_rate is not None:
        _require_below("learning_rate", stage.learning_rate, math.inf, or_zero=False)
    _require_below("sparsity_target", stage.sparsity_target, 1, or_zero=False)
    _require_below("sparsity_weight", stage.sparsity_weight, math.inf)
    _require_below("weight_decay", stage.weight_decay, math.inf)
    _require_below("noise", stage.noise, 1)
    _require_below("tol", stage.tol, 1)
    return stage


def _require_below(name: str, value: Any, high: float, or_zero: bool = True) -> None:
    holds = isinstance(value, Real) and (0 < float(value) < high or (or_zero and value == 0))
    require(name, value, holds, f"a number in {'[' if or_zero else '('}0, {high})")
