"""Writes cnn-views.npz, with which lesson 08 runs without torch. This needs the cnn extra."""

from pathlib import Path

import numpy as np

from mossae_lab.data.loading import load_dataset
from mossae_lab.experiments.views import STORED_FASHION
from mossae_lab.models.images.cnn import NETWORKS, CNNFeatures
from mossae_lab.models.images.embedding_cache import digests


def build(folder: Path) -> None:
    """A feature is kept as its square root, in 64 steps up to the largest of its row."""
    sets = [load_dataset("fashion-10k").images[:STORED_FASHION], load_dataset("clipart").images]
    arrays = {"digests": np.array([name for images in sets for name in digests(images)])}
    for network in NETWORKS:
        roots = np.sqrt(np.vstack([CNNFeatures(network).transform(images) for images in sets]))
        arrays[network] = np.round(63 * roots / roots.max(axis=1, keepdims=True)).astype(np.uint8)
    np.savez_compressed(folder / "cnn-views.npz", **arrays)
