"""Pretrained convolutional networks: as fixed features, and fine-tuned.

This is the only module that uses torch, and it imports it only when a network has to run.
"""

import copy
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import softmax
from mossae_lab.models.images.embedding_cache import cached_rows, digests
from mossae_lab.models.images.image_input import FixedFeatures, as_dataset
from mossae_lab.models.images.wanted_size import features_at, images_at, size_for
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.models.networks.training import DivergenceError
from mossae_lab.parallel import slices
from mossae_lab.parameters import require, require_count, require_flag, seeded
from mossae_lab.progress import progress

NETWORKS = {
    "vgg": "vgg16.tv_in1k",
    "inception": "inception_v3.tv_in1k",
    "resnet": "resnet18.a1_in1k",
}
SMALLEST_SIDE = 80  # Inception needs 75
BATCH = 16


def _libraries() -> tuple[Any, Any]:
    try:
        import timm
        import torch
    except ImportError as error:
        raise ImportError(
            "This network needs timm and torch. Run: pip install timm torch"
        ) from error
    return timm, torch


@lru_cache(maxsize=6)
def _network(model: str, pretrained: bool, device: str | None) -> Any:
    """The network up to its last map of features, averaged over space. Copy it to change it."""
    timm, torch = _libraries()
    name = NETWORKS.get(model, model)
    if not name.startswith(("hf-hub:", "hf_hub:", "local-dir:")):
        name = name.removeprefix("timm/")  # as the hub spells timm's own models
        if not timm.is_model(name):
            raise ValueError(
                f"timm has no model named {model!r}. Use one of {list(NETWORKS)}, a name from "
                "timm.list_pretrained(), 'hf-hub:OWNER/NAME' or 'local-dir:FOLDER'."
            )
    network = timm.create_model(name, pretrained=pretrained, num_classes=0)
    if isinstance(network, timm.models.VGG):
        network.pre_logits = torch.nn.Identity()  # dense layers, made for 224 pixels
    device = device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return network.eval().to(device, memory_format=torch.channels_last)


def _input_shape(network: Any, images: np.ndarray, size: int | None) -> tuple[int, ...]:
    config = network.pretrained_cfg
    native = config["input_size"][1:]
    if config["fixed_input_size"]:
        require("size", size, size in (None, native[0]), f"{native[0]} for this network")
        return tuple(native)
    if size is not None:
        require_count("size", size, least=75 if config["architecture"] == "inception_v3" else 32)
        return (size, size)
    return tuple(np.clip(images.shape[1:3], SMALLEST_SIDE, native).tolist())


def _embed(network: Any, images: np.ndarray, shape: tuple[int, ...]) -> Any:
    """A tensor of unit-length rows, one for each uint8 image, which is stretched to ``shape``."""
    _, torch = _libraries()
    config = network.pretrained_cfg
    x = torch.tensor(np.ascontiguousarray(images), device=next(network.parameters()).device)
    x = x.reshape(*images.shape[:3], -1).permute(0, 3, 1, 2) / 255
    if x.shape[2:] != shape:
        x = torch.nn.functional.interpolate(x, shape, mode="bilinear", antialias=True)
    mean, std = (x.new_tensor(config[key]).reshape(3, 1, 1) for key in ("mean", "std"))
    x = ((x - mean) / std).contiguous(memory_format=torch.channels_last)
    return torch.nn.functional.normalize(network(x))


def _features(network: Any, images: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    with _libraries()[1].inference_mode():
        return _embed(network, images, shape).cpu().numpy()


class CNNFeatures(FixedFeatures):
    """A pretrained network's last features, averaged over space and scaled to unit length.

    Parameters
    ----------
    model : {"vgg", "inception", "resnet"} or any timm name
        Such as "timm/resnet50.a1_in1k" or "hf-hub:OWNER/NAME", whose weights are downloaded on
        first use, or "local-dir:FOLDER".
    size : int, optional
        The side to which images are stretched. By default their own, but at least 80 pixels and at
        most the size that the network was trained on.
    device : str, optional
        Such as "cpu" or "cuda:1". By default a GPU, where there is one.
    cache : bool
        Keep each image's features in the user's cache folder.
    """

    def __init__(
        self,
        model: str = "resnet",
        *,
        size: int | None = None,
        device: str | None = None,
        cache: bool = True,
    ) -> None:
        self.model = model
        self.size = size
        self.device = device
        self.cache = cache

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        require_flag("cache", self.cache)
        return self

    def wanted_side(self) -> int:
        """The side at which a model should read photos for this network."""
        return self.size or _network(self.model, True, self.device).pretrained_cfg["input_size"][1]

    def transform(self, X: Any) -> np.ndarray:
        """float32, one row for each of the images (n, h, w) or (n, h, w, 3)."""

        images = as_dataset(X).images

        def embed(rows: list[int]) -> np.ndarray:
            network = _network(self.model, True, self.device)
            return _features(network, images[rows], _input_shape(network, images, self.size))

        recipe = f"{NETWORKS.get(self.model, self.model)} at {self.size}"
        if self.model.startswith("local-dir:"):  # the folder's weights may be replaced
            files = Path(self.model.removeprefix("local-dir:")).glob("*.*")
            recipe += f" {max((file.stat().st_mtime_ns for file in files), default=0)}"
        keys = [f"{recipe}/{digest}" for digest in digests(images)]
        return cached_rows(keys, embed, f"Running {self.model}", BATCH, self.cache)


class CNNClassifier(LabelledScoreMixin, BaseEstimator):
    """A pretrained network with a new softmax head, and every layer fine-tuned on random crops.

    The head is first fitted to the fixed features, so that its early errors do not spoil them.
    Batch normalisation keeps ImageNet's statistics, which a few images cannot estimate.

    Parameters
    ----------
    model, size, device
        As for ``CNNFeatures``.
    epochs, batch_size, learning_rate
        For AdamW, whose rate rises and then falls once.

    Attributes
    ----------
    weights_ : dict of arrays
        The network's, under timm's names.
    coef_, intercept_ : arrays (classes, features) and (classes,)
    loss_curve_ : list of float
        Each epoch's mean cross-entropy.
    """

    def __init__(
        self,
        model: str = "resnet",
        *,
        size: int | None = None,
        epochs: int = 5,
        batch_size: int = 16,
        learning_rate: float = 1e-5,
        device: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.model = model
        self.size = size
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from the images, (n, h, w) or (n, h, w, 3), that have a label."""
        require_count("epochs", self.epochs)
        require_count("batch_size", self.batch_size)
        rate = self.learning_rate
        require("learning_rate", rate, isinstance(rate, Real) and rate > 0, "a positive number")
        _, torch = _libraries()
        data = as_dataset(X)
        classes, codes = encode_labels(data, y)
        require("the number of classes", len(classes), len(classes) > 1, "2 or more")
        data, codes = data[codes != UNLABELLED], codes[codes != UNLABELLED]
        fixed = CNNFeatures(self.model, size=self.size, device=self.device)
        size = size_for(fixed, data)
        network = copy.deepcopy(_network(self.model, True, self.device))
        shape = _input_shape(network, images_at(data[0], size), self.size)
        like = next(network.parameters())
        first_head = _first_head(features_at(fixed, data, size), codes)
        head = [like.new_tensor(part).requires_grad_() for part in first_head]
        batches = slices(len(data), self.batch_size)
        steps = self.epochs * len(batches)
        optimiser = torch.optim.AdamW([*network.parameters(), *head], rate, fused=True)
        rng, losses = seeded(self.random_state), []
        for step in progress(range(steps), f"Fine-tuning {self.model}", steps):
            if step % len(batches) == 0:
                order = rng.permutation(len(data))
            rows = order[batches[step % len(batches)]]
            features = _embed(network, _random_crops(images_at(data[rows], size), rng), shape)
            scores = torch.nn.functional.linear(features, *head)
            loss = torch.nn.functional.cross_entropy(scores, like.new_tensor(codes[rows]).long())
            losses.append(loss.item())
            if not np.isfinite(losses[-1]):
                raise DivergenceError(f"Training diverged with learning_rate={rate:g}. Lower it.")
            optimiser.zero_grad()
            loss.backward()
            optimiser.param_groups[0]["lr"] = rate * np.sin(np.pi * (step + 0.5) / steps).item()
            optimiser.step()
        self.classes_, self.input_shape_ = classes, shape
        self.pixel_range_, self.read_size_ = data.pixel_range, size
        self.weights_ = {name: w.cpu().numpy() for name, w in network.state_dict().items()}
        self.coef_, self.intercept_ = (part.detach().cpu().numpy() for part in head)
        self.loss_curve_ = np.reshape(losses, (self.epochs, -1)).mean(axis=1).tolist()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n, classes)."""
        check_is_fitted(self)
        _, torch = _libraries()
        data = as_dataset(X, pixel_range=self.pixel_range_, larger=self.read_size_)
        network = copy.deepcopy(_network(self.model, False, self.device))
        network.load_state_dict({name: torch.tensor(w) for name, w in self.weights_.items()})
        batches = slices(len(data), BATCH)
        features = [
            _features(network, images_at(data[rows], self.read_size_), tuple(self.input_shape_))
            for rows in progress(batches, f"Running {self.model}", len(batches))
        ]
        return softmax(np.vstack(features, dtype=float) @ self.coef_.T + self.intercept_)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def _first_head(features: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    head = LogisticRegression(C=100, max_iter=1000).fit(features, codes)
    if len(head.classes_) == 2:  # one score, the second class's lead
        return np.r_[-head.coef_, head.coef_] / 2, np.r_[-head.intercept_, head.intercept_] / 2
    return head.coef_, head.intercept_


def _random_crops(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Windows of one size, 75% to 100% of each side, at a random place in each image."""
    sides = np.array(images.shape[1:3])
    h, w = window = np.ceil(sides * rng.uniform(0.75, 1, 2)).astype(int)
    corners = rng.integers(sides - window + 1, size=(len(images), 2))
    crops = [image[i : i + h, j : j + w] for image, (i, j) in zip(images, corners, strict=True)]
    return np.stack(crops)
