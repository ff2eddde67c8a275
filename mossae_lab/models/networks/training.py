"""The one training loop, a generator: ``fit`` drains it, and a lab's Play button steps it."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from mossae_lab.maths.conditioning import centre_gradient, uncentre_step
from mossae_lab.maths.losses import Loss
from mossae_lab.maths.network import Network
from mossae_lab.maths.optimisers import lbfgs, rate_factor
from mossae_lab.models.networks.optimiser import Optimiser, SharedOptimiser
from mossae_lab.models.networks.stages import Stage, checked
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import in_halves, is_worth_cutting, second_thread
from mossae_lab.parallel import one_blas_thread
from mossae_lab.progress import progress

MIN_STEPS = 400  # with epochs=None, a small set gets more epochs until it has had this many steps


class DivergenceError(ValueError):
    """The learning rate made the loss grow."""


class Step(NamedTuple):
    """Step ``number`` of at most ``total`` in a ``stage`` of training, and its batch's loss."""

    stage: str
    number: int
    total: int
    epoch: float
    loss: Loss


def default_rate(X: np.ndarray, solver: str) -> float:
    """A learning rate that moves a unit's weighted sum by a like amount on any data."""
    sample = X[:: max(1, len(X) // 500)]
    deviation = np.abs(sample - sample.mean(axis=0))
    if solver == "sgd":
        return 1 / max(float(np.square(deviation).sum(axis=1).mean()), 2.0)
    return 1 / max(float(deviation.sum(axis=1).mean()), 50.0)


def descend(
    net: Network,
    task: Task,
    stage: Callable[[], Stage],
    curve: list[float],
    curvature: np.ndarray | None = None,
) -> Iterator[Step]:
    """Train ``net`` on ``task``, in place.

    ``stage()`` is read again at every step, so penalties, noise and rate can change on the way.
    ``curve`` gets each epoch's mean loss. ``curvature`` is the first layer's
    ``inverse_curvature``, for L-BFGS.
    """
    plan = checked(stage())
    if plan.solver == "lbfgs":
        batches, total = 1, plan.epochs or MIN_STEPS
        losses = full_batch(net, task, stage, curvature)
    else:
        batches = math.ceil(len(task.X) / plan.batch_size)
        total = batches * (plan.epochs or max(plan.default_epochs, math.ceil(MIN_STEPS / batches)))
        losses = mini_batches(net, task, stage, batches, total)
    epoch_loss = 0.0
    for number, loss in enumerate(islice(losses, total), 1):
        epoch_loss += loss.total / batches
        if number % batches == 0:
            curve.append(epoch_loss)
            epoch_loss = 0.0
        yield Step(plan.name, number, total, number / batches, loss)


def mini_batches(
    net: Network, task: Task, stage: Callable[[], Stage], batches: int, total: int
) -> Iterator[Loss]:
    """Steps of Adam or SGD, with ``batches`` of them to an epoch. Yields each batch's loss."""
    now, means = stage(), task.input_means(net)
    default = now.rate_scale * default_rate(task.X, now.solver)
    worker = second_thread() if is_worth_cutting(net, len(task.X) // batches) else None
    optimiser = (
        SharedOptimiser(net, means, worker) if worker and net.W[1:] else Optimiser(net, means)
    )
    epochs = (np.array_split(task.rng.permutation(len(task.X)), batches) for _ in range(total))
    for t, rows in enumerate(chain.from_iterable(epochs), 1):
        if (latest := stage()) != now:
            now = checked(latest)
        rate = float(now.learning_rate or default)
        eta = rate * rate_factor(t, total, now.anneal)
        with np.errstate(all="ignore"):  # divergence is reported below
            loss, gradient, a = in_halves(task.batch(rows, now), net, task.joint, worker)
            if t == 1:
                first = recent = max(loss.total, 1.0)
            recent += 0.2 * (loss.total - recent)
            if not loss.total < 1000 * first or (t == total and recent > 2 * first):
                raise DivergenceError(
                    f"Training diverged with learning_rate={rate:g}: the loss rose to "
                    f"{loss.total:.3g} by step {t}. Try a rate ten times smaller."
                )
            for mean, activation in zip(means[1:], a[1:], strict=False):
                mean += 0.2 * (activation.sum(axis=0) / len(activation) - mean)
            optimiser.step(gradient, now.solver, t, eta)
            task.after_step(net, a, t / total)
        yield loss


def full_batch(
    net: Network, task: Task, stage: Callable[[], Stage], curvature: np.ndarray | None
) -> Iterator[Loss]:
    """Iterations of L-BFGS on all the rows. Yields the loss at each."""
    means, worker = task.input_means(net), second_thread()

    def precondition(g: np.ndarray) -> np.ndarray:
        step = net.like(g.copy())
        centre_gradient(step, means)
        if curvature is not None:
            W = step.W[0]
            W[:] = curvature @ W if curvature.ndim == 2 else curvature[:, None] * W
        uncentre_step(step, means)
        return step.theta

    def evaluate() -> tuple[float, np.ndarray, Loss]:
        loss, gradient, _ = in_halves(objective, net, task.joint, worker)
        return loss.total, gradient.theta, loss

    while True:  # changed settings are a new objective, so the search starts afresh
        now = checked(stage())
        objective = task.batch(slice(None), now)  # a line search needs the same noise at each try
        for loss in lbfgs(evaluate, net.theta, precondition, now.tol):
            yield loss
            if stage() != now:
                break
        else:
            return


class StepwiseEstimator(BaseEstimator):
    """An estimator whose training can be watched, steered and stopped through ``fit_steps``."""

    def stages(self, n_rows: int) -> list[Stage]:
        """The stages of training on this many rows, in order, as the parameters now stand."""
        raise NotImplementedError

    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        """Train one step at a time. Between steps, the model can be used as if it were fitted."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, **more: Any) -> Self:
        """Run ``fit_steps`` to the end, with a progress bar if that takes a while."""
        stages = groupby(self.fit_steps(X, y, **more), lambda step: (step.stage, step.total))
        with one_blas_thread():  # each step does this too, at less cost if it is done already
            for (stage, total), steps in stages:
                for _ in progress(steps, stage, total):
                    pass
        return self

    def _stage(self, index: int, n_rows: int) -> Callable[[], Stage]:
        """One of ``stages``, for ``descend``, which follows ``set_params`` between steps."""
        return lambda: self.stages(n_rows)[index]
