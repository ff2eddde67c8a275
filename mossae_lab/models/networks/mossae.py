"""The mixed-order stacked sparse autoencoder: several layers' codes, side by side."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mossae_lab.maths.activations import Activation, is_bounded
from mossae_lab.maths.fusion import fuse, level, loudness, standardise, unlevel
from mossae_lab.maths.network import forward
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.networks.input_range import Range, contrast_range, from_unit, spread_of
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder
from mossae_lab.models.networks.stages import (
    PerLayer,
    Stage,
    checked,
    is_per_layer,
    per_layer,
    require_below,
)
from mossae_lab.models.networks.user_functions import Penalty
from mossae_lab.parameters import (
    PREFER_FLOAT32,
    require,
    require_flag,
)

VARIANCE = 100  # of the scaled input
FINETUNE_STEPS = 100
DEEPER_DIVISORS = {"sparsity_weight": 25, "weight_decay": 10, "noise": 2}
LAYER_WEIGHT = 1 / 2  # of each fused layer, beside the one before


class MOSSAE(StackedSparseAutoencoder):
    """Greedy sparse layers, fine-tuned without labels. The features are several of them, joined.

    A deeper code has far less variance to rebuild than the images have, so the first layer's
    penalties would silence it: given one value, deeper layers get β/25, λ/10 and half the noise.
    Given one for each layer, they get just that. Fine-tuning is short and slow, with the first
    layer's sparsity term and a tenth of its λ, lest the narrowest layer teach the first to forget.
    Parameters that are not listed are ``StackedSparseAutoencoder``'s.

    Parameters
    ----------
    layer_sizes : the number of units in each encoder layer.
    fuse : the layers to join, counted from 1. It can be changed after fitting.
    scaling : whether each layer is standardised, through its logarithm if it stays within 0…1.
        False joins the bare activations. It can be changed after fitting.
    fusion_weights : a factor for each layer in ``fuse``. None gives layers 1, 2, 3 … the weights
        1, ½, ¼ … with ``scaling``, and 1 without. It can be changed after fitting.
    sparsity_weight : β. None is 1, or 0.03 for "l1".
    epochs : for each greedy layer. None is 20 or 150,000 rows' worth, whichever is less, but at
        least 400 steps and 4 epochs.
    finetune_epochs : None is enough for 100 steps, at a tenth of the usual rate. 0 leaves it out.
    input_range : the values that become 0 and 1. With the linear decoder, None scales the data to
        a total variance of 100, so that the penalties mean the same at any contrast and size.

    Attributes
    ----------
    coefs_, intercepts_ : the encoder's layers, then the decoder's, for the scaled inputs.
    code_means_, code_spreads_ : each layer's mean and spread, for standardising.

    References
    ----------
    Yang, Lin, Zhang and Yang (2019), *Image classification learning via unsupervised mixed-order
    stacked sparse autoencoder*, Journal of Computer Applications 39(12), 3420–3425.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> model = ml.MOSSAE((32, 16, 8), random_state=0).fit(X)
    >>> model.transform(X).shape, model.set_params(fuse=(1, 3)).transform(X).shape
    ((1797, 48), (1797, 40))
    """

    def __init__(
        self,
        layer_sizes: Sequence[int] = (256, 64, 32),
        fuse: Sequence[int] = (1, 2),
        *,
        scaling: bool = True,
        fusion_weights: PerLayer[float] | None = None,
        activation: PerLayer[str | Activation] = "sigmoid",
        penalty: PerLayer[str | Penalty | None] = "auto",
        sparsity_target: PerLayer[float] = 0.03,
        sparsity_weight: PerLayer[float | None] = None,
        weight_decay: PerLayer[float] = 1e-3,
        noise: PerLayer[float | BlockNoise] = 0.3,
        decoder: str = "linear",
        epochs: int | None = None,
        finetune_epochs: int | None = None,
        batch_size: int = 128,
        learning_rate: float | None = None,
        solver: str = "adam",
        input_range: Range | None = None,
        random_state: Any = None,
    ):
        self.layer_sizes = layer_sizes
        self.fuse = fuse
        self.scaling = scaling
        self.fusion_weights = fusion_weights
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

    @classmethod
    def as_published(cls, layer_sizes: Sequence[int] = (256, 64, 32), **settings: Any) -> Self:
        """Only what the paper states: sparse layers, fine-tuning, and the first two joined.

        It has no noise, standardising, weights or scaled input. Our excerpts give no ρ, β or λ, so
        every layer has ``StackedSparseAutoencoder``'s. ``settings`` replace any of these.
        """
        n = len(layer_sizes)
        plain = {"scaling": False, "noise": 0.0, "decoder": "sigmoid", "sparsity_target": 0.2}
        plain |= {"sparsity_weight": (0.1,) * n, "weight_decay": (1e-4,) * n}
        return cls(layer_sizes).set_params(**plain | settings)

    def stages(self, n_rows: int) -> list[Stage]:
        layers, epochs = self._layer_stages(default_weight=1.0), _default_epochs(n_rows)
        first, *deeper = (stage._replace(default_epochs=epochs) for stage in layers)
        for name, divisor in DEEPER_DIVISORS.items():
            if not is_per_layer(getattr(self, name)):
                deeper = [s._replace(**{name: getattr(s, name) / divisor}) for s in deeper]
        batches = math.ceil(n_rows / first.batch_size)
        fine_tuning = first._replace(
            name="Fine-tuning",
            epochs=self.finetune_epochs or math.ceil(FINETUNE_STEPS / batches),
            rate_scale=0.1,
            weight_decay=first.weight_decay / 10,
        )
        return [first, *deeper, fine_tuning]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The layers in ``fuse``, side by side."""
        h = self.codes(X)
        weights = self._fused(len(h))
        codes = [self._standardised(h[i], i) if self.scaling else h[i] for i in weights]
        return fuse(codes, list(weights.values()))

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The image that the network rebuilds from the last of each row's fused layers."""
        check_is_fitted(self)
        fused, wanted = check_array(X, dtype=PREFER_FLOAT32), self._n_features_out
        if fused.shape[1] != wanted:
            raise ValueError(f"X has {fused.shape[1]} columns, but the fused code has {wanted}.")
        weights = self._fused(len(self.coefs_) // 2)
        ends = np.cumsum([len(self.intercepts_[i]) for i in weights])
        codes = dict(zip(weights, np.hsplit(fused, ends[:-1]), strict=True))
        i = [i for i in weights if weights[i]][-1]
        h, mean, spread = codes[i] / weights[i], self.code_means_[i], self.code_spreads_[i]
        if self.scaling:
            h = unlevel(h, mean, spread) if self._by_logarithm(i) else h * spread + mean
        rest = self._layers(slice(i + 1, None), h.dtype)
        return from_unit(forward(rest, h)[-1], self.input_range_)

    def _fused(self, depth: int) -> dict[int, float]:
        """The weight of each layer in ``fuse``, by its index from 0."""
        require_flag("scaling", self.scaling)
        layers = np.atleast_1d(self.fuse).tolist()
        holds = all(type(layer) is int and 1 <= layer <= depth for layer in layers)
        holds = holds and 0 < len(layers) == len(set(layers))
        require("fuse", self.fuse, holds, f"one or more different layers from 1 to {depth}")
        if self.fusion_weights is None:
            return {i - 1: LAYER_WEIGHT ** (i - 1) if self.scaling else 1.0 for i in layers}
        weights = per_layer("fusion_weights", self.fusion_weights, len(layers))
        for weight in weights:
            require_below("each of fusion_weights", weight, math.inf)
        require("fusion_weights", self.fusion_weights, any(weights), "above 0 for some layer")
        return {i - 1: float(weight) for i, weight in zip(layers, weights, strict=True)}

    def _by_logarithm(self, i: int) -> bool:
        return is_bounded(self.activations_[i])

    def _standardised(self, h: np.ndarray, i: int) -> np.ndarray:
        scale = level if self._by_logarithm(i) else standardise
        return scale(h, self.code_means_[i].astype(h.dtype), self.code_spreads_[i])

    @property
    def _n_features_out(self) -> int:
        return sum(len(self.intercepts_[i]) for i in self._fused(len(self.coefs_) // 2))

    def _start(self, X: ArrayLike) -> np.ndarray:
        for stage in self._layer_stages(default_weight=1.0):  # before others are derived from them
            checked(stage)
        self._fused(len(self.layer_sizes))
        rows = super()._start(X)
        self.code_means_ = [np.zeros(size, rows.dtype) for size in self.layer_sizes]
        self.code_spreads_ = [1.0] * len(self.layer_sizes)
        return rows

    def _range_of(self, rows: np.ndarray) -> Range:
        if self.input_range is None and self.decoder == "linear":
            return contrast_range(rows, VARIANCE)
        return super()._range_of(rows)

    def _finish(self, rows: np.ndarray) -> None:
        encoder = self._layers(slice(len(self.layer_sizes)), rows.dtype)
        codes = forward(encoder, rows)[1:]
        codes = [loudness(h) if self._by_logarithm(i) else h for i, h in enumerate(codes)]
        self.code_means_ = [h.mean(axis=0, dtype=float).astype(rows.dtype) for h in codes]
        self.code_spreads_ = [max(spread_of(h), 1e-3) for h in codes]


def _default_epochs(n_rows: int) -> int:
    return min(max(150_000 // n_rows, 4), 20)
