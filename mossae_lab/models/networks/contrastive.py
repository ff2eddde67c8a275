"""Features that stay the same when an image is turned, shifted or dimmed."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.pixels import shrunk
from mossae_lab.maths.activations import Activation
from mossae_lab.maths.augmentations import Augmentations, augment
from mossae_lab.maths.contrastive import info_nce, unit_length
from mossae_lab.maths.losses import objective
from mossae_lab.maths.network import Layers, forward
from mossae_lab.models.images.image_input import as_dataset
from mossae_lab.models.networks.autoencoder import random_network
from mossae_lab.models.networks.stages import PerLayer, Stage, checked_activations, require_below
from mossae_lab.models.networks.tasks import Objective, Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, StepwiseEstimator, descend
from mossae_lab.parameters import require, require_count, require_layer_sizes, seeded

DEFAULT_STEPS = 1500
LIMITS = Augmentations(
    rotation=360, shear=math.inf, zoom=1, shift=1, elastic=1, brightness=1, flip=1
)


class ContrastiveEncoder(TransformerMixin, StepwiseEstimator):
    """Learns, without labels, to tell which two of a batch's random views show the same image.

    It learns to ignore what the augmentations change, so they must leave an image's class alone.
    The defaults suit handwriting. ``X`` is (n, h, w) or (n, h, w, 3), such as ``data.images``.
    ``temperature`` and each augmentation can be changed between steps.

    Parameters
    ----------
    layer_sizes : the number of units in each layer. The last is linear, and the loss looks at it.
    layer : the layer that ``transform`` gives, counted from 1. It can be changed after fitting.
    temperature : τ of ``maths.contrastive.info_nce``. A low one attends to the nearest rivals.
    rotation, shear, zoom, shift, elastic, brightness, flip : the most that each change may be, as
        ``maths.augmentations.Augmentations`` describes. Zero turns one off.
    side : larger images are shrunk until their longer side has this many pixels.
    activation : of every layer but the last: one value, or one for each.
    epochs : None is enough for 1,500 steps.
    batch_size : the most images in a step. Each gives two views.
    weight_decay, learning_rate, anneal, random_state : as for ``Autoencoder``.

    Attributes
    ----------
    coefs_, intercepts_, activations_ : each layer's, for pixels in 0…1.
    image_shape_, pixel_range_ : the shape that images are brought to, and their black and white.
    loss_curve_ : the mean of J over each epoch.

    References
    ----------
    Chen, Kornblith, Norouzi and Hinton (2020), *A simple framework for contrastive learning of
    visual representations*.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> images = ml.load_dataset("digits").images
    >>> model = ml.ContrastiveEncoder((64, 16), epochs=2, random_state=0).fit(images)
    >>> [code.shape for code in model.codes(images)], model.augment(images[:3]).shape
    ([(1797, 64), (1797, 16)], (3, 8, 8))
    """

    def __init__(
        self,
        layer_sizes: Sequence[int] = (256, 128, 32),
        layer: int | None = None,
        *,
        temperature: float = 0.5,
        rotation: float = 17.0,
        shear: float = 0.3,
        zoom: float = 0.25,
        shift: float = 0.07,
        elastic: float = 0.1,
        brightness: float = 0.4,
        flip: float = 0.0,
        side: int = 14,
        activation: PerLayer[str | Activation] = "relu",
        weight_decay: float = 0.0,
        epochs: int | None = None,
        batch_size: int = 128,
        learning_rate: float | None = None,
        anneal: bool = True,
        random_state: Any = None,
    ):
        self.layer_sizes = layer_sizes
        self.layer = layer
        self.temperature = temperature
        self.rotation = rotation
        self.shear = shear
        self.zoom = zoom
        self.shift = shift
        self.elastic = elastic
        self.brightness = brightness
        self.flip = flip
        self.side = side
        self.activation = activation
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        require_count("batch_size", self.batch_size, least=2)
        stage = Stage(
            epochs=self.epochs,
            default_epochs=math.ceil(DEFAULT_STEPS / math.ceil(n_rows / self.batch_size)),
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            rate_scale=0.5,
            anneal=self.anneal,
            weight_decay=self.weight_decay,
        )
        return [stage]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_layer_sizes(self.layer_sizes)
        require_count("side", self.side, least=2)
        self._chosen_layer(len(self.layer_sizes))
        inner = checked_activations(self.activation, len(self.layer_sizes) - 1)
        data, rng = as_dataset(X), seeded(self.random_state)
        images, self.pixel_range_ = data.images, data.pixel_range
        require("the number of images", len(images), len(images) > 1, "2 or more, to compare them")
        size = images.shape[1:3]
        self.image_shape_ = (*shrunk(size, min(self.side, max(size))), *images.shape[3:])
        task = _MatchViews(self._pixels(data).reshape(len(images), -1), rng, self)
        shapes = list(pairwise([task.X.shape[1], *self.layer_sizes]))
        net = random_network(shapes, [*inner, "linear"], task.mean, rng)
        self.coefs_, self.intercepts_, self.activations_ = net.W, net.b, list(net.activations)
        self.loss_curve_: list[float] = []
        return descend(net, task, self._stage(0, len(images)), self.loss_curve_)

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every layer's activations, from the first to the last, with each row of unit length."""
        check_is_fitted(self)
        images, net = self._pixels(X), Layers(self.coefs_, self.intercepts_, self.activations_)
        return [unit_length(h)[0] for h in forward(net, images.reshape(len(images), -1))[1:]]

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The code of ``layer``, one row an image."""
        codes = self.codes(X)
        return codes[self._chosen_layer(len(codes))]

    def augment(self, X: ArrayLike, random_state: Any = None) -> np.ndarray:
        """A random view of each image, in 0…1 and at the size that the network sees."""
        check_is_fitted(self)
        return augment(self._pixels(X), self.augmentations(), seeded(random_state))

    def augmentations(self) -> Augmentations:
        """The parameters of that kind, as they now stand."""
        most = Augmentations(*(getattr(self, name) for name in Augmentations._fields))
        for name, value, limit in zip(most._fields, most, LIMITS, strict=True):
            require_below(name, value, limit)
        return most

    def _pixels(self, X: Any) -> np.ndarray:
        images = as_dataset(X, self.image_shape_, self.pixel_range_).images
        return np.divide(images, 255, dtype=np.float32)

    def _chosen_layer(self, depth: int) -> int:
        holds = self.layer is None or self.layer in range(1, depth + 1)
        require("layer", self.layer, holds, f"from 1 to {depth}, or None")
        return int(self.layer or depth) - 1

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class _MatchViews(Task):
    joint = "misfit"

    def __init__(self, X: np.ndarray, rng: np.random.Generator, model: ContrastiveEncoder):
        super().__init__(X, rng)
        self.model = model

    def batch(self, rows: np.ndarray | slice, stage: Stage) -> Objective:
        model = self.model
        require_below("temperature", model.temperature, math.inf, or_zero=False)
        twice = self.X[rows].repeat(2, axis=0).reshape(-1, *model.image_shape_)
        views = augment(twice, model.augmentations(), self.rng).reshape(len(twice), -1)
        partner = np.arange(len(views)).reshape(-1, 2)[:, ::-1].ravel()  # 1, 0, 3, 2, …
        tau, lam = float(model.temperature), float(stage.weight_decay)
        return partial(
            objective, x=views, target=views, misfit=lambda h, _: info_nce(h, partner, tau), lam=lam
        )
