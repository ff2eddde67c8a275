"""The rivals of the course's methods, where scikit-learn does not have them."""

from mossae_lab.models.gradient_features import BagOfSIFTWords, HOGFeatures
from mossae_lab.models.manifolds import DiffusionMap, LandmarkIsomap, StochasticProximityEmbedding
from mossae_lab.models.transductive_svm import TransductiveSVM

__all__ = [
    "BagOfSIFTWords",
    "DiffusionMap",
    "HOGFeatures",
    "LandmarkIsomap",
    "StochasticProximityEmbedding",
    "TransductiveSVM",
]
