"""Mixed-order fusion of sparse autoencoders that are trained on patches and slid across images."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.pixels import resize_all
from mossae_lab.maths.patches import patches_of, pool, slide
from mossae_lab.maths.whitening import normalise_contrast, zca_matrix
from mossae_lab.models.images.image_input import image_array
from mossae_lab.models.networks.autoencoder import SparseAutoencoder
from mossae_lab.parallel import slices
from mossae_lab.parameters import (
    require,
    require_count,
    require_flag,
    require_layer_sizes,
    seeded,
)
from mossae_lab.progress import in_parallel

MAX_SIDE = 64  # larger images are shrunk to the area of this square
MAX_DEEPER_SIDE = 16  # likewise, the maps that a deeper layer slides over
SAMPLE_PIXELS = 400_000  # in the images that the patches are cut from
N_PATCHES = 25_600
BLOCK_RESPONSES = 2**18  # so that a block of images stays in the processor's cache


class PatchAutoencoder(TransformerMixin, BaseEstimator):
    """Features of grey or colour images of any size, learned from their patches without labels.

    A sparse autoencoder learns from contrast-normalised, whitened patches, and its encoder is
    applied at every position. The next does the same on those responses, pooled to a smaller map.
    Each layer is pooled on a grid and scaled to a total variance of 1, and the layers are joined.

    ``X`` is (n, h, w) or (n, h, w, 3), such as ``data.images``. Images of more than 64 × 64 pixels
    are shrunk in proportion, and later images are brought to the size and colour of the first.

    Parameters
    ----------
    layer_sizes : the number of filters in each layer.
    fuse : the layers that ``transform`` joins, counted from 1. None is all of them.
    patch_size : the side of a patch, in every layer.
    grid : the first layer is pooled in about grid × grid square cells. Each later layer sees
        further, and gets 0.7 times as many along a side.
    mirror : the share of an image's features that comes from its mirror image. At 0.5 the two
        have the same features. Anything above 0 doubles the time.
    color : whether to keep the colour of colour images.
    whiten : whether to whiten the patches.
    sparsity_target : ρ.
    epochs : passes over each layer's 25,600 patches. 0 leaves the filters random.
    random_state : seeds the choice of patches and the autoencoders.

    Attributes
    ----------
    filters_ : each layer's weights, (patch_size, patch_size, channels, filters), with the
        whitening folded in.
    biases_, contrast_floors_, scales_ : one entry for each layer.
    image_shape_ : the shape that images are brought to.

    References
    ----------
    Coates, Lee and Ng (2011), *An analysis of single-layer networks in unsupervised feature
    learning*. Yang, Lin, Zhang and Yang (2019), for the fusion of layers.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> images = ml.load_dataset("digits").images[:100]
    >>> model = ml.PatchAutoencoder((8, 16), grid=3, random_state=0).fit(images)
    >>> [code.shape for code in model.codes(images)], model.transform(images).shape
    ([(100, 72), (100, 64)], (100, 136))
    """

    def __init__(
        self,
        layer_sizes: Sequence[int] = (32, 128),
        fuse: Sequence[int] | None = None,
        *,
        patch_size: int = 3,
        grid: int = 6,
        mirror: float = 0.0,
        color: bool = True,
        whiten: bool = True,
        sparsity_target: float = 0.05,
        epochs: int = 4,
        random_state: Any = None,
    ):
        self.layer_sizes = layer_sizes
        self.fuse = fuse
        self.patch_size = patch_size
        self.grid = grid
        self.mirror = mirror
        self.color = color
        self.whiten = whiten
        self.sparsity_target = sparsity_target
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Train each layer in turn, on patches from a sample of the images."""
        self._check_parameters()
        images, rng = image_array(X), seeded(self.random_state)
        self.__dict__.pop("scales_", None)  # an interrupted fit leaves an unfitted model
        channels = images.shape[3:] if self.color else ()
        self.image_shape_ = (*_at_most(images.shape[1:3], MAX_SIDE), *channels)
        self.filters_: list[np.ndarray] = []
        self.biases_: list[np.ndarray] = []
        self.contrast_floors_: list[float] = []
        maps = self._as_maps(self._sample(images, rng))
        for depth, n_filters in enumerate(self.layer_sizes):
            if depth:
                blocks = [maps[rows] for rows in self._blocks(len(maps))]
                maps = np.concatenate([_coarser(self._slide(b, depth - 1)) for b in blocks])
            self._add_layer(maps, n_filters, rng)
        return self.rescale(images)

    def rescale(self, X: ArrayLike) -> Self:
        """Give each layer a total variance of 1. Call it after a change of ``grid``."""
        self._check_parameters()
        sample = self._sample(image_array(X), np.random.default_rng(0))
        layers = range(len(self.filters_))
        codes = self._split(self._features(sample, dict.fromkeys(layers, 1.0)))
        variances = [float(code.var(axis=0, dtype=float).sum()) for code in codes]
        self.scales_ = [1 / math.sqrt(v) if v > 1e-9 else 1.0 for v in variances]
        return self

    def responses(self, X: ArrayLike) -> list[np.ndarray]:
        """Each layer's activations at every position, (n, h, w, filters). For a few images."""
        check_is_fitted(self, "scales_")
        return self._responses(self._as_maps(image_array(X)), len(self.filters_))

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every layer's pooled and scaled responses, one row an image."""
        check_is_fitted(self, "scales_")
        return self._split(self._features(image_array(X), dict(enumerate(self.scales_))))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The codes of the layers in ``fuse``, side by side, in float32."""
        check_is_fitted(self, "scales_")
        self._check_parameters()
        fuse = range(1, len(self.filters_) + 1) if self.fuse is None else self.fuse
        return self._features(image_array(X), {i - 1: self.scales_[i - 1] for i in fuse})

    def _add_layer(self, maps: np.ndarray, n_filters: int, rng: np.random.Generator) -> None:
        patches = patches_of(maps, self.patch_size)
        places = tuple(rng.integers(patches.shape[:3], size=(N_PATCHES, 3)).T)
        x = patches[places].reshape(N_PATCHES, -1)
        blocks = np.split(x, 50)  # a deep layer's patches are too large to copy
        floor = math.sqrt(0.05 * np.mean([block.var(axis=1) for block in blocks]) + 1e-8)
        for block in blocks:
            block[:] = normalise_contrast(block, floor)
        mean, d = x.mean(axis=0), x.shape[1]
        x -= mean
        Z = zca_matrix(x, epsilon=0.3) if self.whiten else np.eye(d, dtype=x.dtype)
        Z /= max(float((x[:2000] @ Z).std()), 0.1)
        autoencoder = SparseAutoencoder(
            n_filters,
            self.sparsity_target,
            sparsity_weight=d / n_filters,  # the error is a sum over d inputs, the penalty over k
            weight_decay=0.02 if self.filters_ else 1e-3,
            epochs=self.epochs or 1,
            learning_rate=0.01,
            decoder="linear",
            input_range=(0, 1),
            random_state=rng.integers(2**31),
        )
        # fit_steps sets the first weights, and trains only when its steps are taken.
        (autoencoder.fit if self.epochs else autoencoder.fit_steps)(x @ Z)
        # Whitening is linear, so it folds into the encoder: ((x − μ) Z) W₁ + b₁ = x W + b
        W = Z @ autoencoder.coefs_[0]
        self.filters_.append(W.reshape(*patches.shape[3:], n_filters))
        self.biases_.append(autoencoder.intercepts_[0] - mean @ W)
        self.contrast_floors_.append(floor)

    def _features(self, images: np.ndarray, scales: dict[int, float]) -> np.ndarray:
        """The layers that ``scales`` names, pooled, scaled and joined, a block at a time."""
        out = np.empty((len(images), sum(map(self._width, scales))), np.float32)

        def pooled(maps: np.ndarray) -> np.ndarray:
            responses = self._responses(maps, max(scales) + 1)
            parts = [scale * pool(responses[i], self._grid(i)) for i, scale in scales.items()]
            return np.hstack([part.reshape(len(maps), -1) for part in parts])

        def fill(rows: slice) -> None:
            maps = self._as_maps(images[rows])
            out[rows] = pooled(maps)
            if self.mirror:
                out[rows] += self.mirror * (pooled(maps[:, :, ::-1]) - out[rows])

        list(in_parallel(fill, self._blocks(len(images)), "Sliding filters"))
        return out

    def _responses(self, maps: np.ndarray, n_layers: int) -> list[np.ndarray]:
        responses = [self._slide(maps, 0)]
        for depth in range(1, n_layers):
            responses.append(self._slide(_coarser(responses[-1]), depth))
        return responses

    def _slide(self, maps: np.ndarray, depth: int) -> np.ndarray:
        return slide(maps, self.filters_[depth], self.biases_[depth], self.contrast_floors_[depth])

    def _sample(self, images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        n = min(SAMPLE_PIXELS // math.prod(self.image_shape_[:2]), 1000)
        return images[rng.permutation(len(images))[:n]]

    def _as_maps(self, images: np.ndarray) -> np.ndarray:
        images = resize_all(images, self.image_shape_[:2], len(self.image_shape_) == 3)
        return np.divide(images.reshape(*images.shape[:3], -1), 255, dtype=np.float32)

    def _blocks(self, n: int) -> list[slice]:
        per_image = math.prod(self.image_shape_[:2]) * len(self.biases_[0])
        return slices(n, max(1, BLOCK_RESPONSES // per_image))

    def _grid(self, depth: int) -> tuple[int, int]:
        return _at_most(self.image_shape_[:2], self.grid * 0.7**depth)

    def _width(self, depth: int) -> int:
        return math.prod(self._grid(depth)) * len(self.biases_[depth])

    def _split(self, features: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([self._width(depth) for depth in range(len(self.filters_))])
        return np.split(features, ends[:-1], axis=1)

    def _check_parameters(self) -> None:
        require_layer_sizes(self.layer_sizes)
        require_flag("color", self.color)
        require_flag("whiten", self.whiten)
        require_count("patch_size", self.patch_size, least=2)
        require_count("grid", self.grid)
        require_count("epochs", self.epochs, least=0)
        is_share = isinstance(self.mirror, Real) and 0 <= float(self.mirror) <= 0.5
        require("mirror", self.mirror, is_share, "a number from 0 to 0.5")
        if self.fuse is not None:
            layers = list(range(1, len(self.layer_sizes) + 1))
            holds = np.ndim(self.fuse) == 1 and len(self.fuse) > 0 and {*self.fuse} <= {*layers}
            require("fuse", self.fuse, holds, f"one or more of the layers {layers}")


def _at_most(shape: Sequence[int], side: float) -> tuple[int, int]:
    """``shape``, shrunk in proportion if its area is more than side²."""
    factor = min(1, side / math.sqrt(math.prod(shape)))
    return max(1, round(shape[0] * factor)), max(1, round(shape[1] * factor))


def _coarser(responses: np.ndarray) -> np.ndarray:
    """What the next layer slides over."""
    shape = responses.shape[1:3]
    side = min(0.43 * math.sqrt(math.prod(shape)), MAX_DEEPER_SIDE)
    return pool(responses, _at_most(shape, side))
