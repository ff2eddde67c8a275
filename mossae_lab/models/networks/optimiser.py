"""What Adam or SGD remembers between steps, and one step of it in centred coordinates."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from mossae_lab.maths.conditioning import centre_gradient, uncentre_step
from mossae_lab.maths.network import Network
from mossae_lab.maths.optimisers import adam_step, sgd_step
from mossae_lab.models.networks.threads import begin


class Optimiser:
    """Moves ``net``. ``means`` holds the mean of each layer's input."""

    def __init__(self, net: Network, means: list[np.ndarray]):
        self.net, self.means = net, means
        self.m, self.v = np.zeros_like(net.theta), np.zeros_like(net.theta)

    def step(self, gradient: Network, solver: str, t: int, eta: float) -> None:
        """Take step t. ``gradient`` is overwritten."""
        net, m, v, g = self.net, self.m, self.v, gradient.theta
        centre_gradient(gradient, self.means)
        step = sgd_step(g, m, eta) if solver == "sgd" else adam_step(g, m, v, t, eta)
        uncentre_step(gradient if step is g else net.like(step), self.means)
        net.theta -= step
        if t % 100 == 0:  # unused weights decay into denormal numbers, which are very slow
            for vector, tiny in ((net.theta, 1e-12), (m, 1e-15), (v, 1e-30)):
                vector *= np.abs(vector) > tiny


class SharedOptimiser:
    """The same steps, with the later half of the layers moved by a ``worker`` meanwhile."""

    def __init__(self, net: Network, means: list[np.ndarray], worker: Executor):
        self.cut, self.worker = len(net.W) // 2, worker
        early, late = net.split(self.cut)
        self.early, self.late = (
            Optimiser(early, means[: self.cut]),
            Optimiser(late, means[self.cut :]),
        )

    def step(self, gradient: Network, solver: str, t: int, eta: float) -> None:
        early, late = gradient.split(self.cut)
        wait = begin(partial(self.late.step, late, solver, t, eta), self.worker)
        self.early.step(early, solver, t, eta)
        wait()
