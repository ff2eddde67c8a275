"""Lesson 16's exercises."""

import numpy as np

from mossae_lab.exercises.cases import draw, repeated
from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import softmax

Array = np.ndarray


def _attend(Q: Array, K: Array, V: Array) -> Array:
    return softmax(Q @ K.T / np.sqrt(Q.shape[1])) @ V


def _keep_top(z: Array, k: int) -> Array:
    threshold = np.sort(z)[:, [-k]]
    return np.where(z >= threshold, np.maximum(z, 0), 0)


def _gradients(x: Array, h: Array, D: Array) -> tuple[Array, Array]:
    error = (h @ D - x) / len(x)
    delta = (error @ D.T) * (h > 0)
    return x.T @ delta, h.T @ error


def _top_case(rng: np.random.Generator) -> tuple:
    (z,) = draw(rng, "-nm")
    return z, int(rng.integers(1, z.shape[1]))


def _gradient_case(rng: np.random.Generator) -> tuple:
    x, z, D = draw(rng, "-nd", "-nm", "-md")
    return x, z.clip(0), D


attend = Exercise(
    _attend,
    ["-nd", "-td", "-tv"],
    hints=["The scores are `Q @ K.T`, with a row for each query.", "d is `Q.shape[1]`."],
    mistakes={
        "The division by √d is missing.": lambda Q, K, V: softmax(Q @ K.T) @ V,
        "Divide by √d, and not by d.": lambda Q, K, V: softmax(Q @ K.T / Q.shape[1]) @ V,
        "The softmax is missing.": lambda Q, K, V: Q @ K.T / np.sqrt(Q.shape[1]) @ V,
        "Those are the attention weights. Use them to average V.": (
            lambda Q, K, V: softmax(Q @ K.T / np.sqrt(Q.shape[1]))
        ),
    },
)

keep_top = Exercise(
    _keep_top,
    repeated(_top_case),
    hints=[
        "`np.sort(z)[:, [-k]]` is each row's k-th largest value, as a column.",
        "Keep what is at least that large, and is positive too.",
    ],
    mistakes={
        "A negative value becomes 0, even if it is among the k largest.": (
            lambda z, k: z * (z >= np.sort(z)[:, [-k]])
        ),
        "You kept k − 1 values: the k-th largest counts too.": (
            lambda z, k: z.clip(0) * (z > np.sort(z)[:, [-k]])
        ),
        "That is a plain ReLU. Keep only k values of each row.": lambda z, k: z.clip(0),
    },
)

gradients = Exercise(
    _gradients,
    repeated(_gradient_case),
    hints=[
        "The decoder is linear, so its error signal is just (h D − x)/n.",
        "Send that back through `D.T`, and keep it only where `h > 0`.",
    ],
    mistakes={
        "A unit that was not kept had no effect, so it gets no error signal.": (
            lambda x, h, D: (x.T @ (h @ D - x) @ D.T / len(x), _gradients(x, h, D)[1])
        ),
        "The 1/n is missing.": lambda x, h, D: tuple(len(x) * g for g in _gradients(x, h, D)),
    },
)
