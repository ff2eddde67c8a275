"""Greedy layer-wise training: a deep autoencoder from shallow ones."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import numpy as np

from mossae_lab.maths.network import Layers

TrainAutoencoder = Callable[[np.ndarray, int], Generator[Any, None, Layers]]


def greedy_stack(x: np.ndarray, layer_sizes: Sequence[int], train: TrainAutoencoder) -> Iterator:
    """Train an autoencoder on x, the next on its code, and so on.

    ``train(h, k)`` yields the steps of an autoencoder of k units on h, and returns it.
    """
    h = x
    for k in layer_sizes:
        autoencoder = yield from train(h, k)
        f, W, b = autoencoder.f[0], autoencoder.W[0], autoencoder.b[0]
        h = f(h @ W + b)  # the decoder is set aside, and the code is the next input


def unroll(autoencoders: Sequence[Layers]) -> Layers:
    """One deep autoencoder: the encoders in order, and then the decoders in reverse."""
    halves = [(net, 0) for net in autoencoders] + [(net, 1) for net in reversed(autoencoders)]
    return Layers(
        [net.W[half] for net, half in halves],
        [net.b[half] for net, half in halves],
        [net.activations[half] for net, half in halves],
    )
