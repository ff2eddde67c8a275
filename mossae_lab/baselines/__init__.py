"""The rivals of the course's methods, where scikit-learn does not have them."""

from mossae_lab.baselines.manifolds import (
    DiffusionMap,
    LandmarkIsomap,
    StochasticProximityEmbedding,
)
from mossae_lab.baselines.transductive_svm import TransductiveSVM
from mossae_lab.models.gradient_features import BagOfSIFTWords, HOGFeatures

__all__ = [
    "BagOfSIFTWords",
    "DiffusionMap",
    "HOGFeatures",
    "LandmarkIsomap",
    "StochasticProximityEmbedding",
    "TransductiveSVM",
]
