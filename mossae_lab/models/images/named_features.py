"""What a name given as ``features=`` stands for."""

import math
from typing import Any

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.models.images.cnn import CNNFeatures
from mossae_lab.models.images.color_texture import ColorTextureFeatures
from mossae_lab.models.images.vit import EARLY_LAYERS, ViTFeatures
from mossae_lab.models.images.wanted_size import features_at, size_for
from mossae_lab.models.networks.patch_autoencoder import PatchAutoencoder

THUMBNAIL_PIXELS = 40 * 40
PHOTO_PIXELS = 112 * 112
LEAST_CLASS_SHARE, MOST_CLASS_SHARE = 0.2, 0.95
# The class tokens' total variance. It is 0.3 on digits or faces, and over 0.8 on everyday photos.
ALIKE, VARIED = 0.55, 0.8
PHOTO_ALLOWANCE = 0.25  # photos of a few similar kinds vary less, and still suit the class token

Mixture = list[tuple[Any, float]]  # transformers, each with its usual share of the variance


def named_transformer(features: Any) -> Any:
    """``ViTFeatures`` for "dino", ``CNNFeatures`` for any other name, and the rest as they are."""
    if not isinstance(features, str):
        return features
    return ViTFeatures() if features == "dino" else CNNFeatures(features)


def course_mixture(shape: tuple[int, ...], seed: Any) -> Mixture:
    """Patches describe shape, which they do best in grey. Histograms describe the rest."""
    patches = PatchAutoencoder(grid=7, mirror=1 / 3, color=False, random_state=seed)
    # Small grey images are mostly centred objects, with little texture.
    if len(shape) == 2 and math.prod(shape) <= THUMBNAIL_PIXELS:
        return [(patches, 1.0)]
    patches.set_params(layer_sizes=(32, 128, 128), grid=5)
    return [(patches, 0.4), (ColorTextureFeatures(), 0.6)]


def dino_mixture(data: Dataset, seed: Any) -> Mixture:
    """The class token, early layers and the course's own features, shared out without labels.

    DINOv2 gives much the same class token to all images of a kind that it seldom saw. So the less
    the tokens vary, the more say the other features get.
    """
    class_token = ViTFeatures()
    size = size_for(class_token, data)
    some = data[np.random.default_rng(0).permutation(len(data))[:200]]
    variance = features_at(class_token, some, size).var(axis=0).sum()
    are_photos = math.prod(size or data.image_shape[:2]) >= PHOTO_PIXELS
    variance += PHOTO_ALLOWANCE if are_photos else 0
    share = float(np.interp(variance, [ALIKE, VARIED], [LEAST_CLASS_SHARE, MOST_CLASS_SHARE]))
    if are_photos and share == MOST_CLASS_SHARE:  # patches would cost seconds, and add nothing
        course = [(ColorTextureFeatures(), 1.0)]
    else:
        course = course_mixture(data.image_shape, seed)
    others = [(ViTFeatures(EARLY_LAYERS), 0.4), *((view, 0.6 * part) for view, part in course)]
    return [(class_token, share), *((view, (1 - share) * part) for view, part in others)]
