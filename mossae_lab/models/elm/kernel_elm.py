"""The kernel extreme learning machine."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.models.elm import kernel_solvers as solvers
from mossae_lab.models.elm import stable_ridge
from mossae_lab.models.elm.choosing_c import Choice, best_trial, candidate_Cs, summarise_trials
from mossae_lab.models.elm.kernel_choice import Kernel, candidate_kernels
from mossae_lab.models.elm.least_squares import LeastSquaresClassifierMixin
from mossae_lab.models.elm.voronoi_cells import Cells
from mossae_lab.parallel import one_blas_thread
from mossae_lab.parameters import PREFER_FLOAT64, require_count
from mossae_lab.progress import progress


class KernelELM(LeastSquaresClassifierMixin, BaseEstimator):
    """Solves (K + I/C) A = T for the class indicators T, and scores a new row by k(x)ᵀ A.

    This is kernel ridge regression on the indicators, with ``alpha = 1/C``.

    Parameters
    ----------
    kernel : {"rbf", "wavelet", "multiscale_wavelet", "linear", "poly", "precomputed"}
    C : float, list of float or None
        How closely to fit. Among a list, or by default among 11 values, the one with the least
        exact leave-one-out squared error wins. A single number skips that search.
    gamma : float, list of float, "search" or None
        γ in exp(−γ‖x − y‖²), by default 1 / (the sum of the columns' variances), or in
        (γ x·y + 1)ᵈᵉᵍʳᵉᵉ, by default 1 / (the mean of ‖x‖²). A list is searched with C, and
        ``"search"`` lists seven values around the default.
    scale : float, list of float, "search" or None
        The wavelet's scale a, likewise. By default its peak matches the default Gaussian's.
    scale_factors, scale_weights : sequences of float
        The multi-scale kernel sums the scales ``scale × factor``, by default with equal weights.
    degree : int
    max_search_rows : int
        A search looks at no more than this many rows, drawn at random.
    max_exact_rows, cell_rows : int
        Past ``max_exact_rows`` the rows are covered by overlapping cells of ``cell_rows`` each.
        Every cell is solved exactly, and a new row blends the cells around it. A row that is far
        from all the training rows is scored by one low-rank (Nyström) solution instead.

    Attributes
    ----------
    C_, gamma_, scale_ : float or None
    solver_ : {"exact", "local", "primal"}
        "primal" is the linear kernel's exact solution past ``max_exact_rows``.
    support_ : array (m,)
        The training rows in use, in the order of ``X_fit_`` and ``dual_coef_``.
    dual_coef_ : array (m, classes), or (cells, cell_rows, classes)
        A. The primal solver keeps no rows, and holds Xᵀ A, (d, classes).
    landmark_coef_ : array (landmarks, classes)
        The local solver's low-rank solution, for the first rows of ``X_fit_``.
    leave_one_out_ : list of dict
        Each setting that was tried, with its ``squared_error`` and ``accuracy``.
    left_out_rows_, left_out_scores_ : arrays
        Up to 1,000 random training rows, and each one's scores from a fit without it.

    References
    ----------
    Sun, Yang and Kezierbieke (2015), A multi-scale wavelet image retrieval simulation of kernel
    extreme learning machine, Infrared Technology.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True)
    >>> model = KernelELM("multiscale_wavelet").fit(X[:500], y[:500])
    >>> model.solver_, model.score(X[500:], y[500:]) > 0.9
    ('exact', True)
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: Choice = None,
        gamma: Choice = None,
        scale: Choice = None,
        *,
        scale_factors: Sequence[float] = (1.0, 2.0, 4.0),
        scale_weights: Sequence[float] | None = None,
        degree: int = 3,
        max_search_rows: int = 3000,
        max_exact_rows: int = 12_000,
        cell_rows: int = 5000,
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
        self.cell_rows = cell_rows

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows that have a label. A weight of w counts as w copies of a row."""
        for name in ("degree", "max_search_rows", "max_exact_rows", "cell_rows"):
            require_count(name, getattr(self, name))
        X, rows, T, weights = self._training_rows(X, y, sample_weight)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"A precomputed Gram matrix must be square, but X is {X.shape}.")
        kernels = self._candidate_kernels(X, np.bincount(rows, weights, len(X)))
        sample = slice(self.max_search_rows)
        with one_blas_thread(len(rows)):
            self._choose(kernels, X, rows[sample], T[sample], weights[sample])
            self.dual_coef_, left_out, scores = self._solve(X, rows, T, weights)
            self._calibrate(rows, T, weights, left_out, scores)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """k(x)ᵀ A for each row, (n, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=PREFER_FLOAT64, reset=False)
        if self.kernel_.name == "precomputed":
            return X[:, self.support_] @ self.dual_coef_
        if self.solver_ == "primal":
            return X @ self.dual_coef_
        X = X.astype(self.X_fit_.dtype, copy=False)
        if self.cells_ is None:
            return solvers.kernel_scores(self.kernel_, X, self.X_fit_, self.dual_coef_)
        scores = solvers.cell_scores(self.kernel_, X, self.X_fit_, self.dual_coef_, self.cells_)
        if (far := self.cells_.outliers(X, self.X_fit_)).any():
            landmarks = self.X_fit_[: len(self.landmark_coef_)]
            scores[far] = solvers.kernel_scores(
                self.kernel_, X[far], landmarks, self.landmark_coef_
            )
        return scores

    def gram_matrix(self, X: Any) -> np.ndarray:
        """The Gram matrix of X at the given or default width. It needs no fit."""
        X = check_array(X, dtype=PREFER_FLOAT64)
        return self._candidate_kernels(X, np.ones(len(X)))[0].gram(X, np.arange(len(X)))

    def _candidate_kernels(self, X: np.ndarray, weights: np.ndarray) -> list[Kernel]:
        shape = self.degree, self.scale_factors, self.scale_weights
        return candidate_kernels(X, weights, self.kernel, self.gamma, self.scale, *shape)

    def _choose(
        self,
        kernels: list[Kernel],
        X: np.ndarray,
        rows: np.ndarray,
        T: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        """Settle the kernel's width and C."""
        Cs, best = candidate_Cs(self.C), 0
        self.leave_one_out_: list[dict[str, Any]] = []
        if len(Cs) * len(kernels) > 1:
            for kernel in progress(kernels, "Leave-one-out", len(kernels)):
                gram = kernel.gram(X, rows)
                Cs = candidate_Cs(self.C, np.average(gram.diagonal(), weights=weights))
                scores = stable_ridge.leave_one_out(gram, T, Cs, weights)
                trials = summarise_trials(Cs, scores, T, weights, T.sum(axis=0))
                width = {"gamma": kernel.gamma, "scale": kernel.scale}
                self.leave_one_out_ += [width | trial for trial in trials]
            best = best_trial(self.leave_one_out_, len(Cs))
        self.C_ = self.leave_one_out_[best]["C"] if self.leave_one_out_ else Cs[0]
        self.kernel_ = kernels[best // len(Cs)]
        self.gamma_, self.scale_ = self.kernel_.gamma, self.kernel_.scale

    def _solve(
        self, X: np.ndarray, rows: np.ndarray, T: np.ndarray, weights: np.ndarray
    ) -> solvers.Solution:
        """Pick the solver that suits the size, and keep the rows that its solution refers to."""
        kernel, C, is_large = self.kernel_, self.C_, len(rows) > self.max_exact_rows
        self.solver_, self.support_, self.X_fit_ = "exact", rows, X[:0].copy()
        self.cells_: Cells | None = None
        if self.kernel == "precomputed":
            return solvers.solve_exact(partial(kernel.gram, X, rows), T, C, weights)
        if is_large and self.kernel == "linear" and X.shape[1] <= self.max_exact_rows:
            self.solver_ = "primal"
            return solvers.solve_linear(X[rows], T, C, weights)
        self.X_fit_ = X = X[rows]
        if not is_large:
            return solvers.solve_exact(partial(kernel, X, X), T, C, weights)
        self.solver_ = "local"
        self.cells_ = Cells.cover(X, min(self.cell_rows, self.max_exact_rows))
        self.landmark_coef_ = solvers.solve_landmarks(kernel, X, T, C, weights, self.cells_)
        return solvers.solve_cells(kernel, X, T, C, weights, self.cells_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
