"""Each loss returns its value and its gradient. ``objective`` adds them up for a network."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mossae_lab.maths.network import Network, backward, forward

Misfit = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]
Sparsity = Callable[[np.ndarray, float, float], tuple[float, np.ndarray]]


def squared_error(x_hat: np.ndarray, x: np.ndarray) -> tuple[float, np.ndarray]:
    """J = (1/2n) Σ ‖x̂ − x‖², and ∂J/∂x̂ = (x̂ − x) / n"""
    n = len(x)
    error = x_hat - x
    return float(np.vdot(error, error)) / (2 * n), error * (1 / n)


def cross_entropy(z: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """J = −(1/n) Σ log p[y] with p = softmax(z), and ∂J/∂z = (p − onehot(y)) / n"""
    n = len(y)
    z = np.asfortranarray(z)  # NumPy sums a short row far faster when columns are contiguous
    z = z - z.max(axis=1, keepdims=True)
    log_p = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
    error = np.exp(log_p)
    error[np.arange(n), y] -= 1
    return -float(log_p[np.arange(n), y].mean(dtype=float)), error / n


def kl_divergence(rho: float, rho_hat: np.ndarray) -> np.ndarray:
    """KL(ρ ‖ ρ̂) = ρ log(ρ/ρ̂) + (1 − ρ) log((1 − ρ)/(1 − ρ̂))"""
    return rho * np.log(rho / rho_hat) + (1 - rho) * np.log((1 - rho) / (1 - rho_hat))


def sparsity_penalty(h: np.ndarray, rho: float, beta: float) -> tuple[float, np.ndarray]:
    """J = β Σⱼ KL(ρ ‖ ρ̂ⱼ), and ∂J/∂h, which is the same for every row of h."""
    n = len(h)
    rho_hat = h.mean(axis=0).clip(1e-6, 1 - 1e-6)  # a dead unit would give log 0
    slope = -rho / rho_hat + (1 - rho) / (1 - rho_hat)
    return beta * float(kl_divergence(rho, rho_hat).sum()), beta * slope / n


def l1_penalty(h: np.ndarray) -> tuple[float, np.ndarray]:
    """J = (1/n) Σ |h|, and ∂J/∂h = sign(h) / n"""
    n = len(h)
    return float(np.abs(h).sum()) / n, np.sign(h) / n


def weight_penalty(W: np.ndarray, lam: float) -> tuple[float, np.ndarray]:
    """J = (λ/2) ‖W‖², and ∂J/∂W = λ W"""
    return lam / 2 * float(np.vdot(W, W)), lam * W


class Loss(NamedTuple):
    """The three parts of the objective."""

    misfit: float
    sparsity: float
    decay: float

    @property
    def total(self) -> float:
        return self.misfit + self.sparsity + self.decay


Evaluation = tuple[Loss, Network, list[np.ndarray]]


def objective(
    net: Network,
    x: np.ndarray,
    target: np.ndarray,
    misfit: Misfit = squared_error,
    rho: float = 0.1,
    beta: float = 0.0,
    lam: float = 0.0,
    penalty: Sparsity = sparsity_penalty,
) -> Evaluation:
    """J = misfit + sparsity of the first code + weight decay; its gradient; the activations."""
    a = forward(net, x)
    direct, sparsity, decay = {}, 0.0, 0.0
    error, direct[len(net.W)] = misfit(a[-1], target)
    if beta:
        sparsity, direct[1] = penalty(a[1], rho, beta)
    gradient = backward(net, a, direct)
    if lam:
        for W, dJ_dW in zip(net.W, gradient.W, strict=True):
            cost, pull = weight_penalty(W, lam)
            decay += cost
            dJ_dW += pull
    return Loss(error, sparsity, decay), gradient, a
