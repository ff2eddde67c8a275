"""The experiments of the wavelet kernel ELM paper (Sun, Yang and Kezierbieke, 2015).

``**options`` go on to `compare`, and its table comes back.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.preprocessing import StandardScaler

from mossae_lab.baselines.transductive_svm import TransductiveSVM
from mossae_lab.data.dataset import Dataset
from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import Data, as_rows
from mossae_lab.models.elm.elm import ELMClassifier
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.images.color_texture import ColorTextureFeatures
from mossae_lab.models.images.image_index import ImageIndex
from mossae_lab.progress import progress

TRAINING_SIZES = (1, 5, 10, 15, 20, 30, 40)

# Each chooses C, and its width if it has one, by leave-one-out on the training rows.
_KERNELS = {
    "ELM": ELMClassifier(),
    "linear": KernelELM("poly", degree=1),  # the plain linear kernel would have no intercept
    "polynomial": KernelELM("poly", gamma="search"),
    "Gaussian": KernelELM("rbf", gamma="search"),
    "wavelet": KernelELM("wavelet", scale="search"),
    "multi-scale": KernelELM("multiscale_wavelet", scale="search"),
}
WINE_KERNELS = {name: Method(model, StandardScaler()) for name, model in _KERNELS.items()}

# Each takes its width from the data's variance, and chooses among 11 values of C: the SVMs on
# held-out training rows, the ELMs by leave-one-out. Shown no unlabelled rows, TransductiveSVM is a
# plain one-against-rest SVC, which beats one-against-one on Corel's training images.
_SVM_GRID = {"C": [10, 30, 3, 100, 1, 300, 0.3, 1000, 0.1, 3000, 10_000]}  # ties go to the first
FIVE_CLASSIFIERS = {
    "SVM": Method(TransductiveSVM(), classifier_grid=_SVM_GRID),
    "TSVM": Method(TransductiveSVM(), classifier_grid=_SVM_GRID, unlabelled="classifier"),
    "ELM": Method(ELMClassifier()),
    "wavelet KELM": Method(KernelELM("wavelet")),
    "multi-scale KELM": Method(KernelELM("multiscale_wavelet")),
}

# Both have the envelope exp(−‖x − y‖²/2).
FAR_KERNELS = {"Gaussian": KernelELM(C=1, gamma=0.5), "wavelet": KernelELM("wavelet", 1, scale=1)}


def kernels_on_wine(seeds: Iterable[int] = range(30), **options: Any) -> pd.DataFrame:
    """Table 1: each kernel on the standardised UCI wines, with a new quarter held out each seed."""
    return compare(WINE_KERNELS, {"wine": load_wine(return_X_y=True)}, seeds, **options)


def corel_split(data: Dataset) -> tuple[Dataset, Dataset]:
    """The first 40 images of each class, and the rest."""
    return data.split(per_class=40, shuffle=False)


def five_classifiers(
    train: Data,
    test: Data,
    sizes: Iterable[int | None] = (None,),
    seeds: Iterable[int] = (0,),
    *,
    name: str = "photos",
    **options: Any,
) -> pd.DataFrame:
    """Table 2; with ``sizes=TRAINING_SIZES``, figure 1. The column ``per_class`` has the size.

    A ``Dataset`` is described by `ColorTextureFeatures`; a pair (X, y) is used as it is.
    A size keeps that many training labels a class, drawn by the seed, and None keeps them all.
    The TSVM also sees the other training images and the test images, without their labels.
    """
    sizes, seeds = list(sizes), list(seeds)
    described = (
        (ColorTextureFeatures().transform(part.images), part.labels)
        if isinstance(part, Dataset)
        else part
        for part in (train, test)
    )
    (X, y), (X_test, y_test) = as_rows(next(described), next(described), images=False)
    pool = np.vstack([X, X_test]), np.concatenate([y, np.full(len(X_test), -1)])

    def run(size: int | None) -> pd.DataFrame:
        return compare(
            FIVE_CLASSIFIERS,
            {name: pool},
            seeds,
            split=lambda data, seed: (data, (X_test, y_test)),
            labels_per_class=size,
            **options,
        ).assign(per_class=size)

    return pd.concat(map(run, progress(sizes, "Training sizes", len(sizes))), ignore_index=True)


def retrieval_quality(
    train: Dataset, test: Dataset, k: int = 20, features: Any = None
) -> pd.DataFrame:
    """Precision and recall at k, and mAP, with each image in turn as the query."""
    classifier = KernelELM("multiscale_wavelet")
    index = ImageIndex(features, classifier).fit(train, add=False).add(test)
    rows = {
        ("test images", by, counts): index.evaluate(test, k, by, counts)
        for by in ("classifier", "distance")
        for counts in (False, True)
    }
    index.add(train)  # the classifier knows these, so only distance is a fair ranking now
    for counts in (False, True):
        parts = [pd.Series(index.evaluate(p, k, "distance", counts)) for p in (train, test)]
        sizes = [np.sum(part.y >= 0) for part in (train, test)]
        rows["all images", "distance", counts] = dict(sizes @ pd.DataFrame(parts) / sum(sizes))
    return pd.DataFrame(rows).T.rename_axis(["among", "ranked by", "query counts"])


def far_split(distance: float, seed: int) -> tuple[tuple, tuple]:
    """Two clouds, left and right; and a circle that far beyond them, labelled by its sides."""
    X, y = np.random.default_rng(seed).normal(0, 0.5, (100, 2)), np.arange(100) % 2
    X[:, 0] += 3 * y - 1.5
    angles = (np.arange(720) + 0.5) * np.pi / 360
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    queries = circle * (np.linalg.norm(X, axis=1).max() + distance)
    return (X, y), (queries, (queries[:, 0] > 0).astype(int))


def far_from_the_data(
    distances: Iterable[float] = (1, 3, 10, 30, 50), seed: int = 0
) -> pd.DataFrame:
    """The share of `far_split`'s queries with a score above underflow, and with the right side."""
    rows = []
    for distance in distances:
        train, (queries, side) = far_split(distance, seed)
        for kernel, model in FAR_KERNELS.items():
            scores = clone(model).fit(*train).class_scores(queries)
            answered = scores.any(axis=1)
            agrees = answered & (scores.argmax(axis=1) == side)
            rows.append((distance, kernel, answered.mean(), agrees.mean(), np.abs(scores).max()))
    return pd.DataFrame(rows, columns=["distance", "kernel", "answered", "agrees", "largest_score"])
