"""What a network is to learn: how a batch is prepared, and the objective on it."""

import math
from functools import partial

import numpy as np

from mossae_lab.maths.losses import (
    Evaluation,
    Misfit,
    l1_penalty,
    objective,
    sparsity_penalty,
    squared_error,
)
from mossae_lab.maths.network import Network, forward
from mossae_lab.maths.noise import BlockNoise, mask_blocks, mask_inputs
from mossae_lab.models.networks.stages import Stage
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import require

Objective = partial[Evaluation]  # it lacks only the network, and has the input as ``x``


class Task:
    """To map each row of ``X``, under the stage's noise, to its ``target`` (by default, itself).

    A model with another loss overrides ``batch``.
    """

    joint = "penalty"  # the objective's argument, if it has it, that must see a whole batch at once

    def __init__(
        self,
        X: np.ndarray,
        rng: np.random.Generator,
        target: np.ndarray | None = None,
        misfit: Misfit = squared_error,
    ):
        self.X, self.rng, self.target, self.misfit = X, rng, target, misfit
        self.mean = X.mean(axis=0, dtype=float).astype(X.dtype)

    def batch(self, rows: np.ndarray | slice, stage: Stage) -> Objective:
        """The objective on these rows, as a function of the network. All chance is drawn here."""
        x = self.X[rows]
        penalty = l1_penalty if stage.penalty == "l1" else stage.penalty
        return partial(
            objective,
            x=self._with_noise(x, stage.noise),
            target=x if self.target is None else self.target[rows],
            misfit=self.misfit,
            rho=float(stage.sparsity_target),  # a Python float never promotes a float32 array
            beta=float(stage.sparsity_weight) if penalty else 0.0,
            lam=float(stage.weight_decay),
            penalty=partial(_weighted, penalty) if callable(penalty) else sparsity_penalty,
        )

    def input_means(self, net: Network) -> list[np.ndarray]:
        """The mean of each layer's input as training starts, about which its steps are centred."""
        sample = self.X[:: max(1, len(self.X) // 200)]
        return [self.mean, *(a.mean(axis=0) for a in forward(net, sample)[1:-1])]

    def after_step(self, net: Network, a: list, done: float) -> None:
        """Restore whatever must hold of the weights. ``done`` is the share of the steps taken."""

    def _with_noise(self, x: np.ndarray, noise: float | BlockNoise) -> np.ndarray:
        if not isinstance(noise, BlockNoise):
            return mask_inputs(x, self.mean, noise, self.rng) if noise else x
        shape, d = noise.image_shape, x.shape[1]
        holds = np.shape(shape) in ((2,), (3,)) and math.prod(shape) == d
        require("noise.image_shape", shape, holds, f"(h, w) or (h, w, 3), for rows of {d} numbers")
        return mask_blocks(x, self.mean, noise, self.rng)


def _weighted(g: Penalty, h: np.ndarray, rho: float, beta: float) -> tuple[float, np.ndarray]:
    J, dJ_dh = g(h)
    return beta * float(J), beta * np.asarray(dJ_dh, h.dtype)
