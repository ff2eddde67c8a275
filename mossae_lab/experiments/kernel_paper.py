"""The experiments of the wavelet kernel ELM paper (Sun, Yang and Kezierbieke, 2015).

``**options`` go on to `compare`, and its table comes back.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.preprocessing import StandardScaler

from mossae_lab.data.dataset import Dataset
from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method
from mossae_lab.models.color_texture import ColorTextureFeatures
from mossae_lab.models.elm import ELMClassifier
from mossae_lab.models.image_index import ImageIndex
from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.models.transductive_svm import TransductiveSVM
from mossae_lab.progress import progress

TRAINING_SIZES = (1, 5, 10, 15, 20, 30, 40)

# Each chooses C, and its width if it has one, by leave-one-out on the training rows.
WINE_KERNELS = {
    "ELM": ELMClassifier(),
    "linear": KernelELM("linear"),
    "polynomial": KernelELM("poly", gamma="search"),
    "Gaussian": KernelELM("rbf", gamma="search"),
    "wavelet": KernelELM("wavelet", scale="search"),
    "multi-scale": KernelELM("multiscale_wavelet", scale="search"),
}

# Each takes its width from the data's variance, and chooses C: the SVMs on held-out training rows,
# the ELMs by leave-one-out. Shown no unlabelled rows, TransductiveSVM is a plain one-against-rest
# SVC, which does better on Corel's training images than SVC's own one-against-one.
_SVM_GRID = {"C": [10, 1, 100]}
FIVE_CLASSIFIERS = {
    "SVM": Method(TransductiveSVM(), classifier_grid=_SVM_GRID),
    "TSVM": Method(TransductiveSVM(), classifier_grid=_SVM_GRID, unlabelled="classifier"),
    "ELM": Method(ELMClassifier()),
    "wavelet KELM": Method(KernelELM("wavelet")),
    "multi-scale KELM": Method(KernelELM("multiscale_wavelet")),
}


def kernels_on_wine(seeds: Iterable[int] = range(30), **options: Any) -> pd.DataFrame:
    """Table 1: each kernel on the standardised UCI wines, with a new quarter held out each seed."""
    methods = {name: Method(model, StandardScaler()) for name, model in WINE_KERNELS.items()}
    return compare(methods, {"wine": load_wine(return_X_y=True)}, seeds, **options)


def corel_split(data: Dataset) -> tuple[Dataset, Dataset]:
    """The first 40 images of each class, and the rest."""
    return data.split(per_class=40, shuffle=False)


def five_classifiers(
    train: Dataset,
    test: Dataset,
    sizes: Iterable[int | None] = (None,),
    seeds: Iterable[int] = (0,),
    *,
    features: Any = None,
    name: str = "photos",
    **options: Any,
) -> pd.DataFrame:
    """Table 2; with ``sizes=TRAINING_SIZES``, figure 1. The column ``per_class`` has the size.

    A size keeps that many training labels a class, drawn by the seed, and None keeps them all.
    The TSVM also sees the other training images and the test images, without their labels.
    """
    features, sizes, seeds = features or ColorTextureFeatures(), list(sizes), list(seeds)
    X, X_test = features.transform(train.images), features.transform(test.images)
    pool = np.vstack([X, X_test]), np.concatenate([train.y, np.full(len(test), -1)])

    def run(size: int | None) -> pd.DataFrame:
        return compare(
            FIVE_CLASSIFIERS,
            {name: pool},
            seeds,
            split=lambda data, seed: (data, (X_test, test.y)),
            labels_per_class=size,
            **{"validations": 3} | options,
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


def far_from_the_data(
    distances: Iterable[float] = (1, 3, 10, 30, 50), seed: int = 0
) -> pd.DataFrame:
    """Two classes, left and right, and queries on circles that many envelope widths beyond them.

    Both kernels have the envelope exp(−‖x − y‖²/2), in float64. Scores that have all underflowed
    to zero are no answer. ``agrees`` is the share of queries given the class of their own side.
    """
    X = np.random.default_rng(seed).normal(0, 0.5, (100, 2))
    y = np.arange(100) % 2
    X[:, 0] += 3 * y - 1.5
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False) + 0.001
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    models = {"Gaussian": KernelELM(C=1, gamma=0.5), "wavelet": KernelELM("wavelet", 1, scale=1)}
    rows = []
    for distance in distances:
        queries = circle * (np.linalg.norm(X, axis=1).max() + distance)
        for kernel, model in models.items():
            scores = model.fit(X, y).class_scores(queries)
            answered = scores.any(axis=1)
            agrees = answered & (scores.argmax(axis=1) == (queries[:, 0] > 0))
            rows.append((distance, kernel, answered.mean(), agrees.mean(), np.abs(scores).max()))
    return pd.DataFrame(rows, columns=["distance", "kernel", "answered", "agrees", "largest_score"])
