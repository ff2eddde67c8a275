"""Co-training against other ways to use a few labels, ready for ``compare``.

Two labels a class leave none to validate on, so every method's settings are fixed here. They were
chosen on seeds from 100 up.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import Data, holdout
from mossae_lab.experiments.views import Views
from mossae_lab.models.cotraining import CoTrainingClassifier
from mossae_lab.models.kernel_elm import KernelELM

HEAD = KernelELM(C=100)
SELF_TRAINING = SelfTrainingClassifier(HEAD, threshold=0.6, max_iter=6)


class OnView(ClassifierMixin, BaseEstimator):
    """A classifier that sees only some columns."""

    def __init__(self, classifier: Any, columns: slice) -> None:
        self.classifier = classifier
        self.columns = columns

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classifier_ = clone(self.classifier).fit(X[:, self.columns], y)
        self.classes_ = self.classifier_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classifier_.predict(X[:, self.columns])

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.classifier_.predict_proba(X[:, self.columns])


def cotraining_lineup(views: Views) -> dict[str, Method]:
    """Each view alone, their vote, and four ways to use the pool. The peers get all the columns."""
    alone = zip(views.names, views.columns, strict=True)
    with_pool = {
        "self-training": SELF_TRAINING,
        "label spreading": LabelSpreading("knn", n_neighbors=7, alpha=0.8, max_iter=100),
        "paper's rule": CoTrainingClassifier(views=views.columns, rule="paper"),
        "balanced rule": CoTrainingClassifier(views=views.columns),
    }
    return {
        **{name: Method(OnView(HEAD, columns)) for name, columns in alone},
        "vote of three": Method(CoTrainingClassifier(views=views.columns, max_rounds=0)),
        **{name: Method(model, unlabelled="classifier") for name, model in with_pool.items()},
    }


def unequal_rows(y: np.ndarray, ratio: float, seed: int) -> np.ndarray:
    """The rows left when a random half of the classes is cut to a ``ratio``-th of its size."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(y[y >= 0]))
    kept = np.ones(len(y), bool)
    for rare in classes[: len(classes) // 2]:
        members = rng.permutation(np.flatnonzero(y == rare))
        kept[members[max(round(len(members) / ratio), 2) :]] = False
    return np.flatnonzero(kept)


def unequal_holdout(data: tuple, seed: int, ratio: float = 7) -> tuple[Data, Data]:
    """A ``split`` for ``compare``, of classes made unequal."""
    rows = unequal_rows(data[1], ratio, seed)
    return holdout((data[0][rows], data[1][rows]), seed)


def few_labels_table(
    methods: Mapping[str, Method],
    datasets: Mapping[str, tuple],
    seeds: Iterable[int],
    labels_per_class: Iterable[int] = (2, 5, 10),
    **options: Any,
) -> pd.DataFrame:
    """``compare``'s rows for each number of ``labels``, with the vote on "all labels" beside."""
    seeds = list(seeds)
    ceiling = compare({"all labels": methods["vote of three"]}, datasets, seeds, **options)
    tables = [
        table.assign(labels=k)
        for k in labels_per_class
        for table in (compare(methods, datasets, seeds, labels_per_class=k, **options), ceiling)
    ]
    return pd.concat(tables, ignore_index=True)
