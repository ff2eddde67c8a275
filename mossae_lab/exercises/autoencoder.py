"""Lesson 01's exercises."""

import numpy as np

from mossae_lab.exercises.checker import Exercise
from mossae_lab.maths.activations import sigmoid

Array = np.ndarray


def _rebuild(x: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> Array:
    h = sigmoid(x @ W1 + b1)
    return sigmoid(h @ W2 + b2)


def _loss(x_hat: Array, x: Array) -> float:
    return ((x_hat - x) ** 2).sum() / (2 * len(x))


def _decoder_gradient(x: Array, h: Array, x_hat: Array) -> Array:
    delta2 = (x_hat - x) / len(x) * x_hat * (1 - x_hat)
    return h.T @ delta2


def _encoder_gradient(x: Array, h: Array, delta2: Array, W2: Array) -> Array:
    delta1 = (delta2 @ W2.T) * h * (1 - h)
    return x.T @ delta1


def _gradients(x: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> tuple[Array, ...]:
    h = sigmoid(x @ W1 + b1)
    x_hat = sigmoid(h @ W2 + b2)
    delta2 = (x_hat - x) / len(x) * x_hat * (1 - x_hat)
    delta1 = (delta2 @ W2.T) * h * (1 - h)
    return x.T @ delta1, delta1.sum(axis=0), h.T @ delta2, delta2.sum(axis=0)


def _biases_averaged(gradients: tuple[Array, ...], n: int) -> tuple[Array, ...]:
    return tuple(g / n if g.ndim == 1 else g for g in gradients)


rebuild = Exercise(
    _rebuild,
    ["nd", "-dk", "-k", "-kd", "-d"],
    hints=["Rows are samples, so the weights go on the right: `x @ W1`.", "Use `sigmoid` twice."],
    mistakes={
        "The decoder's sigmoid is missing.": lambda x, W, b, V, c: sigmoid(x @ W + b) @ V + c,
        "The encoder's sigmoid is missing.": lambda x, W, b, V, c: sigmoid((x @ W + b) @ V + c),
        "The biases are missing.": lambda x, W, b, V, c: sigmoid(sigmoid(x @ W) @ V),
        "That is the code h. Decode it too.": lambda x, W, b, V, c: sigmoid(x @ W + b),
    },
)

loss = Exercise(
    _loss,
    ["nd", "nd"],
    hints=["Add up the squares of every pixel of every row, then divide by 2n.", "n is `len(x)`."],
    mistakes={
        "You averaged over the pixels too. Sum over pixels, and average over rows.": (
            lambda x_hat, x: ((x_hat - x) ** 2).mean() / 2
        ),
        "Divide by the number of rows.": lambda x_hat, x: ((x_hat - x) ** 2).sum() / 2,
    },
)

decoder_gradient = Exercise(
    _decoder_gradient,
    ["nd", "nk", "nd"],
    hints=[
        "First δ₂: the error (x̂ − x)/n, times the slope x̂(1 − x̂), entry by entry.",
        "W₂ has shape (k, d). Only one product of h (n, k) and δ₂ (n, d) has that shape.",
    ],
    mistakes={
        "The sigmoid's slope x̂(1 − x̂) is missing.": lambda x, h, o: h.T @ (o - x) / len(x),
        "The 1/n is missing.": lambda x, h, o: h.T @ ((o - x) * o * (1 - o)),
        "x̂ has been through the sigmoid already, so its slope is just x̂(1 − x̂).": (
            lambda x, h, o: h.T @ ((o - x) * sigmoid(o) * (1 - sigmoid(o))) / len(x)
        ),
    },
)

encoder_gradient = Exercise(
    _encoder_gradient,
    ["nd", "nk", "-nd", "-kd"],
    hints=[
        "Send δ₂ back through the decoder's weights: `delta2 @ W2.T`.",
        "Multiply by the slope h(1 − h) to get δ₁. Then do as you did for W₂, with x as the input.",
    ],
    mistakes={
        "The hidden units' slope h(1 − h) is missing.": lambda x, h, d, W: x.T @ (d @ W.T),
        "δ₂ holds the 1/n already, so do not divide again.": (
            lambda x, h, d, W: _encoder_gradient(x, h, d, W) / len(x)
        ),
        "That is δ₁. One product remains.": lambda x, h, d, W: (d @ W.T) * h * (1 - h),
    },
    praise="That is backpropagation: a deeper network only repeats this step.",
)

gradients = Exercise(
    _gradients,
    ["nd", "-dk", "-k", "-kd", "-d"],
    hints=[
        "Go forward to get h and x̂, and then back to get δ₂ and δ₁.",
        "Exercises 3 and 4 give the matrices. A bias's gradient is its δ, summed over `axis=0`.",
    ],
    mistakes={
        "δ holds the 1/n already, so a bias's gradient is its sum over the rows, not its mean.": (
            lambda x, *weights: _biases_averaged(_gradients(x, *weights), len(x))
        ),
        "The 1/n is missing from δ₂.": lambda x, *w: [len(x) * g for g in _gradients(x, *w)],
    },
    praise="That is all that an autoencoder needs in order to learn.",
)
