"""Features from DINOv2, a vision transformer that learned without labels. It needs no torch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any, Self

import joblib
import numpy as np
from PIL import Image
from sklearn.preprocessing import normalize

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.readers.arrays import Shape
from mossae_lab.data.readers.images import DEFAULT_SIDE
from mossae_lab.maths import transformer
from mossae_lab.maths.transformer import FIRST_PATCH, PATCH_SIDE, Transformer
from mossae_lab.models.images.embedding_cache import cached_rows
from mossae_lab.models.images.image_input import FixedFeatures, as_dataset
from mossae_lab.models.images.vit_weights import DEPTH, WIDTH, Folder, load_network, weights_name
from mossae_lab.models.images.wanted_size import digests_at, images_at, size_for
from mossae_lab.parallel import one_blas_thread, slices
from mossae_lab.parameters import require, require_flag
from mossae_lab.progress import progress, quietly

CLASS, EARLY_LAYERS = "class", (4, 8)
SIDE, LARGEST_SIDE = 168, 1036
TINY_SIDE, SIDE_FOR_TINY = 40, 112
MEAN, STD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
BATCH, BATCHES_A_WORKER = 4, 8

Layer = int | str
Reading = Callable[[np.ndarray, Transformer], np.ndarray]


class ViTFeatures(FixedFeatures):
    """DINOv2's description of each image (ViT-S/14 with registers), computed in NumPy.

    The weights, 88 MB, are downloaded on first use. Images come in any form that
    ``ImageClassifier`` takes, and photos are read again from their files at the size in use.
    Batches run through joblib: on threads, or on the backend of a ``joblib.parallel_config``.

    Parameters
    ----------
    layers : "class", a layer from 0 to 12, or a sequence of these
        What ``transform`` joins: the last class token, or the mean of a layer's patch tokens.
        Each has 384 columns and unit length. Layer 0 is what enters the first block.
    size : int, optional
        The side to which images are stretched, a multiple of 14. By default 168, or 112 for images
        of up to 40 pixels. Time grows with its square.
    folder : str, optional
        A folder that holds the weights, ``model.safetensors``, in place of the download.
    cache : bool
        Keep each image's features in the user's cache folder, so that none is computed twice.

    References
    ----------
    Oquab et al. (2023), DINOv2: learning robust visual features without supervision.
    Darcet et al. (2023), Vision transformers need registers.

    Examples
    --------
    >>> from mossae_lab import load_dataset
    >>> images = load_dataset("clipart").images[:2]
    >>> ViTFeatures().transform(images).shape, ViTFeatures(size=70).patch_tokens(images).shape
    ((2, 384), (2, 5, 5, 384))
    """

    def __init__(
        self,
        layers: Layer | Sequence[Layer] = CLASS,
        *,
        size: int | None = None,
        folder: Folder = None,
        cache: bool = True,
    ) -> None:
        self.layers = layers
        self.size = size
        self.folder = folder
        self.cache = cache

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        require_flag("cache", self.cache)
        return self

    def wanted_side(self) -> int:
        """The side at which a model should read photos for this network."""
        size = SIDE if self.size is None else self.size
        holds = isinstance(size, Integral) and size % PATCH_SIDE == 0 and 0 < size <= LARGEST_SIDE
        require("size", size, holds, f"a multiple of {PATCH_SIDE}, up to {LARGEST_SIDE}")
        return size

    def transform(self, X: Any) -> np.ndarray:
        """float32, (n, 384 for each of ``layers``)."""
        data = self._dataset(X)
        return self.transform_at(data, size_for(self, data))

    def transform_at(self, data: Dataset, size: Shape | None) -> np.ndarray:
        """``transform`` of the images at ``size``. Files whose features are cached are not read."""
        wanted = list(self.layers) if np.ndim(self.layers) else [self.layers]  # type: ignore[arg-type]
        holds = len(wanted) > 0 and all(layer == CLASS or _is_layer(layer) for layer in wanted)
        require("layers", self.layers, holds, f'"class", a layer from 0 to {DEPTH}, or several')
        # One pass gives all the layers that the classifier asks for, so they are cached together.
        means = sorted({int(layer) for layer in [*wanted, *EARLY_LAYERS] if layer != CLASS})
        kept = [CLASS, *means]
        recipe = f"{weights_name(self.folder)} at {self._side(data, size)}, {kept}"
        columns = np.arange(len(kept) * WIDTH).reshape(-1, WIDTH)[[*map(kept.index, wanted)]]
        return cached_rows(
            [f"{recipe}/{digest}" for digest in digests_at(data, size)],
            lambda some: self._run(partial(_pooled, layers=means), data[some], size),
            "DINOv2",
            _images_at_once(),
            self.cache,
            columns.ravel(),
        )

    def tokens(self, X: Any, layer: int = DEPTH) -> np.ndarray:
        """A layer's class token, four registers and patch tokens, (n, 5 + patches, 384).

        They have passed through the network's last norm, as in timm. They are not cached.
        """
        require("layer", layer, _is_layer(layer), f"a number from 0 to {DEPTH}")
        return self._each_image(partial(_tokens, layer=layer), X)

    def patch_tokens(self, X: Any, layer: int = DEPTH) -> np.ndarray:
        """The patches' ``tokens``, (n, rows, columns, 384)."""
        return _as_grid(self.tokens(X, layer)[:, FIRST_PATCH:], axis=1)

    def attention(self, X: Any, layer: int = DEPTH) -> np.ndarray:
        """The class token's attention to each patch in a block, (n, heads, rows, columns)."""
        require("layer", layer, _is_layer(layer) and layer > 0, f"a number from 1 to {DEPTH}")
        return _as_grid(self._each_image(partial(_class_attention, layer=layer), X), axis=2)

    def _dataset(self, X: Any) -> Dataset:
        """Pictures that have no file to read again must not be shrunk to thumbnails."""
        X = list(X) if isinstance(X, Iterator) else X
        data, side = as_dataset(X), self.wanted_side()
        may_be_shrunk = data.folder is None and max(data.image_shape[:2]) == DEFAULT_SIDE
        return as_dataset(X, larger=(side, side)) if may_be_shrunk else data

    def _side(self, data: Dataset, size: Shape | None) -> int:
        is_tiny = max(size or data.image_shape[:2]) <= TINY_SIDE
        return SIDE_FOR_TINY if is_tiny and self.size is None else self.wanted_side()

    def _each_image(self, reading: Reading, X: Any) -> np.ndarray:
        data = self._dataset(X)
        size, blocks = size_for(self, data), slices(len(data), _images_at_once())
        blocks_in_turn = progress(blocks, "DINOv2", len(blocks))
        return np.concatenate([self._run(reading, data[block], size) for block in blocks_in_turn])

    def _run(self, reading: Reading, data: Dataset, size: Shape | None) -> np.ndarray:
        side = self._side(data, size)
        load_network(self.folder, side)  # here, so that one download shows one progress bar
        with quietly():
            images = images_at(data, size)
        run = joblib.delayed(_run_batch)
        jobs = [run(reading, images[b], side, self.folder) for b in slices(len(images), BATCH)]
        with one_blas_thread() as threads:
            parallel = joblib.Parallel(_configured_jobs() or threads, prefer="threads")
            return np.concatenate(parallel(jobs))


def _run_batch(reading: Reading, images: np.ndarray, side: int, folder: Folder) -> np.ndarray:
    """One job. A worker loads the weights itself, so only the images travel."""
    pictures = (Image.fromarray(image).convert("RGB") for image in images)
    pixels = np.array([p.resize((side, side), Image.Resampling.BICUBIC) for p in pictures])
    return reading((pixels - MEAN) / STD, load_network(folder, side))


def _pooled(pixels: np.ndarray, network: Transformer, layers: list[int]) -> np.ndarray:
    """The last class token, then these layers' mean patch tokens, each of unit length."""
    means = []
    for layer, x in enumerate(transformer.forward(pixels, network)):
        if layer in layers:
            means.append(transformer.layer_norm(x[:, FIRST_PATCH:]).mean(axis=1))
        if layer == DEPTH - 1 and DEPTH not in layers:
            x = transformer.block(x, network.blocks[-1], n_tokens=1)
            break
    return np.hstack([*map(normalize, [transformer.read_out(x[:, 0], network), *means])])


def _tokens(pixels: np.ndarray, network: Transformer, layer: int) -> np.ndarray:
    x = next(islice(transformer.forward(pixels, network), layer, None))
    return transformer.read_out(x, network)


def _class_attention(pixels: np.ndarray, network: Transformer, layer: int) -> np.ndarray:
    x = next(islice(transformer.forward(pixels, network), layer - 1, None))
    Q, K, _ = transformer.queries_keys_values(x, network.blocks[layer - 1])
    return transformer.attention(Q[:, :, :1], K)[:, :, 0, FIRST_PATCH:]


def _as_grid(values: np.ndarray, axis: int) -> np.ndarray:
    side = round(values.shape[axis] ** 0.5)
    return values.reshape(*values.shape[:axis], side, side, *values.shape[axis + 1 :])


def _is_layer(layer: Any) -> bool:
    return isinstance(layer, Integral) and 0 <= int(layer) <= DEPTH


def _configured_jobs() -> int | None:
    """The number of workers that a ``joblib.parallel_config`` asks for, if there is one."""
    backend, n_jobs = joblib.parallel.get_active_backend(prefer="threads")
    is_default = isinstance(backend, joblib.parallel.ThreadingBackend) and n_jobs in (None, 1)
    return None if is_default else joblib.effective_n_jobs(n_jobs or -1)


def _images_at_once() -> int:
    """How many are read, and then cached, together."""
    return BATCH * BATCHES_A_WORKER * (_configured_jobs() or joblib.cpu_count())
