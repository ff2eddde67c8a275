"""Lesson 12's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _swish_slope(z: Array) -> Array:
    s = 1 / (1 + np.exp(-z))
    return s + z * s * (1 - s)


def _log_penalty(h: Array) -> tuple[float, Array]:
    n = len(h)
    return np.log(1 + h**2).sum() / n, 2 * h / (1 + h**2) / n


def _group_penalty(h: Array) -> tuple[float, Array]:
    r = np.sqrt((h**2).mean(axis=0) + 0.01)
    return r.sum(), h / (len(h) * r)


def _sigma(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


swish_slope = Exercise(
    _swish_slope,
    ["-nk"],
    hints=["It is a product, so f′ = 1 · σ(z) + z · σ′(z).", "σ′(z) = σ(z) (1 − σ(z))."],
    mistakes={
        "That is z σ′(z) alone. The product rule has a second term, σ(z).": (
            lambda z: z * _sigma(z) * (1 - _sigma(z))
        ),
        "That is σ(z) alone. The product rule has a second term, z σ′(z).": _sigma,
        "The second term has lost its factor z.": lambda z: _sigma(z) * (2 - _sigma(z)),
        "That is f(z) itself. Return its derivative.": lambda z: z * _sigma(z),
    },
)

log_penalty = Exercise(
    _log_penalty,
    ["-nk"],
    hints=[
        "Sum over everything, and divide by `len(h)`.",
        "log(1 + h²) has the slope 2h / (1 + h²).",
    ],
    mistakes={
        "J is right, but it is a mean over the n rows, so its gradient is divided by n too.": (
            lambda h: (_log_penalty(h)[0], _log_penalty(h)[1] * len(h))
        ),
        "You averaged over the units too. Sum over units, and average over rows.": (
            lambda h: tuple(part / h.shape[1] for part in _log_penalty(h))
        ),
        "The chain rule is missing: multiply by the slope of 1 + h², which is 2h.": (
            lambda h: (_log_penalty(h)[0], 1 / (1 + h**2) / len(h))
        ),
    },
)

group_penalty = Exercise(
    _group_penalty,
    ["-nk"],
    hints=[
        "`(h**2).mean(axis=0)` has a number for each unit.",
        "The slope of √u is 1 / (2√u), and here ∂u/∂h = 2h / n.",
    ],
    mistakes={
        "A unit is a column, so take the mean down the rows: `axis=0`.": (
            lambda h: (_group_penalty(h.T)[0], _group_penalty(h.T)[1].T)
        ),
        "J is right, but the mean inside the root puts a factor 1/n into the gradient.": (
            lambda h: (_group_penalty(h)[0], _group_penalty(h)[1] * len(h))
        ),
    },
)
