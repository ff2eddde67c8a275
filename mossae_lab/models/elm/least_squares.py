"""What the two extreme learning machines share: weighted rows in, class scores out."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import _check_sample_weight, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.maths.activations import softmax
from mossae_lab.maths.calibration import fit_sharpness
from mossae_lab.models.elm.choosing_c import only_of_its_class, rank_emptied_classes_last
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.parallel import slices
from mossae_lab.parameters import PREFER_FLOAT64

LEFT_OUT_ROWS = 1000  # enough to calibrate the probabilities


def column_moments(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance over weighted rows, with no copy of X."""
    shares = (weights / weights.sum()).astype(X.dtype)
    blocks = slices(len(X), 512)
    # Measured from the first row, so that a constant column has no variance at all.
    mean = X[0] + sum(shares[block] @ (X[block] - X[0]) for block in blocks)
    return mean, np.sum([shares[block] @ (X[block] - mean) ** 2 for block in blocks], axis=0)


class LeastSquaresClassifierMixin(LabelledScoreMixin):
    """A classifier that regresses on 0/1 class indicators and picks the highest score."""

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

        Copies of a row become one row of more weight, or leave-one-out would leave a copy in.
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

    def _calibrate(
        self,
        rows: np.ndarray,
        T: np.ndarray,
        weights: np.ndarray,
        left_out: Any,
        scores: np.ndarray,
    ) -> None:
        """Keep the leave-one-out scores of ``rows[left_out]``, and fit probabilities to them."""
        counts, T, weights = T.sum(axis=0), T[left_out], weights[left_out] / weights.mean()
        self.left_out_rows_ = rows[left_out]
        self.left_out_scores_ = rank_emptied_classes_last(scores, T, counts)
        self.sharpness_ = fit_sharpness(scores, T, weights * ~only_of_its_class(T, counts))


def _fingerprints(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Numbers that are equal only for rows that are the same and have the same label."""
    # A cheap weighted sum clears most rows; only those that share one are read in full.
    sums = np.einsum("ij,j->i", X, np.sqrt(np.arange(2, X.shape[1] + 2, dtype=X.dtype)))
    prints = np.arange(len(X))
    for row in np.flatnonzero(pd.Index(sums).duplicated(keep=False)):
        prints[row] = hash((X[row].tobytes(), codes[row]))
    return prints
