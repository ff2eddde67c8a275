"""Lesson 14's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _draw_code(mu: Array, log_var: Array, epsilon: Array) -> Array:
    return mu + np.exp(log_var / 2) * epsilon


def _kl(mu: Array, log_var: Array) -> float:
    return (mu**2 + np.exp(log_var) - 1 - log_var).sum() / (2 * len(mu))


def _code_gradients(
    dJ_dh: Array, mu: Array, log_var: Array, epsilon: Array, beta: float
) -> tuple[Array, Array]:
    n, sigma = len(mu), np.exp(log_var / 2)
    dJ_dmu = dJ_dh + beta * mu / n
    dJ_dlog_var = dJ_dh * sigma * epsilon / 2 + beta * (sigma**2 - 1) / (2 * n)
    return dJ_dmu, dJ_dlog_var


draw_code = Exercise(
    _draw_code,
    ["-nk", "-nk", "-nk"],
    hints=["s = log σ², so σ = exp(s / 2)."],
    mistakes={
        "You scaled ε by the variance σ². It needs the standard deviation σ.": (
            lambda mu, s, epsilon: mu + np.exp(s) * epsilon
        ),
        "`log_var` is log σ², and not σ itself.": lambda mu, s, epsilon: mu + s * epsilon,
        "μ is missing.": lambda mu, s, epsilon: np.exp(s / 2) * epsilon,
    },
)

kl = Exercise(
    _kl,
    ["-nk", "-nk"],
    hints=["σ² is `np.exp(log_var)`.", "Sum over everything, and then divide by 2n."],
    mistakes={
        "You averaged over the units too. Sum over units, and average over rows.": (
            lambda mu, s: _kl(mu, s) / mu.shape[1]
        ),
        "Divide by the number of rows.": lambda mu, s: _kl(mu, s) * len(mu),
        "The −1 is missing: N(0, 1) itself must cost nothing.": (
            lambda mu, s: _kl(mu, s) + mu.shape[1] / 2
        ),
        "The term μ² is missing.": lambda mu, s: _kl(0 * mu, s),
    },
)

code_gradients = Exercise(
    _code_gradients,
    ["-nk", "-nk", "-nk", "-nk", ""],
    hints=[
        "Each gradient has two parts: one that comes back through h, and one from the KL term.",
        "∂h/∂μ = 1, and ∂h/∂s = σ ε / 2, where σ = `np.exp(log_var / 2)`.",
    ],
    mistakes={
        "The KL term's part is missing.": lambda g, mu, s, e, beta: _code_gradients(g, mu, s, e, 0),
        "β is missing.": lambda g, mu, s, e, beta: _code_gradients(g, mu, s, e, 1),
        "The KL term is a mean over the rows, so its gradient needs a 1/n.": (
            lambda g, mu, s, e, beta: _code_gradients(g, mu, s, e, beta * len(mu))
        ),
        "σ = exp(s / 2), so ∂h/∂s has a factor ½.": (
            lambda g, mu, s, e, beta: _code_gradients(g, mu, s, 2 * e, beta)
        ),
    },
)
