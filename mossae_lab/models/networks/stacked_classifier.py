"""A stack of sparse autoencoders with a softmax on top, fine-tuned on the labels."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import Activation
from mossae_lab.maths.losses import cross_entropy
from mossae_lab.maths.network import Layers, Network, forward
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.maths.stack import unroll
from mossae_lab.models.labels import encode_labels
from mossae_lab.models.networks.autoencoder import untrained_autoencoder
from mossae_lab.models.networks.input_range import Range, settle_range, to_unit
from mossae_lab.models.networks.softmax import SoftmaxOutput, SoftmaxRegression
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder, pretrain
from mossae_lab.models.networks.stages import PerLayer, Stage, checked, layer_stages
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, descend
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import (
    PREFER_FLOAT32,
    require,
    require_count,
    require_layer_sizes,
    seeded,
)


class StackedAutoencoderClassifier(SoftmaxOutput):
    """Pre-trains layers on every row, fits a softmax head, then fine-tunes all on the labels.

    A row whose label is -1 (or ``None`` among strings) serves for pre-training only. The
    parameters that are not listed are ``StackedSparseAutoencoder``'s.

    Parameters
    ----------
    layer_sizes : the number of units in each hidden layer.
    sparsity_weight : β. None is 0.3, or 0.009 for "l1".
    epochs : of pre-training, for each layer. 0 starts from random weights.
    finetune_epochs : of supervised training. None is 30, or more on a small set; 0 leaves the
        layers as pre-training made them.
    weight_decay, finetune_decay : λ in pre-training, and in the two supervised stages.
    noise : the share of inputs hidden at each step of pre-training and of fine-tuning.

    Attributes
    ----------
    coefs_, intercepts_, activations_ : the hidden layers, then the head, for inputs scaled to 0…1.
    classes_ : the labels, sorted.
    input_range_ : (low, high).
    loss_curve_ : the mean cross-entropy and decay over each supervised epoch.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> train, test = ml.load_dataset("digits").split()
    >>> y = train.y.copy()
    >>> y[300:] = -1
    >>> model = ml.StackedAutoencoderClassifier((64,), random_state=0).fit(train.X, y)
    >>> model.score(test.X, test.y) > 0.8
    True
    """

    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]
    loss_curve_: list[float]

    def __init__(
        self,
        layer_sizes: Sequence[int] = (200, 200),
        *,
        activation: PerLayer[str | Activation] = "sigmoid",
        penalty: PerLayer[str | Penalty | None] = "auto",
        sparsity_target: PerLayer[float] = 0.1,
        sparsity_weight: PerLayer[float | None] = None,
        weight_decay: PerLayer[float] = 1e-4,
        finetune_decay: float = 1e-5,
        noise: PerLayer[float | BlockNoise] = 0.25,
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
        self.finetune_decay = finetune_decay
        self.noise = noise
        self.epochs = epochs
        self.finetune_epochs = finetune_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.solver = solver
        self.input_range = input_range
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        shared = Stage(
            solver=self.solver,
            epochs=self.epochs or (5 if n_rows > 20_000 else None),  # fine-tuning makes up for it
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
        )
        first, *deeper = layer_stages(self, shared, self.layer_sizes, default_weight=0.3)
        # The head alone is a start for fine-tuning, and strong decay leaves more to learn from.
        head_decay = 1e-4 if self.finetune_epochs == 0 else 1e-2
        head = Stage("Softmax head", "lbfgs", weight_decay=head_decay, tol=1e-4)
        fine_tuning = first._replace(
            name="Fine-tuning",
            epochs=self.finetune_epochs,
            default_epochs=30,
            sparsity_weight=0.0,
            weight_decay=self.finetune_decay,
        )
        return [first, *deeper, head, fine_tuning]

    @reproducible
    def fit_steps(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        stack: StackedSparseAutoencoder | None = None,
    ) -> Iterator[Step]:
        """A fitted ``stack``, here or in ``fit``, takes the place of pre-training. It is copied."""
        require_layer_sizes(self.layer_sizes)
        for name in ("epochs", "finetune_epochs"):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name), least=0)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, order="C")
        self.classes_, y = encode_labels(rows, y, semi_supervised=True)
        rng, n_rows = seeded(self.random_state), len(rows)
        if stack is None:
            self.input_range_ = settle_range(rows, self.input_range, "sigmoid")
        else:
            self._copy_encoder(stack, rows)
        x = to_unit(rows, self.input_range_)
        if stack is None:
            yield from self._pretrain(x, rng)
        if (y == UNLABELLED).any():
            x, y = x[y != UNLABELLED], y[y != UNLABELLED]
        yield from self._fit_head(x, y, self.stages(n_rows)[-2])
        if self.finetune_epochs != 0:
            net = Network.of(self.coefs_, self.intercepts_, self.activations_)
            self.coefs_, self.intercepts_, self.loss_curve_ = net.W, net.b, []
            task = Task(x, rng, y, cross_entropy)
            yield from descend(net, task, self._stage(-1, n_rows), self.loss_curve_)

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every hidden layer's activations, from the first to the deepest."""
        check_is_fitted(self)
        return self._forward(validate_data(self, X, dtype=PREFER_FLOAT32, reset=False))[1:-1]

    def _pretrain(self, x: np.ndarray, rng: np.random.Generator) -> Iterator[Step]:
        def expose(autoencoders: list[Network], curve: list[float]) -> None:
            self._set_encoder(unroll(autoencoders))
            self.loss_curve_ = curve

        if self.epochs == 0:
            untrained = []
            for stage in self.stages(len(x))[:-2]:
                plain = checked(stage)._replace(penalty=None)
                untrained.append(untrained_autoencoder(x, plain, "sigmoid", rng))
                x = forward(untrained[-1], x[:1000])[1]
            expose(untrained, [])
            return
        own_rng, stages = seeded(int(rng.integers(2**31))), partial(self.stages, len(x))
        yield from pretrain(x, self.layer_sizes, "sigmoid", stages, own_rng, expose)

    def _copy_encoder(self, stack: StackedSparseAutoencoder, rows: np.ndarray) -> None:
        check_is_fitted(stack)
        W = [layer.astype(rows.dtype) for layer in stack.coefs_]
        b = [layer.astype(rows.dtype) for layer in stack.intercepts_]
        sizes, wanted = (len(W[0]), *map(len, b[: len(b) // 2])), (rows.shape[1], *self.layer_sizes)
        require("the stack's shape", sizes, sizes == wanted, f"{wanted}, as for this classifier")
        self.input_range_ = stack.input_range_
        self._set_encoder(Layers(W, b, stack.activations_))

    def _set_encoder(self, autoencoder: Layers) -> None:
        """Its first half, under a head that finds every class equally likely."""
        depth = len(autoencoder.W) // 2
        W, b = autoencoder.W[:depth], autoencoder.b[:depth]
        self.coefs_ = [*W, np.zeros((len(b[-1]), len(self.classes_)), W[0].dtype)]
        self.intercepts_ = [*b, np.zeros(len(self.classes_), W[0].dtype)]
        self.activations_ = [*autoencoder.activations[:depth], "linear"]

    def _fit_head(self, x: np.ndarray, y: np.ndarray, stage: Stage) -> Iterator[Step]:
        head = SoftmaxRegression(stage.weight_decay, solver=stage.solver, tol=stage.tol)
        steps = head.fit_steps(forward(self._layers(), x)[-2], y)
        self.coefs_[-1], self.intercepts_[-1] = head.coef_.T, head.intercept_
        self.loss_curve_ = head.loss_curve_
        return (step._replace(stage=stage.name) for step in steps)

    def _layers(self) -> Layers:
        return Layers(self.coefs_, self.intercepts_, self.activations_)

    def _forward(self, X: np.ndarray) -> list[np.ndarray]:
        return forward(self._layers(), to_unit(X, self.input_range_))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._forward(X)[-1]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")
