"""What the two extreme learning machines share: weighted rows in, class scores out."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import gen_even_slices
from sklearn.utils.validation import _check_sample_weight, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import softmax
from mossae_lab.maths.ridge import normal_equations
from mossae_lab.maths.tiles import slices
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.models.parameters import PREFER_FLOAT64
from mossae_lab.progress import in_parallel

LEFT_OUT_ROWS = 1000  # enough to calibrate the probabilities


def column_moments(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance over weighted rows, with no copy of X."""
    shares = (weights / weights.sum()).astype(X.dtype)
    blocks = slices(len(X), 512)
    # Measured from the first row, so that a constant column has no variance at all.
    mean = X[0] + sum(shares[block] @ (X[block] - X[0]) for block in blocks)
    return mean, np.sum([shares[block] @ (X[block] - mean) ** 2 for block in blocks], axis=0)


class IndicatorRegressionMixin(LabelledScoreMixin):
    """A classifier that regresses on 0/1 class indicators and picks the highest score."""

    sharpness_: float

    def class_scores(self, X: Any) -> np.ndarray:
        """The regression's output, (n, classes): near 1 for a row's class, near 0 for the rest."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> np.ndarray:
        """The class scores; for two classes, the second's lead over the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score."""
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """A softmax of the scores, as sharp as rows left out of the fit bore out."""
        scores = self.class_scores(X).astype(float)
        return softmax(self.sharpness_ * scores)

    def _training_rows(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """X checked; the rows to learn from, shuffled; their class indicators and weights.

        Copies of a row become one row of more weight, or a copy would vouch for a row left out.
        The shuffle makes any run of rows a fair sample, even if the caller's are sorted by class.
        """
        X = validate_data(self, X, dtype=PREFER_FLOAT64)
        self.classes_, codes = encode_labels(X, y)
        weights = _check_sample_weight(sample_weight, X, dtype=float, ensure_non_negative=True)
        usable = np.flatnonzero((codes != UNLABELLED) & (weights > 0))
        if not usable.size:
            raise ValueError("Every labelled row has a weight of zero. Give one some weight.")
        copy_of, _ = pd.factorize(_fingerprints(X, codes)[usable])
        _, first = np.unique(copy_of, return_index=True)
        order = np.random.default_rng(0).permutation(len(first))
        rows = usable[first[order]]
        T = (codes[rows, None] == np.arange(len(self.classes_))).astype(X.dtype)
        return X, rows, T, np.bincount(copy_of, weights[usable])[order]


def _fingerprints(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Numbers that are equal only for rows that are the same and have the same label."""
    # A cheap weighted sum clears most rows; only those that share one are read in full.
    sums = np.einsum("ij,j->i", X, np.sqrt(np.arange(2, X.shape[1] + 2, dtype=X.dtype)))
    prints = np.arange(len(X))
    for row in np.flatnonzero(pd.Index(sums).duplicated(keep=False)):
        prints[row] = hash((X[row].tobytes(), codes[row]))
    return prints


def sum_normal_equations(
    hidden: Callable[[slice], np.ndarray], T: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """HᵀH and HᵀT, where ``hidden(rows)`` gives H a block at a time."""

    def of_block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        return normal_equations(hidden(rows), T[rows], weights[rows])

    blocks = list(gen_even_slices(len(T), 1 if len(T) < 500 else 4 * -(-len(T) // 12_000)))
    totals: list[Any] = [0, 0]
    for gram, moments in in_parallel(of_block, blocks, "Hidden layer"):
        totals[0] += gram
        totals[1] += moments
    return totals[0], totals[1]
