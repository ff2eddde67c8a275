"""Three descriptions of the same images, side by side, for co-training."""

from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from mossae_lab.data.dataset import Dataset
from mossae_lab.folders import bundled_folder
from mossae_lab.models.gradient_features import HOGFeatures
from mossae_lab.models.images.cnn import NETWORKS, CNNFeatures
from mossae_lab.models.images.color_texture import ColorTextureFeatures
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.models.networks.autoencoder import SparseAutoencoder

STORED_FASHION = 1500  # the first images of fashion-10k; all of clipart is stored too
NETWORK_NAMES = ("VGG", "Inception", "ResNet")


class Views(NamedTuple):
    """A row of ``X`` for each image, and each view's name and columns."""

    X: np.ndarray
    names: tuple[str, ...]
    columns: list[slice]


def _joined(parts: list[np.ndarray], names: tuple[str, ...]) -> Views:
    ends = np.cumsum([0] + [part.shape[1] for part in parts]).tolist()
    return Views(np.hstack(parts, dtype=np.float32), names, list(map(slice, ends, ends[1:])))


def stored_rows(images: np.ndarray) -> np.ndarray:
    """Each image's row among the embeddings that ship with the package, or -1."""
    with np.load(bundled_folder() / "cnn-views.npz") as stored:
        row_of = {name: row for row, name in enumerate(stored["digests"].tolist())}
    return np.array([row_of.get(name, -1) for name in digests(images)], int)


def network_views(data: Dataset) -> Views:
    """What the three networks make of the images. Unless all are stored, this needs torch."""
    rows = stored_rows(data.images)
    if (rows < 0).any():
        return _joined([CNNFeatures(n).transform(data.images) for n in NETWORKS], NETWORK_NAMES)
    with np.load(bundled_folder() / "cnn-views.npz") as stored:
        parts = [normalize(np.square(stored[n][rows], dtype=np.float32)) for n in NETWORKS]
    return _joined(parts, NETWORK_NAMES)


def course_views(data: Dataset, seed: int = 0) -> Views:
    """Views that work on any images. The autoencoder learns from these, without their labels."""
    parts = [
        SparseAutoencoder(100, random_state=seed).fit_transform(data.within(28).X),
        ColorTextureFeatures().transform(data.images),
        HOGFeatures().fit_transform(data.within(48).images),
    ]
    return _joined(parts, ("autoencoder", "colour and texture", "HOG"))


def dino_views(data: Dataset) -> Views:
    """The features of ``ImageClassifier("dino")``, with their columns dealt out to three views.

    One view for each layer would not do: on photos the early ones would outvote the best.
    """
    F = ImageClassifier("dino").fit_features(data).transform(data)
    return _joined([F[:, i::3] for i in range(3)], ("DINOv2 A", "DINOv2 B", "DINOv2 C"))


def lesson_sample(data: Dataset, n: int, seed: int) -> Dataset:
    """At most ``n`` images; of fashion-10k, from those whose embeddings are stored."""
    first = data[:STORED_FASHION]
    return (first if (stored_rows(first.images) >= 0).all() else data).sample(n, seed)
