"""Callers' labels to class numbers, for every classifier."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

UNLABELLED = -1


def _separate(y: ArrayLike | None, semi_supervised: bool) -> tuple[np.ndarray, np.ndarray]:
    """The labels that ``y`` holds, and a mask of the rows that have one."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        labels = np.array(y, object).ravel()  # else NumPy turns a NaN among strings into "nan"
    if labels.dtype.kind in "OU":
        known = ~(pd.isna(labels) | pd.Series(labels).isin([UNLABELLED, str(UNLABELLED)]).values)
        present = labels[known]
        if not all(isinstance(label, str) for label in present):  # numbers, with None for gaps
            present = np.array(present.tolist())
        return present, known
    assert_all_finite(labels, input_name="y")
    known = labels != UNLABELLED if semi_supervised else np.ones(len(labels), bool)
    return labels[known], known


def encode_labels(
    X: Any, y: ArrayLike | None, *, semi_supervised: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's index into them, or -1 for a row with no label.

    Among strings, ``None``, NaN and -1 always mean "no label". Among numbers, -1 means that only
    to a semi-supervised model; to the others it is a class, as in scikit-learn.

    >>> classes, codes = encode_labels([[0], [1], [2]], ["dog", None, "cat"])
    >>> classes.tolist(), codes.tolist()
    (['cat', 'dog'], [1, -1, 0])
    """
    present, known = _separate(y, semi_supervised)
    check_consistent_length(X, known)
    if not known.any():
        raise ValueError(f"None of the {len(known)} rows has a label. Label one of each class.")
    check_classification_targets(present)
    codes = np.full(len(known), UNLABELLED)
    classes, codes[known] = np.unique(present, return_inverse=True)
    return classes, codes


class LabelledScoreMixin(ClassifierMixin):
    """A classifier whose accuracy leaves out the rows that have no label."""

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the labelled rows of ``X`` that are predicted correctly."""
        present, known = _separate(y, UNLABELLED not in self.classes_.tolist())
        check_consistent_length(X, known)
        if not known.any():
            raise ValueError(f"None of the {len(known)} rows has a label to score against.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(self.predict(X)[known] == present, weights=weights))
