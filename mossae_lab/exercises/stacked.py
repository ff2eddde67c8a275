"""Lesson 03's exercises."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from mossae_lab.exercises.cases import Case, repeated, sizes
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


def _greedy(x: Array, sizes: list[int], train: Callable) -> Layers:
    encoders, decoders = [], []
    for k in sizes:
        W1, b1, W2, b2 = train(x, k)
        encoders.append((W1, b1))
        decoders.append((W2, b2))
        x = sigmoid(x @ W1 + b1)
    return encoders + decoders[::-1]


def _deep_gradients(x: Array, layers: Layers) -> Layers:
    a = [x]
    for W, b in layers:
        a.append(sigmoid(a[-1] @ W + b))
    gradients, dJ_da = [], (a[-1] - x) / len(x)
    for i in reversed(range(len(layers))):
        delta = dJ_da * a[i + 1] * (1 - a[i + 1])
        gradients.append((a[i].T @ delta, delta.sum(axis=0)))
        dJ_da = delta @ layers[i][0].T
    return gradients[::-1]


# The first cases are square, so that layers in the wrong order give an answer to diagnose.
_SHAPES = [(2, True), (3, True), (2, False), (4, False), (1, False)]


def _chain(rng: np.random.Generator, widths: list[int]) -> Layers:
    return [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in pairwise(widths)]


def _layers(rng: np.random.Generator, depth: int, square: bool, order: int = 1) -> Case:
    n, *widths = sizes(rng, depth + 2)
    widths = [widths[0]] * len(widths) if square else widths
    return rng.random((n, widths[0])), _chain(rng, widths)[::order]


def _labels(rng: np.random.Generator) -> Case:
    return rng.integers(0, rng.integers(3, 7), rng.integers(25, 40)), int(rng.integers(1, 5))


def _pretend_training(x: Array, k: int) -> tuple[Array, ...]:
    """Weights that depend on the rows given, as trained ones would."""
    W = np.sin(np.outer(x.sum(axis=0), np.arange(1, k + 1)))
    return W, W[0] / 2, W.T / 3, x[0]


def _stacks(rng: np.random.Generator) -> Iterator[Case]:
    for depth in (2, 3, 2):
        n, d, *widths = sizes(rng, depth + 2)
        yield rng.random((n, d)), widths, _pretend_training


def _unrolled(rng: np.random.Generator) -> Iterator[Case]:
    for depth in (4, 2, 4, 3):
        n, *widths = sizes(rng, depth + 1)
        yield rng.random((n, widths[0])), _chain(rng, [*widths, widths[0]])


def _decoders_in_order(x: Array, sizes: list[int], train: Callable) -> Layers:
    layers = _greedy(x, sizes, train)
    return layers[: len(sizes)] + layers[len(sizes) :][::-1]


deepest_code = Exercise(
    _deepest_code,
    lambda rng: [_layers(rng, depth, square) for depth, square in _SHAPES],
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
    lambda rng: [_layers(rng, depth, square, -1) for depth, square in _SHAPES],
    hints=["The last autoencoder to be trained made the deepest code, so its decoder goes first."],
    mistakes={
        "The decoders ran in the order they were trained. Undo the last one first.": _deepest_code,
        "Only one decoder ran.": lambda code, layers: _decode(code, layers[-1:]),
    },
)

keep_labels = Exercise(
    _keep_labels,
    repeated(_labels),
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

greedy = Exercise(
    _greedy,
    _stacks,
    hints=[
        "In a loop over `sizes`, call `train`, keep both halves, and replace `x` by its code.",
        "`encoders + decoders[::-1]` unrolls the stack.",
    ],
    mistakes={
        "The decoders are in the order of training. The last one goes first.": _decoders_in_order,
        "Those are the encoders. The decoders follow them, in reverse.": (
            lambda x, sizes, train: _greedy(x, sizes, train)[: len(sizes)]
        ),
    },
)

deep_gradients = Exercise(
    _deep_gradients,
    _unrolled,
    hints=[
        "Go forward, keeping every layer's activations in a list `a` that starts with `x`.",
        "Start from ∂J/∂a = (x̂ − x)/n. Then apply the three equations from the last layer down.",
    ],
    mistakes={
        "The gradients are listed from the last layer. Reverse the list.": (
            lambda x, layers: _deep_gradients(x, layers)[::-1]
        ),
        "The 1/n is missing.": (
            lambda x, layers: [(len(x) * W, len(x) * b) for W, b in _deep_gradients(x, layers)]
        ),
    },
    praise="That is backpropagation for any depth.",
)
