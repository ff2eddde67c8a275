"""The solutions of ``maths/ridge.py``, for weighted rows and guarded against rounding.

A row of weight w counts as w copies of it.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg
from sklearn.utils import gen_even_slices

from mossae_lab.maths import ridge
from mossae_lab.progress import in_parallel

NewGram = Callable[[], np.ndarray]  # makes the Gram matrix afresh, since solving overwrites it


def solve_dual(
    new_gram: NewGram, T: np.ndarray, C: float, weights: np.ndarray, n_left_out: int
) -> tuple[np.ndarray, np.ndarray]:
    """A, which solves (K + I/C) A = T, and the leave-one-out scores of the last rows."""
    gram = new_gram()
    isolated, similarities = _isolated_rows(gram[-n_left_out:])
    A, L = _solve(gram, new_gram, T, C * weights)
    scores = ridge.leave_last_out(L, A, T, n_left_out)
    scores[isolated] = similarities @ A
    return A, scores


def solve_primal(
    features: Callable[[slice], np.ndarray],
    T: np.ndarray,
    Cs: Sequence[float],
    weights: np.ndarray,
    left_out: slice,
) -> tuple[list[np.ndarray], np.ndarray]:
    """For each C: B, which solves (HᵀH + I/C) B = HᵀT, and some rows' leave-one-out scores.

    ``features(rows)`` gives H a block at a time.
    """
    gram, moments = _normal_equations(features, T, weights)
    H, T, weights = features(left_out), T[left_out], weights[left_out]
    solutions, scores = [], []
    for C in Cs:
        B, L = _solve(gram.copy(), gram.copy, moments, C)
        # A row's leverage, w hᵀ (HᵀH + I/C)⁻¹ h, is the share of its own target in its scores.
        whitened = linalg.solve_triangular(L, H.T, lower=True, check_finite=False).T
        leverage = (weights * np.vecdot(whitened, whitened)).clip(0, 1 - 1e-12)
        solutions.append(B)
        scores.append(T - (T - H @ B) / (1 - leverage[:, None]))
    return solutions, np.array(scores)


def solve_nystroem(
    features: Callable[[slice], np.ndarray],
    landmark_gram: np.ndarray,
    T: np.ndarray,
    C: float,
    weights: np.ndarray,
) -> np.ndarray:
    """The landmarks' A, which solves (HᵀH + K/C) A = HᵀT, where H is each row's k(x) to them."""
    gram, moments = _normal_equations(lambda rows: features(rows).astype(float), T, weights)
    gram += landmark_gram / C
    return _solve(gram.copy(), gram.copy, moments, np.inf)[0]


def leave_one_out(
    gram: np.ndarray, T: np.ndarray, Cs: Sequence[float], weights: np.ndarray
) -> np.ndarray:
    """Each row's scores from a fit to all the others, (Cs, n, classes). Overwrites ``gram``."""
    isolated, similarities = _isolated_rows(gram)
    root = np.sqrt(weights, dtype=gram.dtype)[:, None]
    gram *= root
    gram *= root.T
    capped = np.minimum(Cs, _largest_C(gram)).astype(gram.dtype)
    A, scores = ridge.leave_one_out(gram, root * T, capped)
    scores /= root
    scores[:, isolated] = (similarities * root.T) @ A
    return scores


def _solve(
    gram: np.ndarray, new_gram: NewGram, T: np.ndarray, C: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """``ridge.solve``, with C lowered until rounding errors do not swamp 1/C."""
    for largest in _largest_C(gram) / 10.0 ** np.arange(5):
        try:
            return ridge.solve(gram, T.astype(gram.dtype, copy=False), np.minimum(C, largest))
        except linalg.LinAlgError:
            gram[:] = new_gram()
    raise linalg.LinAlgError("The Gram matrix has a negative eigenvalue, so it is no kernel's.")


def _largest_C(gram: np.ndarray) -> float:
    """The largest C at which a third of the precision survives a singular matrix."""
    return 1 / float(np.finfo(gram.dtype).eps ** (2 / 3) * (abs(gram.diagonal().mean()) or 1))


def _isolated_rows(last_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of a Gram matrix's last rows resemble no other, and those rows without their diagonal.

    Their left-out scores are so faint that Tᵢ − Aᵢ/Gᵢᵢ would give only rounding errors. But they
    hardly move the others' coefficients, so it is enough to drop their own term from k(x)ᵀ A.
    """
    own = last_rows[:, -len(last_rows) :]  # a view, whose diagonal is the Gram matrix's
    diagonal = own.diagonal().copy()
    np.fill_diagonal(own, 0)
    faint = np.finfo(own.dtype).eps ** 0.5 * diagonal
    below = np.flatnonzero(last_rows.max(axis=1) < faint)
    isolated = below[last_rows[below].min(axis=1) > -faint[below]]
    similarities = last_rows[isolated]
    np.fill_diagonal(own, diagonal)
    return isolated, similarities


def _normal_equations(
    features: Callable[[slice], np.ndarray], T: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """HᵀH and HᵀT, summed over blocks of rows."""

    def of_block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        H, targets = features(rows), T[rows]
        if (weights[rows] != 1).any():
            root = np.sqrt(weights[rows], dtype=H.dtype)[:, None]
            H, targets = root * H, root * targets
        return H.T @ H, H.T @ targets

    blocks = list(gen_even_slices(len(T), 1 if len(T) < 500 else 4 * -(-len(T) // 12_000)))
    parts = in_parallel(of_block, blocks, "Solving")
    gram, moments = next(parts)
    for more_gram, more_moments in parts:
        gram += more_gram
        moments += more_moments
    return gram, moments
