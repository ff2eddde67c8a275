"""Writes vit-tokens.npz, with which lesson 16 runs without DINOv2's weights."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from mossae_lab.data.loading import load_dataset
from mossae_lab.experiments.tokens import LAYERS, SIDE, STORED_FASHION, shortcut_sets
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.vit import ViTFeatures

COMPONENTS = 128
STEP = 0.4  # of the stored coordinates, as a share of the last component's standard deviation


def build(folder: Path) -> None:
    clipart, fashion = load_dataset("clipart"), load_dataset("fashion-10k")[:STORED_FASHION]
    marked, _, stamped = shortcut_sets(clipart)
    images = np.concatenate([clipart.images, marked.images[marked.y == 0], stamped.images])

    tokens = ViTFeatures(size=SIDE).patch_tokens(images)
    rows = tokens.reshape(-1, tokens.shape[-1])
    pca = PCA(COMPONENTS, svd_solver="covariance_eigh").fit(rows)
    step = STEP * pca.explained_variance_[-1] ** 0.5
    coordinates = np.rint(pca.transform(rows) / step).clip(-127, 127).astype(np.int8)
    error = pca.inverse_transform(coordinates * step) - rows
    print(f"The stored tokens keep {1 - np.mean(error**2) / rows.var(axis=0).mean():.1%}.")

    network = ViTFeatures(LAYERS, cache=False)
    layers = np.concatenate([network.transform(data.images) for data in (clipart, fashion)])
    low, span = layers.min(axis=0), np.ptp(layers, axis=0)
    np.savez_compressed(
        folder / "vit-tokens.npz",
        token_digests=np.array(digests(images)),
        # With the components first, like numbers stand together, and compress better.
        tokens=np.ascontiguousarray(coordinates.T).reshape(COMPONENTS, *tokens.shape[:3]),
        token_step=np.float32(step),
        layer_digests=np.array(digests(clipart.images) + digests(fashion.images)),
        layers=np.rint((layers - low) / span * 63).astype(np.uint8),
        layer_low=low,
        layer_step=span / 63,
    )
