"""The kernel extreme learning machine."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths import ridge
from mossae_lab.maths.tiles import one_blas_thread, slices
from mossae_lab.models.indicators import (
    LEFT_OUT_ROWS,
    IndicatorRegressionMixin,
    sum_normal_equations,
)
from mossae_lab.models.kernel_choice import Kernel, candidate_kernels
from mossae_lab.models.leave_one_out import (
    Choice,
    best_trial,
    candidate_Cs,
    judge,
    judging_weights,
    without_lost_classes,
)
from mossae_lab.models.parameters import PREFER_FLOAT64, require_count
from mossae_lab.progress import in_parallel, progress

BLOCK_ROWS = 768  # on each side of a block of k(x) that stays in the processor's cache


class KernelELM(IndicatorRegressionMixin, BaseEstimator):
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
        Every cell is solved exactly, and a new row blends the cells around it.

    Attributes
    ----------
    C_, gamma_, scale_ : float or None
    solver_ : {"exact", "local", "primal"}
        "primal" is the linear kernel's exact solution past ``max_exact_rows``.
    support_ : array (m,)
        The training rows in use, in the order of ``X_fit_`` and ``dual_coef_``.
    dual_coef_ : array (m, classes), or (cells, cell_rows, classes)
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
        with one_blas_thread(len(rows)):
            return self._solve(X, rows, T, weights)

    def _solve(self, X: np.ndarray, rows: np.ndarray, T: np.ndarray, weights: np.ndarray) -> Self:
        kernels = candidate_kernels(self, X, np.bincount(rows, weights, len(X)))
        sample = slice(self.max_search_rows)
        self._choose(kernels, X, rows[sample], T[sample], weights[sample])

        self.support_ = rows
        self.cells_: Any = None
        self.X_fit_ = X[:0].copy() if self.kernel == "precomputed" else X[rows]
        left_out = np.arange(len(rows))[-LEFT_OUT_ROWS:]
        if len(rows) <= self.max_exact_rows or self.kernel == "precomputed":
            self.solver_ = "exact"
            is_given = self.kernel == "precomputed"
            K = self.kernel_.gram(X, rows) if is_given else self.kernel_(self.X_fit_, self.X_fit_)
            self.dual_coef_, scores = ridge.solve_kernel_elm(K, T, self.C_, weights, len(left_out))
        elif self.kernel == "linear" and X.shape[1] <= self.max_exact_rows:
            self.solver_, scores = "primal", self._solve_primal(T, weights, left_out)
        else:
            self.solver_, (left_out, scores) = "local", self._solve_cells(T, weights)
        scores = without_lost_classes(scores, T[left_out], T.sum(axis=0))
        self.left_out_rows_, self.left_out_scores_ = rows[left_out], scores
        say = judging_weights(T, weights)
        self.sharpness_ = ridge.fit_sharpness(scores, T[left_out], say[left_out])
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """k(x)ᵀ A for each row, (n, classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=PREFER_FLOAT64, reset=False)
        if self.kernel_.name == "precomputed":
            return X[:, self.support_] @ self.dual_coef_
        X = X.astype(self.X_fit_.dtype, copy=False)
        scores = np.zeros((len(X), len(self.classes_)), self.dual_coef_.dtype)

        def vote(job: tuple[Any, Any, Any, np.ndarray]) -> np.ndarray:
            rows, share, members, A = job
            return share * (self.kernel_(X[rows], self.X_fit_[members]) @ A)

        jobs = list(self._blocks(X))
        for (rows, *_), votes in zip(jobs, in_parallel(vote, jobs, "Scoring"), strict=True):
            scores[rows] += votes
        return scores

    def gram_matrix(self, X: Any) -> np.ndarray:
        """The Gram matrix of X at the given or default width. It needs no fit."""
        X = check_array(X, dtype=PREFER_FLOAT64)
        return candidate_kernels(self, X, np.ones(len(X)))[0].gram(X, np.arange(len(X)))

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
            say = judging_weights(T, weights)
            for kernel in progress(kernels, "Leave-one-out", len(kernels)):
                gram = kernel.gram(X, rows)
                Cs = candidate_Cs(self.C, np.average(gram.diagonal(), weights=weights))
                trials = judge(Cs, ridge.leave_one_out(gram, T, Cs, weights), T, say)
                width = {"gamma": kernel.gamma, "scale": kernel.scale}
                self.leave_one_out_ += [width | trial for trial in trials]
            best = best_trial(self.leave_one_out_, len(Cs))
        self.C_ = self.leave_one_out_[best]["C"] if self.leave_one_out_ else Cs[0]
        self.kernel_ = kernels[best // len(Cs)]
        self.gamma_, self.scale_ = self.kernel_.gamma, self.kernel_.scale

    def _solve_primal(self, T: np.ndarray, weights: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """A linear kernel is an ELM whose hidden layer is X itself."""
        X = self.X_fit_
        gram, moments = sum_normal_equations(lambda block: X[block].astype(float), T, weights)
        (self.dual_coef_,), (scores,) = ridge.solve_elm(
            gram, moments, [self.C_], X[left_out], T[left_out], weights[left_out]
        )
        self.X_fit_ = np.eye(X.shape[1], dtype=X.dtype)  # so that k(x) = x
        return scores

    def _solve_cells(self, T: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Solve every cell. Returns a sample of the rows, and their left-out scores."""
        from mossae_lab.models.cells import Cells  # scikit-learn's clustering is slow to import

        self.cells_ = Cells.cover(self.X_fit_, min(self.cell_rows, self.max_exact_rows))
        # The first rows are a fair sample, and each stands at the end of its nearest cell.
        homes = self.cells_.shares(self.X_fit_[:LEFT_OUT_ROWS]).argmax(axis=1)
        solutions, left_out, scores = [], [], []
        for cell, rows in enumerate(progress(self.cells_.rows, "Solving", len(self.cells_.rows))):
            count = int(np.sum(homes == cell)) or 1
            gram = self.kernel_.gram(self.X_fit_, rows)
            A, last_scores = ridge.solve_kernel_elm(gram, T[rows], self.C_, weights[rows], count)
            solutions.append(A)
            sampled = rows[-count:] < LEFT_OUT_ROWS
            left_out.append(rows[-count:][sampled])
            scores.append(last_scores[sampled])
        self.dual_coef_ = np.stack(solutions)
        return np.concatenate(left_out), np.vstack(scores)

    def _blocks(self, X: np.ndarray) -> Iterator[tuple[Any, Any, Any, np.ndarray]]:
        """Some rows of X and their shares, with some training rows and their coefficients."""
        blocks = partial(slices, size=BLOCK_ROWS)
        if self.cells_ is None:
            for rows, voters in product(blocks(len(X)), blocks(len(self.X_fit_))):
                yield rows, 1, voters, self.dual_coef_[voters]
            return
        cells = zip(self.cells_.shares(X).T, self.cells_.rows, self.dual_coef_, strict=True)
        for shares, members, A in cells:
            inside = np.flatnonzero(shares)
            for some, voters in product(blocks(len(inside)), blocks(len(members))):
                yield inside[some], shares[inside[some], None], members[voters], A[voters]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
