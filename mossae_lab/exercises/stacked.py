"""Lesson 03's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import sigmoid

Array = np.ndarray
Layers = list[tuple[Array, Array]]


def _deepest_code(x: Array, encoders: Layers) -> Array:
    for W, b in encoders:
        x = sigmoid(x @ W + b)
    return x


def _decode(code: Array, decoders: Layers) -> Array:
    for W, b in reversed(decoders):
        code = sigmoid(code @ W + b)
    return code


def _keep_labels(y: Array, per_class: int) -> Array:
    kept = np.full(len(y), -1)
    for label in np.unique(y):
        kept[np.flatnonzero(y == label)[:per_class]] = label
    return kept


def _square_layers(rng: np.random.Generator) -> list[tuple[Array, Layers]]:
    """Square, so that layers in the wrong order give an answer that can be diagnosed."""
    return [
        (rng.random((5, 4)), [(rng.normal(size=(4, 4)), rng.normal(size=4)) for _ in range(depth)])
        for depth in (2, 3)
    ]


deepest_code = Exercise(
    _deepest_code,
    _square_layers,
    hints=["Loop with `for W, b in encoders:`, and feed each layer's output to the next."],
    mistakes={
        "Only the first layer ran. Is `return` inside the loop?": (
            lambda x, layers: _deepest_code(x, layers[:1])
        ),
        "Every layer read the pixels. Each must read the code of the layer before.": (
            lambda x, layers: _deepest_code(x, layers[-1:])
        ),
    },
)

decode = Exercise(
    _decode,
    _square_layers,
    hints=["The last autoencoder to be trained made the deepest code, so its decoder goes first."],
    mistakes={
        "The decoders ran in the order they were trained. Undo the last one first.": _deepest_code,
        "Only one decoder ran.": lambda code, layers: _decode(code, layers[-1:]),
    },
)

keep_labels = Exercise(
    _keep_labels,
    lambda rng: [(rng.integers(0, 4, 30), per_class) for per_class in (1, 3)],
    hints=[
        "Start from `np.full(len(y), -1)`.",
        "`np.flatnonzero(y == label)` lists the rows of one class, in order.",
    ],
    mistakes={
        "You kept the first rows of the whole set. Keep the first of each class.": (
            lambda y, k: np.where(np.arange(len(y)) < k, y, -1)
        ),
        "Hidden labels must be -1, because 0 is a class.": lambda y, k: _keep_labels(y, k).clip(0),
        "Keep every row: the unlabelled ones are still good for pre-training.": (
            lambda y, k: y[_keep_labels(y, k) >= 0]
        ),
    },
)
