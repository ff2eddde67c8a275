"""Sparse autoencoders, each trained on the code of the one before."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mossae_lab.maths.network import Network, forward
from mossae_lab.models.autoencoder import EncoderDecoder, untrained_autoencoder
from mossae_lab.models.input_range import Range
from mossae_lab.models.parameters import require_count, require_layer_sizes, seeded
from mossae_lab.models.training import Recipe, Step, descend


class StackedSparseAutoencoder(EncoderDecoder):
    """Greedy layers, then fine-tuning of the whole encoder and decoder, all without labels.

    Fine-tuning minimises reconstruction error and weight decay, with no sparsity term. The
    parameters that are not listed are ``SparseAutoencoder``'s, and apply to every layer.

    Parameters
    ----------
    layer_sizes : the number of units in each encoder layer.
    epochs : for each greedy layer.
    finetune_epochs : for the whole network. None chooses as for ``epochs``; 0 leaves it out.
    decoder : the activation of the last layer, which rebuilds the input.

    Attributes
    ----------
    coefs_, intercepts_ : the encoder's layers, then the decoder's.
    loss_curves_ : a list of each epoch's loss, for each greedy layer and then for fine-tuning.
    loss_curve_ : the last of those.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> stack = ml.StackedSparseAutoencoder((32, 16), random_state=0).fit(X)
    >>> [code.shape for code in stack.codes(X)]
    [(1797, 32), (1797, 16)]
    """

    def __init__(
        self,
        layer_sizes: Sequence[int] = (200, 100),
        *,
        sparsity_target: float = 0.2,
        sparsity_weight: float = 0.1,
        weight_decay: float = 1e-4,
        noise: float = 0.0,
        decoder: str = "sigmoid",
        epochs: int | None = None,
        finetune_epochs: int | None = None,
        batch_size: int = 256,
        learning_rate: float | None = None,
        solver: str = "adam",
        input_range: Range | None = None,
        random_state: Any = None,
    ):
        self.layer_sizes = layer_sizes
        self.sparsity_target = sparsity_target
        self.sparsity_weight = sparsity_weight
        self.weight_decay = weight_decay
        self.noise = noise
        self.decoder = decoder
        self.epochs = epochs
        self.finetune_epochs = finetune_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.solver = solver
        self.input_range = input_range
        self.random_state = random_state

    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_layer_sizes(self.layer_sizes)
        if self.finetune_epochs is not None:
            require_count("finetune_epochs", self.finetune_epochs, least=0)
        rows, rng = self._start(X), seeded(self.random_state)
        self.loss_curves_: list[list[float]] = []
        yield from self._greedy_steps(rows, rng)
        if self.finetune_epochs != 0:
            whole = self._hold(Network.of(self.coefs_, self.intercepts_, self.activations_))
            (recipe, scale), curve = self._fine_tuning(), self._new_curve()
            yield from descend(
                whole, rows, recipe, rng, curve, stage="Fine-tuning", rate_scale=scale
            )
        self._finish(rows)

    def _fine_tuning(self) -> tuple[Callable[[], Recipe], float]:
        """Its recipe, and its share of the usual learning rate."""
        return partial(self._recipe, epochs=self.finetune_epochs, sparsity_weight=0.0), 0.5

    def _finish(self, rows: np.ndarray) -> None:
        """Measure whatever depends on the trained layers."""

    def _greedy_steps(self, x: np.ndarray, rng: np.random.Generator) -> Iterator[Step]:
        """Train a sparse autoencoder on x, nest it inside the stack, and repeat on its code."""
        self.coefs_, self.intercepts_, self.activations_ = [], [], []
        for depth, size in enumerate(self.layer_sizes):
            activations = ["sigmoid", self.decoder if depth == 0 else "sigmoid"]
            layer = untrained_autoencoder(x, size, activations, self._recipe().sparsity_target, rng)
            self.coefs_[depth:depth] = layer.W
            self.intercepts_[depth:depth] = layer.b
            self.activations_[depth:depth] = activations
            stage = f"Layer {depth + 1}"
            yield from descend(layer, x, self._recipe, rng, self._new_curve(), stage=stage)
            x = forward(self._layers(slice(depth, depth + 1), x.dtype), x)[1]

    def _new_curve(self) -> list[float]:
        self.loss_curve_ = []
        self.loss_curves_.append(self.loss_curve_)
        return self.loss_curve_
