"""A stack of sparse autoencoders with a softmax on top, fine-tuned on the labels."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.losses import cross_entropy
from mossae_lab.maths.network import Layers, Network, forward
from mossae_lab.models.autoencoder import untrained_autoencoder
from mossae_lab.models.input_range import Range, settle_range, to_unit
from mossae_lab.models.labels import encode_labels
from mossae_lab.models.parameters import (
    PREFER_FLOAT32,
    require,
    require_count,
    require_layer_sizes,
    seeded,
)
from mossae_lab.models.softmax import SoftmaxOutput, SoftmaxRegression
from mossae_lab.models.stacked import StackedSparseAutoencoder
from mossae_lab.models.training import Step, descend


class StackedAutoencoderClassifier(SoftmaxOutput):
    """Pre-trains layers on every row, fits a softmax head, then fine-tunes all on the labels.

    A row whose label is -1 (or ``None`` among strings) serves for pre-training only. The
    parameters that are not listed are ``SparseAutoencoder``'s.

    Parameters
    ----------
    layer_sizes : the number of units in each hidden layer.
    epochs : of pre-training, for each layer. 0 starts from random weights.
    finetune_epochs : of supervised training. None is 30, or more on a small set; 0 leaves the
        layers as pre-training made them.
    weight_decay, finetune_decay : λ in pre-training, and in the two supervised stages.
    noise : the share of inputs hidden at each step of pre-training and of fine-tuning.

    Attributes
    ----------
    coefs_, intercepts_ : the hidden layers, then the head, for inputs scaled to 0…1.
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

    def __init__(
        self,
        layer_sizes: Sequence[int] = (200, 200),
        *,
        sparsity_target: float = 0.1,
        sparsity_weight: float = 0.3,
        weight_decay: float = 1e-4,
        finetune_decay: float = 1e-5,
        noise: float = 0.25,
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
        self.finetune_decay = finetune_decay
        self.noise = noise
        self.epochs = epochs
        self.finetune_epochs = finetune_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.solver = solver
        self.input_range = input_range
        self.random_state = random_state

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
        rows, rng = (
            validate_data(self, X, dtype=PREFER_FLOAT32, order="C"),
            seeded(self.random_state),
        )
        self.classes_, codes = encode_labels(rows, y, semi_supervised=True)
        if stack is None and self.epochs != 0:
            stack = self._stack(len(rows), rng)
            yield from stack.fit_steps(rows)

        depth = len(self.layer_sizes)
        if stack is None:
            self.input_range_ = settle_range(rows, self.input_range, "sigmoid")
            W, b = self._random_layers(to_unit(rows, self.input_range_), rng)
        else:
            check_is_fitted(stack)
            self.input_range_ = stack.input_range_
            W = [layer.astype(rows.dtype) for layer in stack.coefs_[: len(stack.coefs_) // 2]]
            b = stack.intercepts_[: len(W)]
            sizes, wanted = (len(W[0]), *map(len, b)), (rows.shape[1], *self.layer_sizes)
            require(
                "the stack's shape", sizes, sizes == wanted, f"{wanted}, as for this classifier"
            )

        if (codes == UNLABELLED).any():
            rows, codes = rows[codes != UNLABELLED], codes[codes != UNLABELLED]
        rows = to_unit(rows, self.input_range_)
        code = forward(Network.of(W, b, ["sigmoid"] * depth), rows)[-1]
        # The head alone is a start for fine-tuning, and a timid one leaves more to learn from.
        head = SoftmaxRegression(1e-4 if self.finetune_epochs == 0 else 1e-2, tol=1e-4)
        yield from (step._replace(stage="Softmax head") for step in head.fit_steps(code, codes))

        net = Network.of([*W, head.coef_.T], [*b, head.intercept_], self._activations(depth))
        self.coefs_, self.intercepts_, self.loss_curve_ = net.W, net.b, head.loss_curve_
        if self.finetune_epochs != 0:
            self.loss_curve_ = []
            recipe = partial(
                self._recipe,
                epochs=self.finetune_epochs,
                usual_epochs=30,
                sparsity_weight=0.0,
                weight_decay=self.finetune_decay,
            )
            yield from descend(
                net,
                rows,
                recipe,
                rng,
                self.loss_curve_,
                stage="Fine-tuning",
                target=codes,
                misfit=cross_entropy,
            )

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every hidden layer's activations, from the first to the deepest."""
        check_is_fitted(self)
        return self._forward(validate_data(self, X, dtype=PREFER_FLOAT32, reset=False))[1:-1]

    def _stack(self, n_rows: int, rng: np.random.Generator) -> StackedSparseAutoencoder:
        stack = StackedSparseAutoencoder()
        stack.set_params(**{k: v for k, v in vars(self).items() if k in vars(stack)})
        # Fine-tuning makes up for short pre-training on a large set.
        epochs = self.epochs or (5 if n_rows > 20_000 else None)
        seed = int(rng.integers(2**31))
        return stack.set_params(epochs=epochs, finetune_epochs=0, random_state=seed)

    def _random_layers(self, x: np.ndarray, rng: np.random.Generator) -> tuple[list, list]:
        W, b = [], []
        for size in self.layer_sizes:
            layer = untrained_autoencoder(x, size, ["sigmoid", "sigmoid"], 0.5, rng)
            W.append(layer.W[0])
            b.append(layer.b[0])
            x = forward(layer, x[:1000])[1]
        return W, b

    @staticmethod
    def _activations(depth: int) -> list[str]:
        return ["sigmoid"] * depth + ["linear"]

    def _forward(self, X: np.ndarray) -> list[np.ndarray]:
        net = Layers(self.coefs_, self.intercepts_, self._activations(len(self.coefs_) - 1))
        return forward(net, to_unit(X, self.input_range_))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._forward(X)[-1]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")
