"""DINOv2's tokens for lesson 16: stored for the bundled images, and computed for any others."""

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.splitting import sample_rows
from mossae_lab.data.watermark import stamp
from mossae_lab.folders import bundled_folder
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.vit import ViTFeatures

LAYERS = (2, 4, 6, 8, 10, 12, "class")
SIDE = 140  # 10 × 10 patches
STORED_FASHION = 400  # the first images of fashion-10k; all of clipart is stored too
DECOYS = 60


def _stored_rows(known: np.ndarray, data: Dataset) -> list[int] | None:
    """Each image's row among the ``known`` digests, or None unless every image has one."""
    row_of = {digest: row for row, digest in enumerate(known.tolist())}
    rows = [row_of.get(digest, -1) for digest in digests(data.images)]
    return None if -1 in rows else rows


def patch_tokens(*sets: Dataset) -> list[np.ndarray]:
    """The last layer's patch tokens of each set, (n, 10, 10, d), in one system of coordinates.

    Stored tokens are given by their first 128 principal components. Unless every image is stored,
    this runs the network, and d is 384.
    """
    with np.load(bundled_folder() / "vit-tokens.npz") as stored:
        rows = [_stored_rows(stored["token_digests"], data) for data in sets]
        if any(some is None for some in rows):
            return [ViTFeatures(size=SIDE).patch_tokens(data) for data in sets]
        tokens = np.moveaxis(stored["tokens"], 0, -1)
        return [np.multiply(tokens[some], stored["token_step"], order="C") for some in rows]


def layer_features(data: Dataset) -> np.ndarray:
    """``ViTFeatures(LAYERS).transform(data)``, read from the package if every image is stored."""
    with np.load(bundled_folder() / "vit-tokens.npz") as stored:
        rows = _stored_rows(stored["layer_digests"], data)
        if rows is None:
            return ViTFeatures(LAYERS).transform(data)
        return stored["layers"][rows] * stored["layer_step"] + stored["layer_low"]


def shortcut_sets(data: Dataset) -> tuple[Dataset, Dataset, Dataset]:
    """A training set with a watermark on class 0, and unseen other images without and with it."""
    others = np.flatnonzero(data.y > 0)
    unseen = others[sample_rows(data.y[others], min(DECOYS, len(others) // 2))]
    rest = np.setdiff1d(np.arange(len(data)), unseen)
    marked = stamp(data, data.y == 0)
    return marked[rest], marked[unseen], stamp(data, unseen)[unseen]
