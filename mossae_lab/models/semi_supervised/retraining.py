"""A classifier that is trained again and again on the same rows, with changing pseudo-labels."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from mossae_lab.maths.activations import softmax
from mossae_lab.models.elm import stable_ridge
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.elm.kernel_solvers import kernel_scores
from mossae_lab.parallel import one_blas_thread

MAX_GRAM_ROWS = 6000  # 144 MB a view, in float32


def probabilities(classifier: Any, X: np.ndarray) -> np.ndarray:
    """(n, classes), from probabilities, else from scores, else from bare predictions."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
        return softmax(scores if scores.ndim == 2 else np.c_[0 * scores, scores])
    return np.eye(len(classifier.classes_))[classifier.predict(X)]


class Retrainer:
    """X holds the labelled rows, then the pool. ``first`` is fitted to their labels, ``y``."""

    def __init__(self, first: Any, X: np.ndarray, y: np.ndarray) -> None:
        self.first, self.model, self.X, self.y = first, first, X, y
        self.pool = slice(len(y), None)

    def retrain(self, pool_rows: np.ndarray, pseudo_labels: np.ndarray) -> None:
        """Fit a new ``model`` to the labelled rows and these rows of the pool."""
        rows = np.r_[: len(self.y), len(self.y) + pool_rows]
        self.model = self._fitted(rows, np.r_[self.y, pseudo_labels])

    def pool_probabilities(self) -> np.ndarray:
        """``model``'s probabilities for the pool, (n, classes)."""
        return probabilities(self.model, self.X[self.pool])

    def pool_distances(self) -> np.ndarray:
        """Squared distances in the kernel's feature space, (n, n), scaled to a mean of 1."""
        gram = self._pool_gram()
        distances = gram.diagonal()[:, None] - gram
        distances += gram.diagonal()
        distances -= gram
        distances /= distances.mean() or 1
        return distances

    def _fitted(self, rows: np.ndarray, labels: np.ndarray) -> Any:
        return clone(self.first).fit(self.X[rows], labels)

    def _pool_gram(self) -> np.ndarray:
        pool = self.X[self.pool]
        return KernelELM().gram_matrix(pool.reshape(len(pool), -1).astype(np.float32))


class KernelRetrainer(Retrainer):
    """For a kernel ELM. The labels change but the rows do not, so one Gram matrix serves.

    Only true labels choose its C, width and sharpness: pseudo-labels would vouch for themselves.
    A pseudo-label counts as ``weight`` of a true one.
    """

    def __init__(self, first: KernelELM, X: np.ndarray, y: np.ndarray, weight: float = 1) -> None:
        super().__init__(first, X.astype(np.result_type(X, np.float32), copy=False), y)
        self.gram, self.weight = first.kernel_(self.X, self.X), weight
        self.retrain(np.array([], int), np.array([], int))

    def pool_probabilities(self) -> np.ndarray:
        with one_blas_thread():
            scores = self.model.dual_coef.T @ self.gram_rows[:, self.pool]
        return softmax(self.first.sharpness_ * scores.T.astype(float))

    def _fitted(self, rows: np.ndarray, labels: np.ndarray) -> "KernelExpansion":
        T = np.eye(len(self.first.classes_), dtype=self.gram.dtype)[labels]
        weights = np.where(rows < len(self.y), 1.0, self.weight)
        self.gram_rows = self.gram[rows]
        new_gram = partial(self.gram_rows.take, rows, axis=1)
        with one_blas_thread(len(rows)):
            A, _ = stable_ridge.solve_dual(new_gram, T, self.first.C_, weights, n_left_out=1)
        return KernelExpansion(self.first, self.X[rows], A)

    def _pool_gram(self) -> np.ndarray:
        return self.gram[self.pool, self.pool]


@dataclass
class KernelExpansion:
    """The classifier k(x, X_fit) A, with the kernel and the sharpness of the kernel ELM ``elm``."""

    elm: KernelELM
    X_fit: np.ndarray
    dual_coef: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """A softmax of the scores, (n, classes)."""
        X = np.asarray(X, self.X_fit.dtype)
        scores = kernel_scores(self.elm.kernel_, X, self.X_fit, self.dual_coef)
        return softmax(self.elm.sharpness_ * scores.astype(float))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The likeliest class."""
        return self.elm.classes_[self.predict_proba(X).argmax(axis=1)]


def retrainer(first: Any, X: np.ndarray, y: np.ndarray) -> Retrainer:
    """A retrainer that keeps the Gram matrix, if ``first`` has one and it is small enough."""
    keeps_gram = isinstance(first, KernelELM) and len(X) <= MAX_GRAM_ROWS
    return KernelRetrainer(first, X, y) if keeps_gram else Retrainer(first, X, y)
