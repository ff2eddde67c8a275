"""The transductive SVM, which moves its boundary away from the unlabelled rows too."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.data.labels import UNLABELLED
from mossae_lab.models.elm.tiled_kernels import gaussian_kernel
from mossae_lab.models.labels import LabelledScoreMixin, encode_labels
from mossae_lab.parallel import slices
from mossae_lab.parameters import require, require_count, seeded
from mossae_lab.progress import progress

MAX_ROWS = 12_000
RAMP = 4.0 ** np.arange(-4, 1)  # the guesses count for little at first, so that they can change
MAX_ROUNDS = 20


class TransductiveSVM(LabelledScoreMixin, BaseEstimator):
    """One Gaussian ``SVC`` for each class against the rest, trained on guessed labels as well.

    Rows with y = -1 are guessed, each class in the share that it has of the labelled rows. Pairs
    of guesses are swapped while that lowers the loss, and their weight rises step by step.

    Parameters
    ----------
    C : float
    gamma : float, optional
        By default 1 / (the sum of the columns' variances).
    unlabelled_weight : float
        What a guess finally counts for, beside a label.
    max_unlabelled : int
        Of more unlabelled rows, this many are drawn with ``random_state``.

    References
    ----------
    Joachims (1999), Transductive inference for text classification using support vector machines;
    with many swaps a round, as in Sindhwani and Keerthi (2006).

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [7], [7.5], [8], [8.5]], [0, -1, -1, -1, 1, -1, -1, -1]
    >>> TransductiveSVM().fit(X, y).predict([[4], [6]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        C: float = 10.0,
        gamma: float | None = None,
        *,
        unlabelled_weight: float = 0.1,
        max_unlabelled: int = 2000,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.unlabelled_weight = unlabelled_weight
        self.max_unlabelled = max_unlabelled
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        for name in ("C", "unlabelled_weight", "gamma"):
            value = getattr(self, name)
            if name != "gamma" or value is not None:
                require(name, value, isinstance(value, Real) and float(value) > 0, "above 0")
        require_count("max_unlabelled", self.max_unlabelled, least=0)
        X = validate_data(self, X, dtype=float)
        self.classes_, codes = encode_labels(X, y, semi_supervised=True)
        if len(self.classes_) < 2:
            raise ValueError("The labels are all of one class. Label a row of another.")
        known, unknown = np.flatnonzero(codes != UNLABELLED), np.flatnonzero(codes == UNLABELLED)
        if len(unknown) > self.max_unlabelled:
            unknown = seeded(self.random_state).choice(unknown, self.max_unlabelled, replace=False)
        X, codes = X[np.concatenate([known, unknown])], codes[known]
        require("The number of rows", len(X), len(X) <= MAX_ROWS, f"at most {MAX_ROWS:,}")
        self.gamma_ = self.gamma or 1 / (float(X.var(axis=0).sum()) or 1)
        gram = gaussian_kernel(X, X, self.gamma_)
        targets = range(len(self.classes_) == 2, len(self.classes_))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            machines = [
                self._one_against_rest(gram, codes == target)
                for target in progress(targets, "Transductive SVM", len(targets))
            ]
        coefficients, self.intercept_ = map(np.array, zip(*machines, strict=True))
        used = coefficients.any(axis=0)
        self.support_vectors_, self.dual_coef_ = X[used], coefficients[:, used]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        scores = self.intercept_ + np.vstack(
            [
                gaussian_kernel(X[block], self.support_vectors_, self.gamma_) @ self.dual_coef_.T
                for block in slices(len(X), 2048)
            ]
        )
        return scores.ravel() if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def _one_against_rest(self, gram: np.ndarray, is_class: np.ndarray) -> tuple[np.ndarray, float]:
        """Each row's coefficient, and the intercept. The labelled rows come first."""
        n = len(is_class)

        def train(labels: np.ndarray, weight: float) -> tuple[np.ndarray, float]:
            m = len(labels)
            svm = SVC(C=self.C, kernel="precomputed")
            svm.fit(gram[:m, :m], labels, np.where(np.arange(m) < n, 1, weight))
            return np.bincount(svm.support_, svm.dual_coef_[0], len(gram)), svm.intercept_[0]

        coefficients, intercept = train(is_class, 0)
        if n == len(gram):
            return coefficients, intercept
        order = np.argsort(-gram[n:] @ coefficients)
        guesses = np.isin(np.arange(len(order)), order[: round(is_class.mean() * len(order))])
        for weight in self.unlabelled_weight * RAMP:
            for _ in range(MAX_ROUNDS):
                coefficients, intercept = train(np.concatenate([is_class, guesses]), weight)
                if not _swap(guesses, gram[n:] @ coefficients + intercept):
                    break
        return coefficients, intercept


def _swap(guesses: np.ndarray, scores: np.ndarray) -> bool:
    """Swap each pair of a yes and a no whose hinge loss falls by it. Says if there were any."""
    order = np.argsort(scores)
    yes, no = order[guesses[order]], order[~guesses[order]][::-1]
    pairs = min(len(yes), len(no))
    yes, no = yes[:pairs], no[:pairs]
    wrong = scores[yes] < scores[no]
    guesses[yes[wrong]], guesses[no[wrong]] = False, True
    return bool(wrong.any())
