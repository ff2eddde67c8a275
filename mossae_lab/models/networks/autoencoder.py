"""Autoencoders with one hidden layer, and what every autoencoder does once it is trained."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths.activations import Activation, function_of, is_bounded, logit
from mossae_lab.maths.losses import squared_error
from mossae_lab.maths.network import Activations, Layers, Network, forward, random_weights
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.networks.input_range import Range, from_unit, settle_range, to_unit
from mossae_lab.models.networks.stages import Stage, checked, layer_stages
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, StepwiseEstimator, descend
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import PREFER_FLOAT32, require, require_count, seeded

DECODERS = ("sigmoid", "linear")


class EncoderDecoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StepwiseEstimator):
    """The first half of ``coefs_`` and ``intercepts_`` encodes, and the second half decodes."""

    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]
    activations_: list[str | Activation]
    input_range: Range | None
    decoder: str

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every encoder layer's activations, from the first to the deepest."""
        check_is_fitted(self)
        X = to_unit(validate_data(self, X, dtype=PREFER_FLOAT32, reset=False), self.input_range_)
        return forward(self._layers(slice(len(self.coefs_) // 2), X.dtype), X)[1:]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The (deepest) code of each row."""
        return self.codes(X)[-1]

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The image that each code stands for, in the units of the training data."""
        check_is_fitted(self)
        code = check_array(X, dtype=PREFER_FLOAT32)
        decoder = self._layers(slice(len(self.coefs_) // 2, None), code.dtype)
        if code.shape[1] != len(decoder.W[0]):
            raise ValueError(f"X has {code.shape[1]} columns, but a code has {len(decoder.W[0])}.")
        return from_unit(forward(decoder, code)[-1], self.input_range_)

    def reconstruct(self, X: ArrayLike) -> np.ndarray:
        """Each row, encoded and decoded again."""
        return EncoderDecoder.inverse_transform(self, self.codes(X)[-1])

    def repair(self, X: ArrayLike, hidden: ArrayLike, passes: int = 2) -> np.ndarray:
        """``X``, with the pixels where ``hidden`` is True rebuilt from the others.

        ``hidden`` is one row for all the images, or a row for each. A model that was trained with
        ``BlockNoise`` does this best. The first pass starts from the mean image and gives a blurred
        average of what might be there; each further pass starts from the last, and is sharper.
        """
        check_is_fitted(self, "mean_", msg="Fit this %(name)s first: repair needs the mean image.")
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, reset=False)
        hidden, shapes = np.asarray(hidden, bool), (rows.shape, rows.shape[1:])
        require("hidden's shape", hidden.shape, hidden.shape in shapes, "X's, or one row's")
        require_count("passes", passes)
        guess = np.where(hidden, self.mean_, rows)
        for _ in range(passes):
            guess = np.where(hidden, self.reconstruct(guess), rows)
        return guess

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Minus the reconstruction loss (1/2n) Σ‖x̂ − x‖², in 0…1 units: higher is better."""
        both = self.reconstruct(X), check_array(X, dtype=PREFER_FLOAT32)
        return -squared_error(*(to_unit(rows, self.input_range_) for rows in both))[0]

    def _start(self, X: ArrayLike) -> np.ndarray:
        """Check the training rows, settle their range, and return them in 0…1."""
        require("decoder", self.decoder, self.decoder in DECODERS, "'sigmoid' or 'linear'")
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, order="C")
        self.input_range_ = self._range_of(rows)
        self.mean_ = rows.mean(axis=0)
        self.loss_curve_: list[float] = []
        return to_unit(rows, self.input_range_)

    def _range_of(self, rows: np.ndarray) -> Range:
        return settle_range(rows, self.input_range, self.decoder)

    def _expose(self, net: Layers) -> None:
        """Show the network's own arrays as attributes, so that they follow its training."""
        self.coefs_, self.intercepts_, self.activations_ = net.W, net.b, list(net.activations)

    def _layers(self, which: slice, dtype: np.dtype) -> Layers:
        parts = self.coefs_[which], self.intercepts_[which]
        W, b = ([array.astype(dtype, copy=False) for array in part] for part in parts)
        return Layers(W, b, self.activations_[which])

    @property
    def _n_features_out(self) -> int:
        return len(self.coefs_[len(self.coefs_) // 2])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def untrained_autoencoder(
    X: np.ndarray, stage: Stage, decoder: str, rng: np.random.Generator
) -> Network:
    """Random weights, with biases that centre each unit and rebuild the mean row.

    A unit that stays within 0…1 starts at ρ, or at ½ if it has no penalty. Others start at z = 0.
    """
    W1 = random_weights(X.shape[1], stage.n_hidden, rng).astype(X.dtype)
    W2 = W1.T
    f, z = function_of(stage.activation), np.zeros(stage.n_hidden)
    rho = stage.sparsity_target if stage.penalty else 0.5
    if stage.activation == "sigmoid":
        z += logit(rho)
    elif is_bounded(stage.activation):
        grid = np.linspace(-10, 10, 20_001)
        z += grid[np.abs(f(grid.copy()) - rho).argmin()]
    mean_image = X.mean(axis=0)
    b1 = z - mean_image @ W1
    b2 = (logit(mean_image) if decoder == "sigmoid" else mean_image) - f(z) @ W2
    return Network.of([W1, W2], [b1, b2], [stage.activation, decoder])


def random_network(
    shapes: list[tuple[int, int]],
    activations: Activations,
    mean: np.ndarray,
    rng: np.random.Generator,
) -> Network:
    """Random weights of these shapes, with biases that centre the first layer on the mean row."""
    W = [random_weights(*shape, rng).astype(mean.dtype) for shape in shapes]
    return Network.of(W, [-mean @ W[0], *(np.zeros(n) for _, n in shapes[1:])], activations)


class Autoencoder(EncoderDecoder):
    """Learns a code h = f(xW₁ + b₁) from which x̂ = g(hW₂ + b₂) rebuilds the input.

    It minimises J = (1/2n) Σ‖x̂ − x‖² + (λ/2)(‖W₁‖² + ‖W₂‖²). Training runs in float64 if ``X``
    is float64, and otherwise in float32, which is twice as fast.

    Parameters
    ----------
    n_hidden : the number of hidden units, k.
    activation : f: "sigmoid", "tanh", "relu", "linear", or an ``Activation`` of your own.
    decoder : g: "sigmoid" or "linear".
    penalty, sparsity_target, sparsity_weight : as for ``SparseAutoencoder``. None is no penalty.
    weight_decay : λ.
    noise : the share of inputs hidden at each step, or a ``BlockNoise``; the target stays clean.
    epochs : passes over the data (iterations, for L-BFGS). None is 20, or more on a small set,
        to make at least 400 steps.
    batch_size : the most rows in a step. L-BFGS always takes them all.
    learning_rate : η. None takes it from the spread of the data.
    anneal : whether η falls to zero over the second half of training.
    solver : "adam", "sgd" (with momentum) or "lbfgs".
    input_range : the values of black and white. None takes the first of 0…1, −1…1 and 0…255 that
        holds the data; else its extremes, or no scaling with a linear decoder.
    random_state : seeds the first weights, the batches and the noise.

    Attributes
    ----------
    coefs_ : [W₁ (d, k), W₂ (k, d)], for inputs scaled to 0…1.
    intercepts_ : [b₁ (k,), b₂ (d,)].
    input_range_ : (low, high).
    mean_ : the mean training row.
    loss_curve_ : the mean of J over each epoch.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> model = ml.Autoencoder(16, random_state=0).fit(X)
    >>> model.transform(X).shape, model.reconstruct(X).shape
    ((1797, 16), (1797, 64))
    """

    def __init__(
        self,
        n_hidden: int = 64,
        *,
        activation: str | Activation = "sigmoid",
        decoder: str = "sigmoid",
        penalty: str | Penalty | None = None,
        sparsity_target: float = 0.1,
        sparsity_weight: float | None = None,
        weight_decay: float = 1e-4,
        noise: float | BlockNoise = 0.0,
        epochs: int | None = None,
        batch_size: int = 256,
        learning_rate: float | None = None,
        anneal: bool = True,
        solver: str = "adam",
        input_range: Range | None = None,
        random_state: Any = None,
    ):
        self.n_hidden = n_hidden
        self.activation = activation
        self.decoder = decoder
        self.penalty = penalty
        self.sparsity_target = sparsity_target
        self.sparsity_weight = sparsity_weight
        self.weight_decay = weight_decay
        self.noise = noise
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.solver = solver
        self.input_range = input_range
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        shared = Stage(
            solver=self.solver,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            anneal=self.anneal,
        )
        (stage,) = layer_stages(self, shared, [self.n_hidden], default_weight=1.0)
        return [stage._replace(name=shared.name)]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        rows, rng = self._start(X), seeded(self.random_state)
        stage = self._stage(0, len(rows))
        net = untrained_autoencoder(rows, checked(stage()), self.decoder, rng)
        self._expose(net)
        return descend(net, Task(rows, rng), stage, self.loss_curve_)


class SparseAutoencoder(Autoencoder):
    """An autoencoder whose units are each penalised unless inactive on most inputs.

    J = (1/2n) Σ‖x̂ − x‖² + β Σⱼ KL(ρ ‖ ρ̂ⱼ) + (λ/2)(‖W₁‖² + ‖W₂‖²), where ρ̂ⱼ is unit j's mean
    activation over the batch. The other parameters and the attributes are ``Autoencoder``'s.

    Parameters
    ----------
    sparsity_target : ρ, between 0 and 1.
    sparsity_weight : β. None is 1, or 0.03 for "l1". Zero gives the plain autoencoder.
    penalty : what β multiplies. "kl" is the term above, for activations within 0…1; "l1" is
        (1/n) Σ|h|; "auto" is the first of these that fits the activation. A function g(h) of the
        batch's codes (n, k) must return J and ∂J/∂h, and is checked as fitting starts.

    References
    ----------
    Ng (2011), *Sparse autoencoder*, CS294A lecture notes, Stanford.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> model = ml.SparseAutoencoder(32, sparsity_target=0.1, random_state=0).fit(X)
    >>> round(float(model.transform(X).mean()), 1)
    0.1
    """

    def __init__(
        self,
        n_hidden: int = 196,
        sparsity_target: float = 0.1,
        sparsity_weight: float | None = None,
        weight_decay: float = 1e-3,
        epochs: int | None = None,
        batch_size: int = 256,
        learning_rate: float | None = None,
        solver: str = "adam",
        random_state: Any = None,
        *,
        activation: str | Activation = "sigmoid",
        penalty: str | Penalty | None = "auto",
        decoder: str = "sigmoid",
        noise: float | BlockNoise = 0.0,
        anneal: bool = True,
        input_range: Range | None = None,
    ):
        self.n_hidden = n_hidden
        self.sparsity_target = sparsity_target
        self.sparsity_weight = sparsity_weight
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.solver = solver
        self.random_state = random_state
        self.activation = activation
        self.penalty = penalty
        self.decoder = decoder
        self.noise = noise
        self.anneal = anneal
        self.input_range = input_range
