"""Each kind of feature in the course, small and untuned, for one chart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from mossae_lab.data.dataset import Dataset
from mossae_lab.experiments.tokens import layer_features
from mossae_lab.experiments.views import network_views, stored_rows
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.gradient_features import BagOfSIFTWords, HOGFeatures
from mossae_lab.models.images.color_texture import ColorTextureFeatures
from mossae_lab.models.images.vit_weights import WIDTH
from mossae_lab.models.networks.autoencoder import Autoencoder, SparseAutoencoder
from mossae_lab.models.networks.contrastive import ContrastiveEncoder
from mossae_lab.models.networks.mossae import MOSSAE
from mossae_lab.models.networks.patch_autoencoder import PatchAutoencoder
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder
from mossae_lab.models.networks.variational import VariationalAutoencoder


def every_feature(
    train: Dataset, test: Dataset, seed: int = 0
) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Each method's name, and its features of both sets. None of them sees a label of these.

    Networks on rows see images of 14 pixels a side. The CNNs take part only if their embeddings
    are stored, because they need torch.
    """
    tiny, medium = ([part.within(side) for part in (train, test)] for side in (14, 32))
    rows, shape = [part.X for part in tiny], tiny[0].image_shape
    quick: dict[str, Any] = {"batch_size": 64, "random_state": seed}
    on_rows: dict[str, Any] = {
        "PCA (1)": PCA(min(32, *rows[0].shape), random_state=seed),
        "autoencoder (1)": Autoencoder(64, **quick),
        "sparse autoencoder (2)": SparseAutoencoder(64, **quick),
        "stacked autoencoder (3)": StackedSparseAutoencoder((64, 32), **quick),
        "MOSSAE (4)": MOSSAE((64, 32), **quick),
        "masked autoencoder (13)": Autoencoder(64, noise=BlockNoise(0.4, 5, shape), **quick),
        "VAE (14)": VariationalAutoencoder(16, layer_sizes=(64,), **quick),
    }
    epochs = max(400 * 64 // len(train), 1)
    on_images: dict[str, Any] = {
        "HOG (5)": HOGFeatures(),
        "SIFT words (5)": BagOfSIFTWords(random_state=seed),
        "colour and texture (7)": ColorTextureFeatures(),
        "patch autoencoder (9)": PatchAutoencoder((32, 64), epochs=1, random_state=seed),
        "contrastive (15)": ContrastiveEncoder((128, 32), epochs=epochs, **quick),
    }
    yield "pixels", rows
    for models, parts in ((on_rows, rows), (on_images, [part.images for part in medium])):
        for name, model in models.items():
            yield name, [model.fit_transform(parts[0]), model.transform(parts[1])]
    if all((stored_rows(part.images) >= 0).all() for part in (train, test)):
        yield "three pretrained CNNs (8)", [network_views(part).X for part in (train, test)]
    yield "pretrained DINOv2 (16)", [layer_features(part)[:, -WIDTH:] for part in (train, test)]
