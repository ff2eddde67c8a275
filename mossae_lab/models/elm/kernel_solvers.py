"""Ways to fit a kernel ELM: exactly, in the primal form, in local cells, and on landmarks."""

from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from mossae_lab.models.elm import stable_ridge
from mossae_lab.models.elm.kernel_choice import Kernel
from mossae_lab.models.elm.least_squares import LEFT_OUT_ROWS
from mossae_lab.models.elm.tiled_kernels import TILE_ROWS
from mossae_lab.models.elm.voronoi_cells import Cells
from mossae_lab.parallel import slices
from mossae_lab.progress import in_parallel, progress, quietly

LANDMARK_SHARE = 0.3  # the number of landmarks, over the size of a cell
ROWS_PER_LANDMARK = 16


class Solution(NamedTuple):
    """The coefficients, and some training rows' numbers with their leave-one-out scores."""

    coef: np.ndarray
    left_out: np.ndarray
    scores: np.ndarray


def solve_exact(
    new_gram: stable_ridge.NewGram, T: np.ndarray, C: float, weights: np.ndarray
) -> Solution:
    """One system, with a row for each training row."""
    left_out = np.arange(len(T))[-LEFT_OUT_ROWS:]
    A, scores = stable_ridge.solve_dual(new_gram, T, C, weights, len(left_out))
    return Solution(A, left_out, scores)


def solve_linear(X: np.ndarray, T: np.ndarray, C: float, weights: np.ndarray) -> Solution:
    """A linear kernel is an ELM whose hidden layer is X itself. The coefficients are Xᵀ A."""
    last = slice(-LEFT_OUT_ROWS, None)
    (B,), (scores,) = stable_ridge.solve_primal(
        lambda rows: X[rows].astype(float), T, [C], weights, last
    )
    return Solution(B, np.arange(len(T))[last], scores)


def solve_cells(
    kernel: Kernel, X: np.ndarray, T: np.ndarray, C: float, weights: np.ndarray, cells: Cells
) -> Solution:
    """One system for each cell. The coefficients are (cells, rows of a cell, classes)."""
    # The first rows are a fair sample, and each stands at the end of its nearest cell.
    nearest = cells.shares(X[:LEFT_OUT_ROWS]).argmax(axis=1)
    solutions, left_out, scores = [], [], []
    for cell, rows in enumerate(progress(cells.rows, "Solving", len(cells.rows))):
        count = int(np.sum(nearest == cell)) or 1
        new_gram = partial(kernel.gram, X, rows)
        A, last_scores = stable_ridge.solve_dual(new_gram, T[rows], C, weights[rows], count)
        solutions.append(A)
        sampled = rows[-count:] < LEFT_OUT_ROWS
        left_out.append(rows[-count:][sampled])
        scores.append(last_scores[sampled])
    return Solution(np.stack(solutions), np.concatenate(left_out), np.vstack(scores))


def solve_landmarks(
    kernel: Kernel, X: np.ndarray, T: np.ndarray, C: float, weights: np.ndarray, cells: Cells
) -> np.ndarray:
    """Nyström's low-rank solution: coefficients for the first rows of X, which are a fair sample.

    It scores the cells' outliers. No training row is near those, so all count about equally, and
    the few cells that are nearest would leave most of the evidence out.
    """
    landmarks = X[: int(np.ceil(LANDMARK_SHARE * cells.rows.shape[1]))]
    sample = slice(ROWS_PER_LANDMARK * len(landmarks))
    return stable_ridge.solve_nystroem(
        lambda rows: kernel(X[rows], landmarks),
        kernel(landmarks, landmarks),
        T[sample],
        C,
        weights[sample],
    )


def kernel_scores(kernel: Kernel, X: np.ndarray, X_fit: np.ndarray, A: np.ndarray) -> np.ndarray:
    """k(x)ᵀ A for each row of X, in blocks on all cores."""

    def of_block(block: tuple[slice, slice]) -> np.ndarray:
        rows, columns = block
        return kernel(X[rows], X_fit[columns]) @ A[columns]

    blocks = list(product(slices(len(X), TILE_ROWS), slices(len(X_fit), TILE_ROWS)))
    scores = np.zeros((len(X), A.shape[1]), A.dtype)
    for (rows, _), part in zip(blocks, in_parallel(of_block, blocks, "Scoring"), strict=True):
        scores[rows] += part
    return scores


def cell_scores(
    kernel: Kernel, X: np.ndarray, X_fit: np.ndarray, A: np.ndarray, cells: Cells
) -> np.ndarray:
    """The scores that the cells around each row of X give it, blended."""
    shares, scores = cells.shares(X), np.zeros((len(X), A.shape[2]), A.dtype)
    for cell in progress(range(len(A)), "Scoring", len(A)):
        if (inside := np.flatnonzero(shares[:, cell])).size:
            with quietly():
                own = kernel_scores(kernel, X[inside], X_fit[cells.rows[cell]], A[cell])
            scores[inside] += shares[inside, cell, None] * own
    return scores
