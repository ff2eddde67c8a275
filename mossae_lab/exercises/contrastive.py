"""Lesson 15's exercises."""

import numpy as np

from mossae_lab.exercises.cases import draw, repeated
from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import softmax

Array = np.ndarray


def _probabilities(u: Array, tau: float) -> Array:
    s = u @ u.T / tau
    np.fill_diagonal(s, -np.inf)
    return softmax(s)


def _pair_gradient(u: Array, p: Array, partner: Array, tau: float) -> Array:
    n = len(u)
    G = (p - np.eye(n)[partner]) / n
    return (G + G.T) @ u / tau


def _through_length(h: Array, dJ_du: Array) -> Array:
    length = np.linalg.norm(h, axis=1, keepdims=True)
    u = h / length
    along = (u * dJ_du).sum(axis=1, keepdims=True)
    return (dJ_du - along * u) / length


def _lengths(h: Array) -> Array:
    return np.linalg.norm(h, axis=1, keepdims=True)


def _views(rng: np.random.Generator) -> tuple:
    """u, p, partner and τ, for two views of each of a few images."""
    first, second, tau = draw(rng, "-nk", "-nk", "")
    h, n = np.vstack([first, second]), len(first)
    u = h / _lengths(h)
    return u, _probabilities(u, tau), np.roll(np.arange(2 * n), n), tau


def _errors(p: Array, partner: Array) -> Array:
    return (p - np.eye(len(p))[partner]) / len(p)


probabilities = Exercise(
    _probabilities,
    repeated(lambda rng: _views(rng)[::3]),
    hints=[
        "`u @ u.T` holds the cosine similarity of every pair of rows.",
        "`np.fill_diagonal(s, -np.inf)` gives each view the probability 0 of choosing itself.",
    ],
    mistakes={
        "A view may not choose itself: leave the diagonal out.": lambda u, t: softmax(u @ u.T / t),
        "A score of 0 still gets the weight e⁰ = 1. The diagonal needs −∞.": (
            lambda u, t: softmax((u @ u.T - np.eye(len(u))) / t)
        ),
        "Divide by τ. You multiplied.": lambda u, t: _probabilities(u, 1 / t),
        "τ is missing.": lambda u, t: _probabilities(u, 1),
    },
)

pair_gradient = Exercise(
    _pair_gradient,
    repeated(_views),
    hints=["`np.eye(n)[partner]` is the one-hot matrix.", "First G, and then (G + Gᵀ) u / τ."],
    mistakes={
        "Gᵀ is missing: each view is also a candidate in the other rows.": (
            lambda u, p, partner, t: _errors(p, partner) @ u / t
        ),
        "The 1/τ is missing.": lambda u, p, partner, t: _pair_gradient(u, p, partner, 1),
        "The 1/n is missing.": lambda u, p, partner, t: _pair_gradient(u, p, partner, t) * len(u),
        "That only pulls partners together. The push of p is missing.": (
            lambda u, p, partner, t: _pair_gradient(u, 0 * p, partner, t)
        ),
    },
)

through_length = Exercise(
    _through_length,
    ["-nk", "-nk"],
    hints=[
        "`np.linalg.norm(h, axis=1, keepdims=True)` is each row's length, as a column.",
        "Each row's dot product is `(u * dJ_du).sum(axis=1, keepdims=True)`.",
    ],
    mistakes={
        "The part of the gradient that lies along u must be taken out.": lambda h, g: (
            g / _lengths(h)
        ),
        "The division by ‖h‖ is missing.": lambda h, g: _through_length(h, g) * _lengths(h),
    },
)
