"""The classes and functions that a saved file may name. Nothing else is ever imported for one."""

import pkgutil
import re
from contextlib import suppress
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

NUMBER_TYPES = {"numpy.float32": np.float32, "numpy.float64": np.float64}
# A stored name never changes. When its class moves or is renamed, only the right side does.
OURS = {
    "Dataset": "data.dataset:Dataset",
    "wavelet_kernel": "kernels:wavelet_kernel",
    "multiscale_wavelet_kernel": "kernels:multiscale_wavelet_kernel",
    "DiffusionMap": "baselines.manifolds:DiffusionMap",
    "LandmarkIsomap": "baselines.manifolds:LandmarkIsomap",
    "StochasticProximityEmbedding": "baselines.manifolds:StochasticProximityEmbedding",
    "TransductiveSVM": "baselines.transductive_svm:TransductiveSVM",
    "BagOfSIFTWords": "models.gradient_features:BagOfSIFTWords",
    "HOGFeatures": "models.gradient_features:HOGFeatures",
    "ELMClassifier": "models.elm.elm:ELMClassifier",
    "Kernel": "models.elm.kernel_choice:Kernel",
    "KernelELM": "models.elm.kernel_elm:KernelELM",
    "Cells": "models.elm.voronoi_cells:Cells",
    "CNNClassifier": "models.images.cnn:CNNClassifier",
    "CNNFeatures": "models.images.cnn:CNNFeatures",
    "ColorTextureFeatures": "models.images.color_texture:ColorTextureFeatures",
    "ImageClassifier": "models.images.image_classifier:ImageClassifier",
    "ImageIndex": "models.images.image_index:ImageIndex",
    "JoinedViews": "models.images.joined_views:JoinedViews",
    "ViTFeatures": "models.images.vit:ViTFeatures",
    "Autoencoder": "models.networks.autoencoder:Autoencoder",
    "SparseAutoencoder": "models.networks.autoencoder:SparseAutoencoder",
    "BlockNoise": "maths.noise:BlockNoise",
    "ContrastiveEncoder": "models.networks.contrastive:ContrastiveEncoder",
    "TopKAutoencoder": "models.networks.top_k:TopKAutoencoder",
    "VariationalAutoencoder": "models.networks.variational:VariationalAutoencoder",
    "MOSSAE": "models.networks.mossae:MOSSAE",
    "PatchAutoencoder": "models.networks.patch_autoencoder:PatchAutoencoder",
    "SAESR": "models.networks.saesr:SAESR",
    "SoftmaxRegression": "models.networks.softmax:SoftmaxRegression",
    "StackedSparseAutoencoder": "models.networks.stacked:StackedSparseAutoencoder",
    "StackedAutoencoderClassifier": (
        "models.networks.stacked_classifier:StackedAutoencoderClassifier"
    ),
    "CoTrainingClassifier": "models.semi_supervised.cotraining:CoTrainingClassifier",
    "KernelExpansion": "models.semi_supervised.retraining:KernelExpansion",
}
PUBLIC_NAME = re.compile(r"sklearn\.(?!conftest|externals|tests)[a-z][a-z_]+\.\w+")
# Parts of scikit-learn's estimators that are not estimators themselves.
COMPILED = {
    "sklearn.tree._tree.Tree",
    "sklearn.neighbors.KDTree",
    "sklearn.neighbors.BallTree",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
}
PLAIN = {
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.model_selection.KFold",
    "sklearn.model_selection.StratifiedKFold",
}


def name_of(thing: Any) -> str | None:
    """The stored name of a class or function, if it may be stored.

    Ours go by their names in ``OURS``, and scikit-learn's by their public ones.
    """
    if isinstance(thing, type | FunctionType):
        module, name = thing.__module__, thing.__name__
        public = ".".join(module.split(".")[:2])
        place = f"{module.removeprefix('mossae_lab.')}:{name}"
        ours = [stored for stored, where in OURS.items() if where == place]
        for candidate in ours or [f"{public}.{name}", f"{module}.{name}"]:
            with suppress(NotImplementedError):
                if find(candidate) is thing:
                    return candidate
    return None


def find(name: str) -> Any:
    """The class or function with this stored name."""
    if name in NUMBER_TYPES:
        return NUMBER_TYPES[name]
    if name in OURS:
        return pkgutil.resolve_name(f"mossae_lab.{OURS[name]}")
    if name in COMPILED | PLAIN or PUBLIC_NAME.fullmatch(name):
        with suppress(ImportError, AttributeError, ValueError):
            module, _, attribute = name.rpartition(".")
            cls = getattr(import_module(module), attribute)
            if name in COMPILED | PLAIN or (
                isinstance(cls, type) and issubclass(cls, BaseEstimator)
            ):
                return cls
    raise NotImplementedError(
        f"it names {name!r}, which is no model that this release knows. If a newer release wrote "
        "the file, upgrade mossae-lab."
    )
