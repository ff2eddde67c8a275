"""Lesson 13's exercises."""

import numpy as np

from mossae_lab.exercises.cases import draw, repeated, sizes
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _hide(x: Array, hidden: Array, mean: Array) -> Array:
    return np.where(hidden, mean, x)


def _error_signals(h: Array, x_hat: Array, x: Array, W2: Array) -> tuple[Array, Array]:
    delta2 = (x_hat - x) / len(x) * x_hat * (1 - x_hat)
    delta1 = (delta2 @ W2.T) * (h > 0)
    return delta1, delta2


def _auc(odd: Array, usual: Array) -> float:
    lead = odd[:, None] - usual
    return np.mean(lead > 0) + np.mean(lead == 0) / 2


def _hide_case(rng: np.random.Generator) -> tuple:
    x, chance, mean = draw(rng, "nd", "nd", "d")
    return x, chance < 0.4, mean


def _signal_case(rng: np.random.Generator) -> tuple:
    z, *others = draw(rng, "-nk", "nd", "nd", "-kd")
    return z.clip(0), *others


def _with_slope(slope: Array, x_hat: Array, x: Array, W2: Array) -> tuple[Array, Array]:
    delta2 = (x_hat - x) / len(x) * x_hat * (1 - x_hat)
    return delta2 @ W2.T * slope, delta2


hide = Exercise(
    _hide,
    repeated(_hide_case),
    hints=["`np.where(condition, a, b)` takes a where the condition holds, and b elsewhere."],
    mistakes={
        "You kept the hidden pixels and replaced the others.": (
            lambda x, hidden, mean: np.where(hidden, x, mean)
        ),
        "You made the hidden pixels black, which says “no ink here”. Use the mean image.": (
            lambda x, hidden, mean: np.where(hidden, 0, x)
        ),
    },
)

error_signals = Exercise(
    _error_signals,
    repeated(_signal_case),
    hints=[
        "δ₂ is as in lesson 1: the error (x̂ − x)/n times the sigmoid's slope x̂(1 − x̂).",
        "A ReLU's slope is 1 where its output is positive, and 0 elsewhere: `(h > 0)`.",
    ],
    mistakes={
        "h(1 − h) is the sigmoid's slope, but the hidden units are ReLUs.": (
            lambda h, x_hat, x, W2: _with_slope(h * (1 - h), x_hat, x, W2)
        ),
        "The ReLU's slope is missing: a unit that is off passes no error back.": (
            lambda h, x_hat, x, W2: _with_slope(np.ones_like(h), x_hat, x, W2)
        ),
        "A ReLU that is on has the slope 1, and not h.": _with_slope,
    },
)

auc = Exercise(
    _auc,
    repeated(lambda rng: tuple(rng.integers(0, 6, 2 * n) / 4 for n in sizes(rng, 2))),
    hints=[
        "`odd[:, None] > usual` compares every pair at once.",
        "The mean of an array of True and False is the share that is True.",
    ],
    mistakes={
        "A tie counts as half a win, and you counted it as a loss.": (
            lambda odd, usual: np.mean(odd[:, None] > usual)
        ),
        "A tie counts as half a win, and you counted it as a whole one.": (
            lambda odd, usual: np.mean(odd[:, None] >= usual)
        ),
        "That is the chance that the usual image scores higher.": lambda odd, usual: _auc(
            usual, odd
        ),
    },
)
