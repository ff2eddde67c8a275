"""The recommended road from images to labels: learned features and a kernel ELM."""

import math
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import load_dataset
from mossae_lab.maths import ridge
from mossae_lab.models.cnn import CNNFeatures
from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.models.labels import encode_labels
from mossae_lab.models.patch_autoencoder import PatchAutoencoder


class ImageClassifier(ClassifierMixin, BaseEstimator):
    """Learns features from all the images, and a kernel ELM from those with labels."""

    def __init__(self, features: Any = "patches", *, C: float = 50.0, random_state: Any = 0):
        self.features = features
        self.C = C
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        data = _dataset(X)
        return self.fit_features(data).fit_head(self.transform(data), data if y is None else y)

    def fit_features(self, X: Any) -> Self:
        data = _dataset(X)
        self.image_shape_ = data.image_shape
        if self.features == "patches":
            thumbnails = len(data.image_shape) == 2 and math.prod(data.image_shape) <= 1600
            sizes, grid = ((32, 128), 7) if thumbnails else ((96, 128), 4)
            view = PatchAutoencoder(sizes, grid=grid, mirror=1 / 3, random_state=self.random_state)
        else:
            view = (
                CNNFeatures(self.features)
                if isinstance(self.features, str)
                else clone(self.features)
            )
        self.views_ = [view.fit(data.images) if hasattr(view, "fit") else view]
        self.gamma_ = 0.25 / float(view.transform(data.sample(300).images).var(axis=0).sum() or 1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "views_")
        return self.views_[0].transform(_dataset(X, self.image_shape_).images)

    def fit_head(self, features: np.ndarray, y: Any) -> Self:
        self.classes_, codes = encode_labels(
            features, y.labels if isinstance(y, Dataset) else y, semi_supervised=True
        )
        rows = np.flatnonzero(codes >= 0)
        self.head_ = KernelELM(C=self.C, gamma=self.gamma_).fit(features[rows], codes[rows])
        self.loo_rows_ = rows = rows[:3000]
        T = np.eye(len(self.classes_), dtype=np.float32)[codes[rows]]
        _, scores = ridge.solve_kernel_elm(
            self.head_.gram_matrix(features[rows]), T, self.C, np.ones(len(rows)), len(rows)
        )
        self.loo_predictions_ = self.classes_[scores.argmax(axis=1)]
        right = int((scores.argmax(axis=1) == codes[rows]).sum())
        self.loo_accuracy_ = right / len(rows)
        self.loo_interval_ = tuple(
            map(float, binomtest(right, len(rows)).proportion_ci(method="wilson"))
        )
        return self

    def head_proba(self, features: np.ndarray) -> np.ndarray:
        check_is_fitted(self, "head_")
        return self.head_.predict_proba(features)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.head_proba(self.transform(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_table(self, X: Any) -> pd.DataFrame:
        data = _dataset(X, self.image_shape_)
        p = self.predict_proba(data)
        return pd.DataFrame(
            {
                "file": data.names,
                "label": self.classes_[p.argmax(axis=1)],
                "confidence": p.max(axis=1),
            }
        )

    def score(self, X: Any, y: ArrayLike | None = None) -> float:
        data = _dataset(X, self.image_shape_)
        data = data if y is None else data.labelled(y)
        data = data[data.y >= 0]
        return float(np.mean(self.predict(data).astype(str) == data.labels))


def _dataset(X: Any, shape: tuple[int, ...] | None = None) -> Dataset:
    size, color = (None, None) if shape is None else (shape[:2], len(shape) == 3)
    if isinstance(X, str | PathLike):
        return load_dataset(X, size, color)
    return (X if isinstance(X, Dataset) else Dataset(X)).resized(size, color)
