"""Co-training against other ways to use a few labels, ready for ``compare``.

Two labels a class leave none to validate on, so every method's settings are fixed here. They were
chosen on seeds from 100 up.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from mossae_lab.experiments.comparison import compare
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import Data, Rows, holdout
from mossae_lab.experiments.views import Views
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.semi_supervised.cotraining import CoTrainingClassifier
from mossae_lab.progress import progress

HEAD = KernelELM(C=100)
SELF_TRAINING = SelfTrainingClassifier(HEAD, threshold=0.75, max_iter=6)  # as it is usually run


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
    spread = float(views.X.var(axis=0).sum())
    with_pool = {
        "self-training": SelfTrainingClassifier(HEAD, threshold=0.0, max_iter=1),
        "label spreading": LabelSpreading(gamma=10 / spread, alpha=0.5, max_iter=100),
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
    every_label = {"all labels": replace(methods["vote of three"], unlabelled="classifier")}
    ceiling = compare(every_label, datasets, seeds, **options)
    tables = [
        table.assign(labels=k)
        for k in labels_per_class
        for table in (compare(methods, datasets, seeds, labels_per_class=k, **options), ceiling)
    ]
    return pd.concat(tables, ignore_index=True)


class Round(NamedTuple):
    """Test accuracy, and each training row's pseudo-label (or -1) with its confidence."""

    accuracy: float
    pseudo_labels: np.ndarray
    confidence: np.ndarray


def cotraining_rounds(model: CoTrainingClassifier, train: Rows, test: Rows) -> list[Round]:
    """The state before the first round and after each."""
    rounds, confidence = [], np.zeros(len(train.y))
    for number in progress(model.fit_steps(*train), "Co-training", model.max_rounds + 1):
        if number:
            confidence[model.rounds_[-1]["rows"]] = model.rounds_[-1]["confidence"]
        labels = np.append(model.classes_, -1)[model.pseudo_labels_]
        rounds.append(Round(model.score(*test), labels, confidence.copy()))
    return rounds


def self_training_rounds(train: Rows, test: Rows) -> list[Round]:
    """The same for ``SELF_TRAINING``, which keeps only its last classifier."""
    rounds, y, confidence = [], train.y.copy(), np.zeros(len(train.y))
    steps = SELF_TRAINING.max_iter + 1
    for _ in progress(range(steps), "Self-training", steps):
        head = clone(HEAD).fit(train.X[y >= 0], y[y >= 0])
        rounds.append(Round(head.score(*test), np.where(train.y < 0, y, -1), confidence.copy()))
        if not (pool := np.flatnonzero(y < 0)).size:
            break
        belief = head.predict_proba(train.X[pool])
        confidence[pool] = belief.max(axis=1)
        sure = confidence[pool] > SELF_TRAINING.threshold
        y[pool[sure]] = head.classes_[belief[sure].argmax(axis=1)]
    return rounds
