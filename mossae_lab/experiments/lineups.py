"""The methods that the MOSSAE and SAESR papers compare, ready for ``compare``.

Each feeds the same Gaussian SVM, and has as many settings to try as any other. Among settings that
validate equally well, the first listed wins.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from mossae_lab.baselines.manifolds import (
    DiffusionMap,
    LandmarkIsomap,
    StochasticProximityEmbedding,
)
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import Data, holdout
from mossae_lab.models.gradient_features import BagOfSIFTWords, HOGFeatures
from mossae_lab.models.networks.autoencoder import Autoencoder, SparseAutoencoder
from mossae_lab.models.networks.mossae import MOSSAE
from mossae_lab.models.networks.saesr import SAESR
from mossae_lab.parameters import seeded

DIMENSIONS = (320, 80, 20)
PENALTIES = (10, 1, 100)


class Capped(TransformerMixin, BaseEstimator):
    """A reduction that gives as many of ``n_components`` as the data allows.

    It learns from at most ``max_rows`` rows, for methods whose cost grows as the cube of that.
    """

    def __init__(
        self,
        reduction: Any,
        n_components: int = 2,
        max_rows: int | None = None,
        random_state: Any = None,
    ):
        self.reduction = reduction
        self.n_components = n_components
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        k = min(self.n_components, X.shape[1], len(X) - 1)
        self.reduction_ = clone(self.reduction).set_params(n_components=k)
        if getattr(self.reduction_, "n_neighbors", 0) >= len(X):
            self.reduction_.set_params(n_neighbors=len(X) - 1)
        if len(X) <= (self.max_rows or len(X)):
            return self.reduction_.fit_transform(X)
        sample = seeded(self.random_state).choice(X, self.max_rows, replace=False)
        return self.reduction_.fit(sample).transform(X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.reduction_.transform(X)


def with_svm(features: Any = None, images: bool = False, **grid: Sequence) -> Method:
    """These features, whose first settings are also their untuned ones, and an SVM."""
    if features is not None:
        features = clone(features).set_params(**{name: values[0] for name, values in grid.items()})
    return Method(SVC(C=PENALTIES[0]), features, {"C": PENALTIES}, grid, images)


def layers_for(dimension: int) -> tuple[int, int, int]:
    """Sizes in the ratio 8 : 2 : 1, of which the first two make up ``dimension``."""
    second = max(dimension // 5, 1)
    return dimension - second, second, max(second // 2, 1)


def reductions(dimensions: Sequence[int] = DIMENSIONS) -> dict[str, Method]:
    """MOSSAE and its seven rivals, each free to choose among ``dimensions``.

    LDA sees the labels and has at most classes − 1 dimensions, so it chooses its shrinkage.
    """

    def capped(reduction: Any, max_rows: int | None = None) -> Method:
        return with_svm(Capped(reduction, max_rows=max_rows), n_components=dimensions)

    lda = LinearDiscriminantAnalysis(solver="eigen")
    return {
        "MOSSAE": with_svm(MOSSAE(), layer_sizes=[layers_for(k) for k in dimensions]),
        "PCA": capped(PCA()),
        "LDA": with_svm(
            Pipeline([("pca", Capped(PCA(), max(DIMENSIONS))), ("lda", lda)]),
            lda__shrinkage=(0.3, 0.03, 0.8)[: len(dimensions)],
        ),
        "Isomap": capped(LandmarkIsomap(n_landmarks=500)),
        "LLE": capped(LocallyLinearEmbedding(n_neighbors=24, eigen_solver="dense"), 3000),
        "diffusion map": capped(DiffusionMap(n_landmarks=1000)),
        "SPE": capped(StochasticProximityEmbedding()),
        "autoencoder": with_svm(
            Autoencoder(decoder="linear", weight_decay=1e-3), n_hidden=dimensions
        ),
    }


def fusion_study() -> dict[str, Method]:
    """MOSSAE as it comes, beside its own third layer and PCA of its dimension. For ``budget=0``."""
    return {
        "MOSSAE": with_svm(MOSSAE()),
        "third layer": with_svm(MOSSAE(fuse=(3,))),
        "PCA": with_svm(Capped(PCA(), sum(MOSSAE().layer_sizes[:2]))),
    }


def feature_learners() -> dict[str, Method]:
    """SAESR and its five rivals. Pixels have no setting of their own, so their SVM gets more."""
    penalties = (*PENALTIES, 3, 30, 300, 0.3, 1000, 0.1)
    bags = [{"n_words": [words], "grid": [grid]} for words, grid in [(100, 2), (50, 4), (200, 2)]]
    return {
        "SAESR": with_svm(SAESR(), n_hidden=(128, 256, 64)),
        "pixels": Method(SVC(C=penalties[0]), classifier_grid={"C": penalties}),
        "PCA": with_svm(Capped(PCA()), n_components=(80, 320, 20)),
        "sparse code": with_svm(SparseAutoencoder(), n_hidden=(128, 256, 64)),
        "HOG": with_svm(HOGFeatures(), images=True, cells=(4, 6, 3)),
        "SIFT words": replace(with_svm(BagOfSIFTWords(), images=True), features_grid=bags),
    }


def benchmark_split(data: Any, seed: int) -> tuple[Data, Data]:
    """The set's own split, or else half of each class; at most 10,000 and 2,500 images."""
    test_size = None if data.is_test.any() else 0.5
    return holdout(data, seed, test_size=test_size, n_train=10_000, n_test=2_500)
