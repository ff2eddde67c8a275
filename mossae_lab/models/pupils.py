"""A classifier and its view of the rows, trained again in each round of co-training."""

import copy
from typing import Any

import numpy as np
from scipy.linalg import cho_solve
from sklearn.base import clone

from mossae_lab.maths import ridge
from mossae_lab.maths.activations import softmax
from mossae_lab.maths.tiles import one_blas_thread, slices
from mossae_lab.models.kernel_elm import KernelELM

MAX_GRAM_ROWS = 6000  # 144 MB a view, in float32
BLOCK_ROWS = 32  # of a Gram matrix, which stay in the processor's cache


def probabilities(classifier: Any, X: np.ndarray) -> np.ndarray:
    """(n, classes), from probabilities, else from scores, else from bare predictions."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
        return softmax(scores if scores.ndim == 2 else np.c_[0 * scores, scores])
    return np.eye(len(classifier.classes_))[classifier.predict(X)]


class Pupil:
    """``first`` has learned the true labels alone, and ``model`` the latest pseudo-labels too."""

    def __init__(self, estimator: Any, X: np.ndarray, labelled: np.ndarray, y: np.ndarray) -> None:
        self.estimator, self.X, self.labelled = estimator, X, labelled
        self.first = self.model = clone(estimator).fit(X[labelled], y[labelled])

    def learn(self, pseudo_labelled: np.ndarray, y: np.ndarray) -> None:
        rows = np.r_[pseudo_labelled, self.labelled]
        self.model = clone(self.estimator).fit(self.X[rows], y[rows])

    def opinion(self, rows: np.ndarray) -> np.ndarray:
        return probabilities(self.model, self.X[rows])


class KernelPupil(Pupil):
    """A kernel ELM. The labels change but the rows do not, so one Gram matrix serves all rounds.

    Only true labels choose its C, width and sharpness: pseudo-labels would vouch for themselves.
    """

    def __init__(self, estimator: Any, X: np.ndarray, labelled: np.ndarray, y: np.ndarray) -> None:
        super().__init__(
            estimator, X.astype(np.result_type(X, np.float32), copy=False), labelled, y
        )
        self.gram = self.first.kernel_(self.X, self.X)
        self.rows = labelled[self.first.support_]

    def learn(self, pseudo_labelled: np.ndarray, y: np.ndarray) -> None:
        rows = self.rows = np.sort(np.r_[pseudo_labelled, self.labelled])
        T = np.eye(len(self.first.classes_), dtype=self.gram.dtype)[y[rows]]
        K = np.empty((len(rows), len(rows)), self.gram.dtype)
        for block in slices(len(rows), BLOCK_ROWS):
            self.gram[rows[block]].take(rows, axis=1, out=K[block], mode="clip")
        with one_blas_thread(len(rows)):
            A = cho_solve(
                (ridge.stable_cholesky(K, 1 / self.first.C_), True), T, check_finite=False
            )
        self.model = copy.copy(self.first)
        vars(self.model).update(support_=rows, X_fit_=self.X[rows], dual_coef_=A)

    def opinion(self, rows: np.ndarray) -> np.ndarray:
        A, blocks = self.model.dual_coef_, slices(len(self.rows), BLOCK_ROWS)
        with one_blas_thread():
            scores = sum(A[block].T @ self.gram[self.rows[block]] for block in blocks)
        return softmax(self.first.sharpness_ * np.take(scores, rows, 1).T.astype(float))


def enrol(estimator: Any, X: np.ndarray, labelled: np.ndarray, y: np.ndarray) -> Pupil:
    """The quickest pupil for this estimator."""
    keeps_gram = type(estimator) is KernelELM and len(labelled) < len(X) <= min(
        MAX_GRAM_ROWS, estimator.max_exact_rows
    )
    return (KernelPupil if keeps_gram else Pupil)(estimator, X, labelled, y)
