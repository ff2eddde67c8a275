"""The mixed-order stacked sparse autoencoder: several layers' codes, side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mossae_lab.maths.fusion import fuse, level, loudness, unlevel
from mossae_lab.maths.network import forward
from mossae_lab.models.networks.input_range import Range, contrast_range, from_unit, spread_of
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder
from mossae_lab.models.networks.stages import Stage, checked
from mossae_lab.parameters import (
    PREFER_FLOAT32,
    require,
    require_flag,
)

VARIANCE = 100  # of the scaled input
FINETUNE_STEPS = 100
LAYER_WEIGHT = 1 / 2  # of each fused layer, beside the one before


class MOSSAE(StackedSparseAutoencoder):
    """Greedy sparse layers, fine-tuned without labels. The features are several of them, joined.

    A deeper code has far less variance to rebuild than the images have, so the first layer's
    penalties would silence it: deeper layers get β/25, λ/10 and half the noise. Fine-tuning is
    short and slow, with λ/10 and the first layer's sparsity term, lest the narrowest layer teach
    the first to forget. Parameters that are not listed are ``StackedSparseAutoencoder``'s.

    Parameters
    ----------
    layer_sizes : the number of units in each encoder layer.
    fuse : the layers to join, counted from 1. It can be changed after fitting.
    scaling : whether each layer is standardised (``maths.fusion.level``) and weighted half as much
        as the one before. False joins the bare activations. It can be changed after fitting.
    epochs : for each greedy layer. None is 20 or 150,000 rows' worth, whichever is less, but at
        least 400 steps and 4 epochs.
    finetune_epochs : None is enough for 100 steps, at a tenth of the usual rate. 0 leaves it out.
    input_range : the values that become 0 and 1. With the linear decoder, None scales the data to
        a total variance of 100, so that the penalties mean the same at any contrast and size.

    Attributes
    ----------
    coefs_, intercepts_ : the encoder's layers, then the decoder's, for the scaled inputs.
    code_means_, code_spreads_ : the mean and the spread of each layer's log-activations.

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
        sparsity_target: float = 0.03,
        sparsity_weight: float = 1.0,
        weight_decay: float = 1e-3,
        noise: float = 0.3,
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
        first = super().stages(n_rows)[0]._replace(default_epochs=_default_epochs(n_rows))
        deeper = [
            first._replace(
                name=f"Layer {i + 1}",
                sparsity_weight=first.sparsity_weight / 25,
                weight_decay=first.weight_decay / 10,
                noise=first.noise / 2,
            )
            for i in range(1, len(self.layer_sizes))
        ]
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
        layers = self._fused(len(h))
        if not self.scaling:
            return fuse([h[i] for i in layers], [1.0] * len(layers))
        means = [mean.astype(h[0].dtype) for mean in self.code_means_]
        u = [level(h[i], means[i], self.code_spreads_[i]) for i in layers]
        return fuse(u, [LAYER_WEIGHT**i for i in layers])

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """The image that the network rebuilds from the last of each row's fused layers."""
        check_is_fitted(self)
        fused, wanted = check_array(X, dtype=PREFER_FLOAT32), self._n_features_out
        if fused.shape[1] != wanted:
            raise ValueError(f"X has {fused.shape[1]} columns, but the fused code has {wanted}.")
        i = self._fused(len(self.coefs_) // 2)[-1]
        h = fused[:, -len(self.intercepts_[i]) :]
        if self.scaling:
            h = unlevel(h / LAYER_WEIGHT**i, self.code_means_[i], self.code_spreads_[i])
        rest = self._layers(slice(i + 1, None), h.dtype)
        return from_unit(forward(rest, h)[-1], self.input_range_)

    def _fused(self, depth: int) -> list[int]:
        """The indices, from 0, of the layers in ``fuse``."""
        require_flag("scaling", self.scaling)
        layers = np.atleast_1d(self.fuse).tolist()
        holds = all(type(layer) is int and 1 <= layer <= depth for layer in layers)
        holds = holds and 0 < len(layers) == len(set(layers))
        require("fuse", self.fuse, holds, f"one or more different layers from 1 to {depth}")
        return [layer - 1 for layer in layers]

    @property
    def _n_features_out(self) -> int:
        return sum(len(self.intercepts_[i]) for i in self._fused(len(self.coefs_) // 2))

    def _start(self, X: ArrayLike) -> np.ndarray:
        checked(super().stages(1)[0])  # before the other stages are derived from it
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
        logs = [loudness(h) for h in forward(encoder, rows)[1:]]
        self.code_means_ = [log.mean(axis=0, dtype=float).astype(rows.dtype) for log in logs]
        self.code_spreads_ = [max(spread_of(log), 1e-3) for log in logs]


def _default_epochs(n_rows: int) -> int:
    return min(max(150_000 // n_rows, 4), 20)
