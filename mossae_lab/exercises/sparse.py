"""Lesson 02's exercises."""

from typing import Any

import numpy as np

from mossae_lab.exercises.cases import Case, repeated
from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import sigmoid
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


def _gradients(
    x: Array, W1: Array, b1: Array, W2: Array, b2: Array, rho: float, beta: float, lam: float
) -> tuple[Array, ...]:
    h = sigmoid(x @ W1 + b1)
    x_hat = sigmoid(h @ W2 + b2)
    delta2 = (x_hat - x) / len(x) * x_hat * (1 - x_hat)
    rho_hat = h.mean(axis=0)
    push = beta / len(x) * (-rho / rho_hat + (1 - rho) / (1 - rho_hat))
    delta1 = (delta2 @ W2.T + push) * h * (1 - h)
    return x.T @ delta1 + lam * W1, delta1.sum(axis=0), h.T @ delta2 + lam * W2, delta2.sum(axis=0)


def _biases_decayed(x: Array, *rest: Any) -> list[Array]:
    pairs = zip(_gradients(x, *rest), rest[:4], strict=True)
    return [g + rest[-1] * p if p.ndim == 1 else g for g, p in pairs]


def _faint_code(rng: np.random.Generator) -> Case:
    n, k = rng.integers(15, 40, 2)
    return rng.random((n, k)) ** 4 * rng.random(k) ** 3, rng.uniform(0.02, 0.2)


penalty = Exercise(
    _penalty,
    ["nk", "", ""],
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
    ["nk", "-nd", "-kd", "", ""],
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
    repeated(_faint_code),
    hints=["A unit is a column. Look at its largest activation."],
    mistakes={
        "A low mean is what we asked for. A dead unit's *largest* activation is low.": (
            lambda h, threshold: (h.mean(0) < threshold).sum()
        ),
        "Those are the living units.": lambda h, threshold: (h.max(0) >= threshold).sum(),
        "You counted rows. Units are columns.": lambda h, threshold: (h.max(1) < threshold).sum(),
    },
)

gradients = Exercise(
    _gradients,
    ["nd", "-dk", "-k", "-kd", "-d", "", "", ""],
    hints=[
        "Start from lesson 1's `gradients`, and let your `hidden_delta` give δ₁.",
        "Weight decay adds λW to each matrix's gradient, and nothing to a bias's.",
    ],
    mistakes={
        "The weight decay term, λW, is missing.": lambda x, W, b, V, c, rho, beta, lam: _gradients(
            x, W, b, V, c, rho, beta, 0
        ),
        "The sparsity term is missing.": lambda x, W, b, V, c, rho, beta, lam: _gradients(
            x, W, b, V, c, rho, 0, lam
        ),
        "Biases are not decayed. Only W₁ and W₂ are.": _biases_decayed,
    },
)
