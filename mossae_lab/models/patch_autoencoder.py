"""Mixed-order fusion of sparse autoencoders that are trained on patches and slid across images."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import resize_all
from mossae_lab.maths.patches import normalise_contrast, patches_of, pool, slide
from mossae_lab.maths.whitening import zca_matrix
from mossae_lab.models.autoencoder import SparseAutoencoder
from mossae_lab.models.stacked import require_layer_sizes
from mossae_lab.models.training import require, require_count, seeded
from mossae_lab.progress import progress

MAX_SIDE = 64  # larger images are shrunk to the area of this square
MAX_DEEPER_SIDE = 16  # of the maps that a deeper layer slides over
SAMPLE_PIXELS = 400_000  # in the images that the patches are cut from
N_PATCHES = 25_600
BLOCK_RESPONSES = 2**18  # so that a block of images stays in the processor's cache


class PatchAutoencoder(TransformerMixin, BaseEstimator):
    """Features of grey or colour images of any size, learned from their patches without labels."""

    def __init__(
        self,
        layer_sizes: Sequence[int] = (32, 128),
        fuse: Sequence[int] | None = None,
        *,
        patch_size: int = 3,
        grid: int = 6,
        mirror: float = 0.0,
        whiten: bool = True,
        sparsity_target: float = 0.05,
        random_state: Any = None,
    ):
        self.layer_sizes = layer_sizes
        self.fuse = fuse
        self.patch_size = patch_size
        self.grid = grid
        self.mirror = mirror
        self.whiten = whiten
        self.sparsity_target = sparsity_target
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Train each layer in turn on patches from a sample of the images."""
        self._check_parameters()
        images, rng = _checked(X), seeded(self.random_state)
        h, w = images.shape[1:3]
        shrink = min(1, MAX_SIDE / math.sqrt(h * w))
        self.image_shape_ = (*_scaled((h, w), shrink), *images.shape[3:])
        n_sample = min(SAMPLE_PIXELS // math.prod(self.image_shape_[:2]), 1000)
        sample = images[rng.permutation(len(images))[:n_sample]]
        self.filters_, self.biases_, self.contrast_floors_ = [], [], []
        maps = self._as_maps(sample)
        for depth in progress(range(len(self.layer_sizes)), "Filters", len(self.layer_sizes)):
            if depth:
                maps = np.concatenate([_coarser(self._slide(m[None], depth - 1)) for m in maps])
            self._add_layer(maps, self.layer_sizes[depth], rng)
        self.scales_ = [1 / math.sqrt(F.var(axis=0).sum() or 1) for F in self.codes(sample)]
        return self

    def responses(self, X: ArrayLike) -> list[np.ndarray]:
        """Each layer's activations at every position, (n, h, w, units). For a few images."""
        check_is_fitted(self)
        return self._responses(self._as_maps(_checked(X)))

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Each layer's pooled responses, one row an image, before scaling and fusion."""
        layers = list(range(len(self.filters_)))
        F = self._features(_checked(X), layers, np.ones(len(layers)))
        return np.split(F, np.cumsum([self._width(layer) for layer in layers[:-1]], dtype=int), 1)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The fused layers side by side, each with a total variance of about 1, in float32."""
        check_is_fitted(self)
        self._check_parameters()
        layers = range(len(self.filters_)) if self.fuse is None else [i - 1 for i in self.fuse]
        return self._features(_checked(X), layers, self.scales_)

    def _add_layer(self, maps: np.ndarray, n_units: int, rng: np.random.Generator) -> None:
        patches = patches_of(maps, self.patch_size)
        where = tuple(rng.integers(patches.shape[:3], size=(N_PATCHES, 3)).T)
        x = patches[where].reshape(N_PATCHES, -1)
        floor = 0.05 * float(x.var(axis=1).mean()) + 1e-8
        x = normalise_contrast(x, floor)
        mean = x.mean(axis=0)
        x -= mean
        Z = np.eye(x.shape[1], dtype=x.dtype)
        if self.whiten:
            Z = zca_matrix(x, epsilon=0.3)
        Z /= float((x[:2000] @ Z).std()) + 1e-3
        autoencoder = SparseAutoencoder(
            n_units,
            self.sparsity_target,
            sparsity_weight=x.shape[1] / n_units,
            weight_decay=0.02 if self.filters_ else 1e-3,
            epochs=4,
            learning_rate=0.01,
            decoder="linear",
            input_range=(0, 1),
            random_state=rng.integers(2**31),
        ).fit(x @ Z)
        # Whitening is linear, so it folds into the encoder: ((x − μ) Z) W₁ + b₁ = x W + b
        W = Z @ autoencoder.coefs_[0]
        self.filters_.append(W.reshape(*patches.shape[3:], n_units))
        self.biases_.append(autoencoder.intercepts_[0] - mean @ W)
        self.contrast_floors_.append(floor)

    def _features(self, images: np.ndarray, layers: Sequence[int], scales: Any) -> np.ndarray:
        out = np.empty((len(images), sum(map(self._width, layers))), np.float32)

        def pooled(maps: np.ndarray) -> np.ndarray:
            responses = self._responses(maps, max(layers) + 1)
            parts = [pool(responses[i], self._grid(i)) * float(scales[i]) for i in layers]
            return np.hstack([part.reshape(len(maps), -1) for part in parts])

        def fill(rows: slice) -> None:
            maps = self._as_maps(images[rows])
            out[rows] = pooled(maps)
            if self.mirror:
                out[rows] += self.mirror * (pooled(maps[:, :, ::-1]) - out[rows])

        per_image = math.prod(self.image_shape_[:2]) * len(self.biases_[0])
        blocks = list(gen_batches(len(images), max(1, BLOCK_RESPONSES // per_image)))
        for block in progress(blocks, "Features", len(blocks)):
            fill(block)
        return out

    def _responses(self, maps: np.ndarray, n_layers: int | None = None) -> list[np.ndarray]:
        responses = [self._slide(maps, 0)]
        for depth in range(1, n_layers or len(self.filters_)):
            responses.append(self._slide(_coarser(responses[-1]), depth))
        return responses

    def _slide(self, maps: np.ndarray, depth: int) -> np.ndarray:
        return slide(maps, self.filters_[depth], self.biases_[depth], self.contrast_floors_[depth])

    def _as_maps(self, images: np.ndarray) -> np.ndarray:
        images = resize_all(images, self.image_shape_[:2], len(self.image_shape_) == 3)
        return np.divide(images.reshape(*images.shape[:3], -1), 255, dtype=np.float32)

    def _grid(self, depth: int) -> tuple[int, int]:
        """Deeper layers see more of the image, so they get fewer cells."""
        shape = self.image_shape_[:2]
        return _scaled(shape, min(1, self.grid * 0.7**depth / math.sqrt(math.prod(shape))))

    def _width(self, depth: int) -> int:
        return math.prod(self._grid(depth)) * len(self.biases_[depth])

    def _check_parameters(self) -> None:
        require_layer_sizes(self.layer_sizes)
        require_count("patch_size", self.patch_size, least=2)
        require_count("grid", self.grid)
        require("mirror", self.mirror, 0 <= self.mirror <= 0.5, "between 0 and 0.5")
        layers = list(range(1, len(self.layer_sizes) + 1))
        holds = self.fuse is None or np.ndim(self.fuse) == 1 and {*self.fuse} <= {*layers}
        require("fuse", self.fuse, holds and np.size(self.fuse) > 0, f"some of the layers {layers}")


def _checked(X: Any) -> np.ndarray:
    if np.ndim(X) < 3 or 0 in np.shape(X):
        raise ValueError(
            f"Expected images (n, h, w) or (n, h, w, 3), such as data.images, not {np.shape(X)}."
        )
    return Dataset(X).images


def _scaled(shape: Sequence[int], factor: float) -> tuple[int, int]:
    return max(1, round(shape[0] * factor)), max(1, round(shape[1] * factor))


def _coarser(responses: np.ndarray) -> np.ndarray:
    """What the next layer slides over."""
    shape = responses.shape[1:3]
    return pool(responses, _scaled(shape, min(0.43, MAX_DEEPER_SIDE / math.sqrt(math.prod(shape)))))
