"""Sparse autoencoders, each trained on the code of the one before."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mossae_lab.maths.activations import Activation, is_bounded
from mossae_lab.maths.network import Layers, Network
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.maths.stack import greedy_stack, unroll
from mossae_lab.models.networks.autoencoder import EncoderDecoder, untrained_autoencoder
from mossae_lab.models.networks.input_range import Range
from mossae_lab.models.networks.stages import PerLayer, Stage, checked, layer_stages
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, descend
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import require_count, require_layer_sizes, seeded


def pretrain(
    x: np.ndarray,
    layer_sizes: Sequence[int],
    decoder: str,
    stages: Callable[[], list[Stage]],
    rng: np.random.Generator,
    on_layer: Callable[[list[Network], list[float]], None],
) -> Iterator[Step]:
    """The steps of ``greedy_stack``, with one of the first ``stages()`` for each layer.

    As a layer starts, ``on_layer`` gets the autoencoders so far, and the new one's loss curve.
    """
    autoencoders: list[Network] = []
    layers = [checked(stage) for stage in stages()[: len(layer_sizes)]]
    decoders = [decoder, *("sigmoid" if is_bounded(s.activation) else "linear" for s in layers)]

    def train(h: np.ndarray, n_hidden: int) -> Generator[Step, None, Network]:
        depth, curve = len(autoencoders), list[float]()
        net = untrained_autoencoder(h, checked(stages()[depth]), decoders[depth], rng)
        autoencoders.append(net)
        on_layer(autoencoders, curve)
        yield from descend(net, Task(h, rng), lambda: stages()[depth], curve)
        return net

    return greedy_stack(x, layer_sizes, train)


class StackedSparseAutoencoder(EncoderDecoder):
    """Greedy layers, then fine-tuning of the whole encoder and decoder, all without labels.

    Fine-tuning minimises reconstruction error and weight decay, with no sparsity term. The
    parameters that are not listed are ``SparseAutoencoder``'s. ``activation``, ``penalty``,
    ``sparsity_target``, ``sparsity_weight``, ``weight_decay`` and ``noise`` take one value, or one
    for each layer; fine-tuning has the first layer's.

    Parameters
    ----------
    layer_sizes : the number of units in each encoder layer.
    sparsity_weight : β. None is 0.1, or 0.003 for "l1".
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
        activation: PerLayer[str | Activation] = "sigmoid",
        penalty: PerLayer[str | Penalty | None] = "auto",
        sparsity_target: PerLayer[float] = 0.2,
        sparsity_weight: PerLayer[float | None] = None,
        weight_decay: PerLayer[float] = 1e-4,
        noise: PerLayer[float | BlockNoise] = 0.0,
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
        self.activation = activation
        self.penalty = penalty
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

    def stages(self, n_rows: int) -> list[Stage]:
        layers = self._layer_stages(default_weight=0.1)
        fine_tuning = layers[0]._replace(
            name="Fine-tuning", epochs=self.finetune_epochs, rate_scale=0.5, sparsity_weight=0.0
        )
        return [*layers, fine_tuning]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_layer_sizes(self.layer_sizes)
        if self.finetune_epochs is not None:
            require_count("finetune_epochs", self.finetune_epochs, least=0)
        rows, rng = self._start(X), seeded(self.random_state)
        self.loss_curves_: list[list[float]] = []
        yield from pretrain(
            rows,
            self.layer_sizes,
            self.decoder,
            lambda: self.stages(len(rows)),
            rng,
            lambda autoencoders, curve: self._begin_stage(unroll(autoencoders), curve),
        )
        if self.finetune_epochs != 0:
            whole = Network.of(self.coefs_, self.intercepts_, self.activations_)
            self._begin_stage(whole, [])
            yield from descend(whole, Task(rows, rng), self._stage(-1, len(rows)), self.loss_curve_)
        self._finish(rows)

    def _layer_stages(self, default_weight: float) -> list[Stage]:
        shared = Stage(
            solver=self.solver,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
        )
        return layer_stages(self, shared, self.layer_sizes, default_weight)

    def _begin_stage(self, net: Layers, curve: list[float]) -> None:
        self._expose(net)
        self.loss_curve_ = curve
        self.loss_curves_.append(curve)

    def _finish(self, rows: np.ndarray) -> None:
        """Measure whatever depends on the trained layers."""
