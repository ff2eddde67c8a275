"""Labs whose controls are the parameters of a model in training."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np

from mossae_lab.labs.frame import Lab
from mossae_lab.models.networks.autoencoder import Autoencoder
from mossae_lab.models.networks.training import Step, StepwiseEstimator
from mossae_lab.plots import images
from mossae_lab.plots.text import Html

WITHOUT_END = 1_000_000  # epochs


class Steering:
    """A model in training whose parameters can be moved, and the code that replays the moves."""

    def __init__(self, estimator: type[StepwiseEstimator], data: tuple, **parameters: Any):
        self.first = parameters | {"epochs": WITHOUT_END, "anneal": False}
        self.model: Any = estimator(**self.first)
        self.steps = self.model.fit_steps(*data)
        self.history: list[Step] = []
        self.moves: dict[int, dict[str, Any]] = {}

    def step(self, values: Any, live: Iterable[str]) -> Step:
        """One step, with the ``live`` parameters as they stand in ``values``."""
        now = {name: getattr(values, name) for name in live}
        if moved := {name: v for name, v in now.items() if v != getattr(self.model, name)}:
            self.model.set_params(**moved)
            self.moves[len(self.history)] = moved
        self.history.append(next(self.steps))
        return self.history[-1]

    def code(self, data: str) -> str:
        parameters = "".join(f"    {name}={value!r},\n" for name, value in self.first.items())
        moves = steer = ""
        if self.moves:
            moves = f"moves = {self.moves!r}  # the controls that you moved\n"
            steer = "    model.set_params(**moves.get(step, {}))\n"
        return (
            f"model = ml.{type(self.model).__name__}(\n{parameters})\n"
            f"steps = model.fit_steps({data})\n"
            f"{moves}for step in range({len(self.history)}):\n{steer}    next(steps)\n"
        )


class LiveModelLab(Lab):
    """Controls in ``live`` steer the running model. "Show as code" replays each of their moves."""

    estimator: ClassVar[type[Autoencoder]]
    live: ClassVar[tuple[str, ...]]
    batch_size: ClassVar[int] = 128
    rows_code = "train.X"

    def parameters(self) -> dict[str, Any]:
        """The estimator's, as the controls stand."""
        return {name: getattr(self.values, name) for name in self.restart_on + self.live}

    def prepare(self) -> None:
        self.X = self.train.X
        self.unseen = self.held_out.sample(256, self.seed)
        self.X_unseen = self.unseen.X

    def start(self) -> None:
        fixed = {"batch_size": self.batch_size, "random_state": self.seed}
        self.run = Steering(self.estimator, (self.X,), **self.parameters(), **fixed)
        self.model, self.history = self.run.model, self.run.history

    def training(self) -> Iterator[Step]:
        while True:
            yield self.run.step(self.values, self.live)

    def status(self) -> str:
        if not self.history:
            return "Untrained: press Play"
        return f"Step {self.history[-1].number:,} · epoch {self.history[-1].epoch:.1f}"

    def code(self) -> str:
        return self.run.code(self.rows_code)

    def filters(self, most: int = 100) -> Html:
        W = self.model.coefs_[0].T[:most]
        # Filters that have decayed to nothing must not be magnified into noise.
        floor = max(0.3, 5 / W.shape[1] ** 0.5 / (np.abs(W).max() + 1e-9))
        return images.sheet(self.as_images(W), signed=True, floor=floor)

    def pairs(self, X: np.ndarray, rebuilt: np.ndarray, n: int) -> Html:
        shown = np.linspace(0, len(X) - 1, n).astype(int)
        named = {"input": X[shown], "rebuilt": rebuilt[shown]}
        return images.rows({name: self.as_images(rows) for name, rows in named.items()})

    def recent(self, points: int = 120) -> tuple[np.ndarray, np.ndarray]:
        """Step numbers and the three parts of the loss, averaged down to at most ``points``."""
        rows = [(step.number, *step.loss) for step in self.history]
        table = np.array(rows or [(0, np.nan, np.nan, np.nan)])  # a legend omits an empty line
        width = max(1, -(-len(table) // points))
        table = table[len(table) % width :].reshape(-1, width, 4).mean(axis=1)
        return table[:, 0], table[:, 1:]
