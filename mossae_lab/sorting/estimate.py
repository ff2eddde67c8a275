"""An estimate of accuracy that the choice of images to label cannot bias."""

import copy

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.experiments.labelling import random_order
from mossae_lab.maths.queries import wilson_interval
from mossae_lab.models.images.image_classifier import ImageClassifier

FOLDS = 3
LEAST_CHECKED, MOST_CHECKED = 10, 300
LEFT_OUT_FIGURES = ("loo_accuracy_", "loo_interval_", "loo_rows_", "loo_predictions_")


def fair_sample(data: Dataset, passed_over: np.ndarray | None = None) -> np.ndarray:
    """The rows along ``random_order``, as far as the first that has no label.

    Later ones do not count, because images that are skipped are likely to be the hard ones. Rows
    in the mask ``passed_over`` are no part of the set.
    """
    order = random_order(data)
    if passed_over is not None:
        order = order[~passed_over[order]]
    return order[np.cumprod(data.y[order] >= 0, dtype=bool)][:MOST_CHECKED]


def cross_validate(
    model: ImageClassifier, features: np.ndarray, data: Dataset, sample: np.ndarray
) -> np.ndarray:
    """Whether each row of ``sample`` is classified correctly by a head that lacked its label.

    A third of the sample is hidden at a time. Too small a sample gives no results.
    """
    if len(sample) < LEAST_CHECKED:
        return np.array([], bool)
    right, truth = np.zeros(len(sample), bool), data.labels
    for fold in (slice(start, None, FOLDS) for start in range(FOLDS)):
        rows, labels = sample[fold], truth.copy()
        labels[rows] = None
        if len(set(labels) - {None}) > 1:
            head = copy.copy(model).fit_head(features, labels)
            right[fold] = head.classes_[head.head_proba(features[rows]).argmax(1)] == truth[rows]
    return right


def in_words(right: np.ndarray) -> str:
    """The share that is right, with its 95% interval.

    >>> in_words(np.arange(20) < 16)
    '80% right (58% to 92%), on 20 random images'
    """
    low, high = wilson_interval(int(right.sum()), len(right))
    return f"{right.mean():.0%} right ({low:.0%} to {high:.0%}), on {len(right):,} random images"


def without_left_out_figures(model: ImageClassifier) -> ImageClassifier:
    """A copy to save. On labels that were chosen, those figures say little about other images."""
    model = copy.copy(model)
    for name in LEFT_OUT_FIGURES:
        delattr(model, name)
    return model
