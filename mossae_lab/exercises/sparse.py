"""Lesson 02's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.losses import kl_divergence

Array = np.ndarray


def _penalty(h: Array, rho: float, beta: float) -> float:
    total = 0.0
    for rho_hat in h.mean(axis=0):
        total += rho * np.log(rho / rho_hat) + (1 - rho) * np.log((1 - rho) / (1 - rho_hat))
    return beta * total


def _hidden_delta(h: Array, delta2: Array, W2: Array, rho: float, beta: float) -> Array:
    rho_hat = h.mean(axis=0)
    push = beta / len(h) * (-rho / rho_hat + (1 - rho) / (1 - rho_hat))
    return (delta2 @ W2.T + push) * h * (1 - h)


def _count_dead(h: Array, threshold: float) -> int:
    return int((h.max(axis=0) < threshold).sum())


def _push(rho_hat: Array, rho: float) -> Array:
    return -rho / rho_hat + (1 - rho) / (1 - rho_hat)


penalty = Exercise(
    _penalty,
    lambda rng: [(rng.uniform(0.05, 0.95, (6, 4)), rho, 3.0) for rho in (0.1, 0.3)],
    hints=["ρ̂ has one entry a unit: `h.mean(axis=0)`.", "Use the natural logarithm, `np.log`."],
    mistakes={
        "You penalised each activation. Average each unit over the rows first.": (
            lambda h, rho, beta: beta * kl_divergence(rho, h).mean(0).sum()
        ),
        "You averaged over the units. ρ̂ averages over the rows, `axis=0`.": (
            lambda h, rho, beta: beta * kl_divergence(rho, h.mean(1)).sum()
        ),
        "ρ and ρ̂ are swapped, and KL is not symmetric.": (
            lambda h, rho, beta: beta * kl_divergence(h.mean(0), rho).sum()
        ),
        "The second half of KL, with 1 − ρ, is missing.": (
            lambda h, rho, beta: beta * (rho * np.log(rho / h.mean(0))).sum()
        ),
        "β is missing.": lambda h, rho, beta: kl_divergence(rho, h.mean(0)).sum(),
    },
)

hidden_delta = Exercise(
    _hidden_delta,
    lambda rng: [
        (
            rng.uniform(0.05, 0.95, (6, 3)),
            rng.normal(size=(6, 4)),
            rng.normal(size=(3, 4)),
            rho,
            3.0,
        )
        for rho in (0.1, 0.3)
    ],
    hints=[
        "∂J/∂h has two parts: `delta2 @ W2.T` from the decoder, and the penalty's own slope.",
        "Add the two parts first, and then multiply by h(1 − h).",
    ],
    mistakes={
        "The sparsity term is missing.": lambda h, d, W, rho, beta: d @ W.T * h * (1 - h),
        "Each row is 1/n of ρ̂, so the sparsity term needs a 1/n.": (
            lambda h, d, W, rho, beta: _hidden_delta(h, d, W, rho, beta * len(h))
        ),
        "The sparsity term has the wrong sign.": (
            lambda h, d, W, rho, beta: _hidden_delta(h, d, W, rho, -beta)
        ),
        "The slope h(1 − h) must multiply the sparsity term too.": (
            lambda h, d, W, rho, beta: d @ W.T * h * (1 - h) + beta / len(h) * _push(h.mean(0), rho)
        ),
    },
)

count_dead = Exercise(
    _count_dead,
    lambda rng: [(rng.random((20, 30)) ** 4 * rng.random(30) ** 3, t) for t in (0.02, 0.1)],
    hints=["A unit is a column. Look at its largest activation."],
    mistakes={
        "A low mean is what we asked for. A dead unit's *largest* activation is low.": (
            lambda h, threshold: (h.mean(0) < threshold).sum()
        ),
        "Those are the living units.": lambda h, threshold: (h.max(0) >= threshold).sum(),
        "You counted rows. Units are columns.": lambda h, threshold: (h.max(1) < threshold).sum(),
    },
)
