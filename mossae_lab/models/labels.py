"""Callers' labels to class numbers, for every classifier. ``data/labels.py`` has the rule."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mossae_lab.data.labels import UNLABELLED, class_name, has_label, match_classes


def label_column(y: ArrayLike | None) -> np.ndarray:
    """``y`` as an array of one dimension, in which numbers among text stay numbers."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        return np.array(y, object).ravel()
    return labels


def encode_labels(
    X: Any, y: ArrayLike | None, *, semi_supervised: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's index into them, or ``UNLABELLED``.

    A model that is not ``semi_supervised`` refuses exactly −1, 0 and 1, which may be three classes.

    >>> classes, codes = encode_labels([[0], [1], [2]], ["dog", None, "cat"])
    >>> classes.tolist(), codes.tolist()
    (['cat', 'dog'], [1, -1, 0])
    """
    labels = label_column(y)
    check_consistent_length(X, labels)
    if not semi_supervised and {v for v in set(labels.tolist()) if class_name(v)} == {-1, 0, 1}:
        raise ValueError(
            "The labels are -1, 0 and 1, which may be three classes, or two and some unlabelled "
            "rows. For three classes give text, y.astype(str). For two, give None in place of -1, "
            "as data.labels does, or leave those rows out."
        )
    known = has_label(labels)
    if not known.any():
        raise ValueError(f"None of the {len(known)} rows has a label. Label one of each class.")
    present = labels[known]
    if present.dtype == object and not all(isinstance(label, str) for label in present):
        present = np.array(present.tolist())  # numbers, which had None for gaps
    if present.dtype.kind == "f":
        assert_all_finite(present, input_name="y")
    # Whole numbers and text are classes. scikit-learn would warn if most had only one row.
    if present.dtype.kind not in "iu" and not all(isinstance(label, str) for label in present):
        check_classification_targets(present)
    codes = np.full(len(known), UNLABELLED)
    classes, codes[known] = np.unique(present, return_inverse=True)
    return classes, codes


def accuracy(
    predicted: np.ndarray,
    y: ArrayLike,
    classes: np.ndarray,
    sample_weight: ArrayLike | None = None,
    class_names: list[str] | None = None,
) -> float:
    """The share of the labelled rows whose prediction, one of ``classes``, names their class."""
    truth = match_classes(label_column(y), classes, class_names)
    check_consistent_length(predicted, truth)
    known = truth != UNLABELLED
    if not known.any():
        raise ValueError(f"None of the {len(known)} rows has a label to score against.")
    if (truth[known] == len(classes)).all():
        raise ValueError(
            f"None of the labels is among the model's classes, such as {classes[:3].tolist()}. "
            "Name the classes as they were named in training."
        )
    right = (match_classes(predicted, classes) == truth)[known]
    weights = None if sample_weight is None else np.asarray(sample_weight)[known]
    return float(np.average(right, weights=weights))


class LabelledScoreMixin(ClassifierMixin):
    """A classifier whose accuracy leaves out the rows that have no label."""

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the labelled rows of ``X`` that are predicted correctly."""
        return accuracy(self.predict(X), y, self.classes_, sample_weight)
