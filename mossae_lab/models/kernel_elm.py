"""The kernel extreme learning machine."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.kernels import checked_scales
from mossae_lab.maths import kernels, ridge
from mossae_lab.models.indicators import (
    FLOATS,
    IndicatorRegressionMixin,
    column_moments,
    judging_weights,
    positive_numbers,
)
from mossae_lab.progress import progress

KERNELS = ("linear", "poly", "rbf", "wavelet", "multiscale_wavelet", "precomputed")
C_GRID = np.logspace(-1, 4, 11)
WIDTH_GRID = 2.0 ** np.array([0, -0.5, 0.5, -1, 1, -1.5, 1.5])
CALIBRATION_ROWS = 1000
BLOCK_ENTRIES = 2**25  # of a kernel matrix that is not kept whole

Choice = float | Sequence[float] | np.ndarray | str | None


class KernelELM(IndicatorRegressionMixin, BaseEstimator):
    """Solves (K + I/C) A = T for the class indicators T, and scores a new row by k(x)ᵀ A."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: Choice = None,
        gamma: Choice = None,
        scale: Choice = None,
        *,
        scale_factors: Sequence[float] = (0.5, 1.0, 2.0),
        scale_weights: Sequence[float] | None = None,
        degree: int = 3,
        max_search_rows: int = 3000,
        max_exact_rows: int = 15_000,
        n_landmarks: int = 6000,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.scale = scale
        self.scale_factors = scale_factors
        self.scale_weights = scale_weights
        self.degree = degree
        self.max_search_rows = max_search_rows
        self.max_exact_rows = max_exact_rows
        self.n_landmarks = n_landmarks

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows that have a label. A weight of w counts as w copies of a row."""
        X, rows, T, weights = self._training_rows(X, y, sample_weight)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed Gram matrix must be square, but X is {X.shape}.")
        all_weights = np.bincount(rows, weights, len(X))
        widths = self._widths(X, all_weights)
        sample = slice(self.max_search_rows)
        self._choose(X, rows[sample], T[sample], weights[sample], widths)
        self.support_ = rows
        self.X_fit_ = X[:0] if self.kernel == "precomputed" else X[rows]
        gram = self._gram(X, rows)
        self.dual_coef_, left_out = ridge.solve_kernel_elm(
            gram, T.astype(gram.dtype), self.C_, weights, CALIBRATION_ROWS
        )
        self.solver_ = "exact"
        last = slice(-CALIBRATION_ROWS, None)
        self.sharpness_ = ridge.fit_sharpness(left_out, T[last], judging_weights(T, weights)[last])
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """k(x)ᵀ A for each row, (n, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=FLOATS, reset=False)
        if self.kernel == "precomputed":
            return X[:, self.support_] @ self.dual_coef_
        blocks = list(gen_batches(len(X), max(1, BLOCK_ENTRIES // len(self.X_fit_))))
        return np.vstack(
            [
                self._kernel(X[block].astype(self.X_fit_.dtype), self.X_fit_) @ self.dual_coef_
                for block in (progress(blocks, "Scoring", len(blocks)) if blocks[1:] else blocks)
            ]
        )

    def gram_matrix(self, X: Any) -> np.ndarray:
        """The Gram matrix of X at the given or default width. It needs no fit."""
        X = check_array(X, dtype=FLOATS)
        model = type(self)(**self.get_params())
        model.gamma_, model.scale_ = self._widths(X, np.ones(len(X)))[0]
        return model._kernel(X, X)

    def _widths(self, X: np.ndarray, weights: np.ndarray) -> list[tuple[Any, Any]]:
        """The (gamma, scale) pairs to choose from."""
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel is {self.kernel!r}. Choose one of {', '.join(KERNELS)}.")
        if self.kernel in ("linear", "precomputed"):
            return [(None, None)]
        name = "scale" if "wavelet" in self.kernel else "gamma"
        values = getattr(self, name)
        if values is None or (isinstance(values, str) and values == "search"):
            mean, variance = column_moments(X, weights)
            spread = float(variance.sum() + (mean @ mean if self.kernel == "poly" else 0)) or 1.0
            gammas = 1 / (spread * (WIDTH_GRID if values else WIDTH_GRID[:1]) ** 2)
            values = gammas if name == "gamma" else kernels.matching_scale(gammas)
        values = positive_numbers(name, values)
        return [(value, None) if name == "gamma" else (None, value) for value in values]

    def _choose(
        self, X: np.ndarray, rows: np.ndarray, T: np.ndarray, weights: np.ndarray, widths: list
    ) -> None:
        """Set C_, gamma_ and scale_ to those with the least leave-one-out squared error."""
        Cs = C_GRID if self.C is None else positive_numbers("C", self.C)
        self.C_, (self.gamma_, self.scale_) = Cs[0], widths[0]
        self.leave_one_out_ = None
        if len(Cs) == len(widths) == 1:
            return
        say = judging_weights(T, weights)
        trials = []
        for self.gamma_, self.scale_ in progress(widths, "Leave-one-out", len(widths)):  # noqa: B020
            gram = self._gram(X, rows)
            if self.C is None and self.kernel in ("linear", "poly", "precomputed"):
                Cs = C_GRID / (np.average(gram.diagonal(), weights=weights) or 1)
            for C, scores in zip(Cs, ridge.leave_one_out(gram, T, Cs, weights), strict=True):
                error = ((scores - T) ** 2).sum(axis=1) @ say / (say.sum() or 1)
                accuracy = (scores.argmax(axis=1) == T.argmax(axis=1)) @ say / (say.sum() or 1)
                trials.append((float(C), self.gamma_, self.scale_, float(error), float(accuracy)))
        best = min(trials, key=lambda trial: trial[3]) if say.any() else trials[len(Cs) // 2]
        self.C_, self.gamma_, self.scale_ = best[:3]
        columns = ("C", "gamma", "scale", "squared_error", "accuracy")
        self.leave_one_out_ = dict(zip(columns, map(list, zip(*trials, strict=True)), strict=True))

    def _gram(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.kernel == "precomputed":
            return X[rows].take(rows, axis=1)
        X = X[rows]
        return self._kernel(X, X)

    def _kernel(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        if self.kernel == "rbf":
            return kernels.gaussian_kernel(X, Y, self.gamma_)
        if self.kernel == "wavelet":
            return kernels.wavelet_kernel(X, Y, self.scale_)
        if self.kernel == "multiscale_wavelet":
            factors, weights = checked_scales(self.scale_factors, self.scale_weights)
            scales = [self.scale_ * factor for factor in factors]
            return kernels.multiscale_wavelet_kernel(X, Y, scales, weights)
        # The other kernels are unbounded, and span more digits than float32 has.
        X, Y = X.astype(float), Y.astype(float)
        if self.kernel == "poly":
            return kernels.polynomial_kernel(X, Y, self.gamma_, self.degree)
        return X @ Y.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
