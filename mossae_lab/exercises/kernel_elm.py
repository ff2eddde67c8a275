"""Lesson 06's exercises."""

import numpy as np

from mossae_lab.exercises.cases import Case, draw, repeated
from mossae_lab.exercises.checker import Exercise

Array = np.ndarray


def _output_weights(H: Array, T: Array, C: float) -> Array:
    return np.linalg.solve(H.T @ H + np.eye(H.shape[1]) / C, H.T @ T)


def _wavelet(x: Array, y: Array, a: float) -> float:
    u = (x - y) / a
    return np.prod(np.cos(1.75 * u) * np.exp(-(u**2) / 2))


def _left_out_scores(K: Array, T: Array, C: float) -> Array:
    G = np.linalg.inv(K + np.eye(len(K)) / C)
    return T - G @ T / np.diag(G)[:, None]


def _gram_matrix(A: Array, B: Array, gamma: float) -> Array:
    squared = (A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T
    return np.exp(-gamma * squared)


def _coefficients(K: Array, T: Array, C: float) -> Array:
    return np.linalg.solve(K + np.eye(len(K)) / C, T)


def _gram(rng: np.random.Generator) -> Case:
    X, T = draw(rng, "-nd", "nc")
    return X @ X.T / 8, T, rng.uniform(0.5, 20)


output_weights = Exercise(
    _output_weights,
    repeated(lambda rng: (*draw(rng, "-nk", "nc"), rng.uniform(0.5, 20))),
    hints=[
        "`np.linalg.solve(M, R)` gives the B for which M B = R.",
        "HᵀH is k × k, so the identity is `np.eye(H.shape[1])`.",
    ],
    mistakes={
        "You added C·I. A large C means a small penalty: add I/C.": (
            lambda H, T, C: _output_weights(H, T, 1 / C)
        ),
        "The I/C is missing.": lambda H, T, C: _output_weights(H, T, np.inf),
        "You added 1/C to every entry. It belongs on the diagonal alone.": (
            lambda H, T, C: np.linalg.solve(H.T @ H + 1 / C, H.T @ T)
        ),
    },
)

wavelet = Exercise(
    _wavelet,
    repeated(lambda rng: (*draw(rng, "-d", "-d"), rng.uniform(1.5, 4))),
    hints=["Let `u = (x - y) / a`, which has one entry a feature.", "`np.prod` multiplies them."],
    mistakes={
        "You summed over the features. The kernel is their product.": (
            lambda x, y, a: sum(_wavelet(p, q, a) for p, q in zip(x, y, strict=True))
        ),
        "You took one wavelet of the distance. Each feature has a wavelet of its own.": (
            lambda x, y, a: _wavelet(np.linalg.norm([x - y], axis=1), np.zeros(1), a)
        ),
        "That is only the Gaussian envelope. The cosines are missing.": (
            lambda x, y, a: np.exp(-(((x - y) / a) ** 2).sum() / 2)
        ),
        "The envelope is exp(−u²/2): the 2 is missing.": (
            lambda x, y, a: _wavelet(x, y, a) * np.exp(-(((x - y) / a) ** 2).sum() / 2)
        ),
        "The scale a is missing.": lambda x, y, a: _wavelet(x, y, 1),
    },
)

left_out_scores = Exercise(
    _left_out_scores,
    repeated(_gram),
    hints=[
        "Start with `G = np.linalg.inv(K + np.eye(len(K)) / C)`. Then A is `G @ T`.",
        "To divide each row by its own Gᵢᵢ, use `np.diag(G)[:, None]`.",
    ],
    mistakes={
        "Those are the training scores, K A, in which each row votes for itself.": (
            lambda K, T, C: K @ np.linalg.solve(K + np.eye(len(K)) / C, T)
        ),
        "Those are the left-out errors. Subtract them from T.": (
            lambda K, T, C: T - _left_out_scores(K, T, C)
        ),
        "You added C·I. It should be I/C.": lambda K, T, C: _left_out_scores(K, T, 1 / C),
    },
)

gram_matrix = Exercise(
    _gram_matrix,
    ["-nd", "-md", ""],
    hints=[
        "`A @ B.T` holds every a·b.",
        "`(B**2).sum(axis=1)` is a row of ‖b‖². Make ‖a‖² a column with `[:, None]`.",
    ],
    mistakes={
        "γ is missing.": lambda A, B, gamma: _gram_matrix(A, B, 1),
        "The exponent has the wrong sign.": lambda A, B, gamma: _gram_matrix(A, B, -gamma),
        "The term 2 a·b is subtracted, not added.": lambda A, B, gamma: _gram_matrix(A, -B, gamma),
    },
)

coefficients = Exercise(
    _coefficients,
    repeated(_gram),
    hints=["`np.linalg.solve(M, T)` gives the A for which M A = T.", "K is n × n, and so is I."],
    mistakes={
        "You added C·I. It should be I/C.": lambda K, T, C: _coefficients(K, T, 1 / C),
        "You added 1/C to every entry. It belongs on the diagonal alone.": (
            lambda K, T, C: np.linalg.solve(K + 1 / C, T)
        ),
    },
)
