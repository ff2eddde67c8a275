"""The extreme learning machine."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths.random_layer import hidden_layer, random_weights
from mossae_lab.models.elm import stable_ridge
from mossae_lab.models.elm.choosing_c import Choice, best_trial, candidate_Cs, summarise_trials
from mossae_lab.models.elm.least_squares import (
    LEFT_OUT_ROWS,
    LeastSquaresClassifierMixin,
    column_moments,
)
from mossae_lab.parallel import on_all_cores, one_blas_thread, slices
from mossae_lab.parameters import PREFER_FLOAT64, require_count, seeded

CALIBRATION_ROWS = 300  # enough for the probabilities, where C needs no choosing


class ELMClassifier(LeastSquaresClassifierMixin, BaseEstimator):
    """A random hidden layer H = tanh(X W + b), and output weights from (HᵀH + I/C) B = HᵀT.

    W and b are drawn once, at the scale of the data, and never trained.

    Parameters
    ----------
    n_hidden : int
    C : float, list of float or None
        How closely to fit. Among a list, or by default among 11 values, the one with the least
        exact leave-one-out squared error on up to 1,000 of the rows wins.
    random_state : int, optional

    Attributes
    ----------
    coefs_ : [W, B], of shapes (d, n_hidden) and (n_hidden, classes)
    intercept_ : b, of shape (n_hidden,)
    C_ : float
    leave_one_out_ : list of dict
        Each C that was tried, with its ``squared_error`` and ``accuracy``.
    left_out_rows_, left_out_scores_ : arrays
        Some random training rows, and each one's scores from a fit without it.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True)
    >>> ELMClassifier(300, random_state=0).fit(X[:900], y[:900]).score(X[900:], y[900:]) > 0.9
    True
    """

    def __init__(
        self, n_hidden: int = 1000, C: Choice = None, *, random_state: int | None = None
    ) -> None:
        self.n_hidden = n_hidden
        self.C = C
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows that have a label. A weight of w counts as w copies of a row."""
        require_count("n_hidden", self.n_hidden)
        Cs = candidate_Cs(self.C, self.n_hidden)
        with one_blas_thread(self.n_hidden):
            return self._solve(*self._training_rows(X, y, sample_weight), Cs)

    def _solve(
        self, X: np.ndarray, rows: np.ndarray, T: np.ndarray, weights: np.ndarray, Cs: list[float]
    ) -> Self:
        # With few rows a unit, HᵀH is nearly singular and needs all the digits it can get.
        dtype = X.dtype if len(rows) > 2 * self.n_hidden else np.dtype(float)
        sample = slice(LEFT_OUT_ROWS)
        self._draw_layer(*column_moments(X[rows[sample]], weights[sample]), dtype)

        if len(rows) <= min(self.n_hidden, LEFT_OUT_ROWS):
            last, (solutions, scores) = slice(None), self._solve_dual(X[rows], T, Cs, weights)
        else:
            last = slice(-LEFT_OUT_ROWS if len(Cs) > 1 else -CALIBRATION_ROWS, None)
            solutions, scores = stable_ridge.solve_primal(
                lambda block: self._hidden(X[rows[block]]), T, Cs, weights, last
            )
        self.leave_one_out_ = summarise_trials(Cs, scores, T[last], weights[last], T.sum(axis=0))
        best = best_trial(self.leave_one_out_, len(Cs))
        self.C_ = Cs[best]
        self.coefs_.append(solutions[best])
        self._calibrate(rows, T, weights, last, scores[best])
        return self

    def hidden(self, X: Any) -> np.ndarray:
        """H = tanh(X W + b), (n, n_hidden)."""
        check_is_fitted(self)
        return self._hidden(validate_data(self, X, dtype=PREFER_FLOAT64, reset=False))

    def class_scores(self, X: Any) -> np.ndarray:
        """H B for each row, (n, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=PREFER_FLOAT64, reset=False)
        blocks = slices(len(X), 512)
        return np.vstack(on_all_cores(lambda rows: self._hidden(X[rows]) @ self.coefs_[1], blocks))

    def _solve_dual(
        self, X: np.ndarray, T: np.ndarray, Cs: list[float], weights: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """With fewer rows than units the kernel form is smaller: K = H Hᵀ, and B = Hᵀ A."""
        H = self._hidden(X)
        gram = H @ H.T
        fits = [stable_ridge.solve_dual(gram.copy, T, C, weights, len(T)) for C in Cs]
        return [H.T @ A for A, _ in fits], np.array([scores for _, scores in fits])

    def _draw_layer(self, mean: np.ndarray, variance: np.ndarray, dtype: np.dtype) -> None:
        """Units whose inputs have variance ½ over the data, and which bend where the data lies."""
        rng = seeded(self.random_state)
        W = random_weights(len(mean), self.n_hidden, rng).astype(dtype)
        W /= float(2 * variance.sum()) ** 0.5 or 1
        self.coefs_ = [W]
        self.intercept_ = rng.standard_normal(self.n_hidden).astype(dtype) - mean @ W

    def _hidden(self, X: np.ndarray) -> np.ndarray:
        return hidden_layer(
            X.astype(self.intercept_.dtype, copy=False), self.coefs_[0], self.intercept_
        )
