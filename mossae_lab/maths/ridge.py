"""The closed-form solutions of extreme learning machines, and their leave-one-out scores.

T, (n, classes), holds the class indicators. A row of weight w counts as w copies of it.
"""

from collections.abc import Iterable

import numpy as np
from scipy import linalg


def stable_cholesky(gram: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """L, with L Lᵀ = gram + diag(ridge), in the lower triangle of ``gram``'s own memory.

    A ridge that rounding errors would swamp is raised until they do not.
    """
    diagonal = gram.diagonal().copy()
    factorise = linalg.get_lapack_funcs("potrf", (gram,))
    for floor in smallest_ridge(gram) * 10.0 ** np.arange(5):
        np.fill_diagonal(gram, diagonal + np.maximum(ridge, floor))
        L, failed = factorise(gram.T, lower=True, clean=False, overwrite_a=True)
        if not failed:
            return L
        for i in range(len(gram)):  # the other triangle is untouched
            gram[i, i:] = gram[i:, i]
    raise linalg.LinAlgError("The Gram matrix has a negative eigenvalue, so it is no kernel's.")


def smallest_ridge(gram: np.ndarray) -> float:
    """The least 1/C at which a third of the precision survives a singular matrix."""
    return float(np.finfo(gram.dtype).eps ** (2 / 3) * (gram.diagonal().mean() or 1))


def normal_equations(
    H: np.ndarray, T: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """HᵀH and HᵀT. Those of separate blocks of rows add up."""
    if (weights != 1).any():
        root = np.sqrt(weights, dtype=H.dtype)[:, None]
        H, T = root * H, root * T
    return H.T @ H, H.T @ T


def solve_elm(
    gram: np.ndarray,
    moments: np.ndarray,
    Cs: Iterable[float],
    H: np.ndarray,
    T: np.ndarray,
    weights: np.ndarray,
) -> tuple[list[np.ndarray], np.ndarray]:
    """For each C: B, which solves (HᵀH + I/C) B = HᵀT, and the given rows' left-out scores."""
    solutions, scores = [], []
    for C in Cs:
        L = stable_cholesky(gram.copy(), 1 / C)
        B = linalg.cho_solve((L, True), moments, check_finite=False)
        # A row's leverage, w hᵀ (HᵀH + I/C)⁻¹ h, is the share of its own target in its scores.
        whitened = linalg.solve_triangular(L, H.T, lower=True, check_finite=False).T
        leverage = (weights * np.vecdot(whitened, whitened)).clip(0, 1 - 1e-12)
        solutions.append(B)
        scores.append(T - (T - H @ B) / (1 - leverage[:, None]))
    return solutions, np.array(scores)


def solve_kernel_elm(
    gram: np.ndarray, T: np.ndarray, C: float, weights: np.ndarray, n_left_out: int
) -> tuple[np.ndarray, np.ndarray]:
    """A, which solves (K + I/C) A = T, and the leave-one-out scores of the last rows.

    The Gram matrix K is used up.
    """
    lonely, likeness = _lonely_rows(gram[-n_left_out:])
    L = stable_cholesky(gram, 1 / (C * weights))
    A = linalg.cho_solve((L, True), T.astype(L.dtype), check_finite=False)
    # The last corner of (K + I/C)⁻¹ needs only the last corner of L.
    last = slice(-n_left_out, None)
    corner, _ = linalg.get_lapack_funcs("trtri", (L,))(np.tril(L[last, last]), lower=True)
    scores = T[last] - A[last] / np.vecdot(corner.T, corner.T)[:, None]
    scores[lonely] = likeness @ A
    return A, scores


def _lonely_rows(last_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of a Gram matrix's last rows resemble no other, and those rows without their diagonal.

    Their left-out scores are so faint that Tᵢ − Aᵢ/Gᵢᵢ would give only rounding errors. But they
    hardly move the others' coefficients, so it is enough to strike out their own vote.
    """
    own = last_rows[:, -len(last_rows) :]  # a view, whose diagonal is the Gram matrix's
    diagonal = own.diagonal().copy()
    np.fill_diagonal(own, 0)
    strongest = np.maximum(last_rows.max(axis=1), -last_rows.min(axis=1))
    lonely = np.flatnonzero(strongest < np.finfo(own.dtype).eps ** 0.5 * diagonal)
    likeness = last_rows[lonely]
    np.fill_diagonal(own, diagonal)
    return lonely, likeness


def leave_one_out(
    gram: np.ndarray, T: np.ndarray, Cs: Iterable[float], weights: np.ndarray
) -> np.ndarray:
    """Each row's scores from a kernel ELM trained on all the others: (len(Cs), n, classes)."""
    lonely, likeness = _lonely_rows(gram)
    root = np.sqrt(weights, dtype=gram.dtype)[:, None]
    gram = root * gram * root.T
    # K = Q Λ Qᵀ, so G = (K + I/C)⁻¹ = Q (Λ + I/C)⁻¹ Qᵀ for every C
    eigenvalues, Q = linalg.eigh(gram.T, driver="evd", check_finite=False)
    ridges = [max(1 / C, smallest_ridge(gram)) for C in Cs]
    inverses = 1 / (eigenvalues.clip(0)[:, None] + np.array(ridges, gram.dtype))
    # A = G T
    A = np.tensordot(Q, inverses[:, :, None] * (Q.T @ (root * T))[:, None], axes=1)
    # Leaving row i out moves its scores to Tᵢ − Aᵢ / Gᵢᵢ
    scores = T[:, None] - A / (root * (Q**2 @ inverses))[:, :, None]
    scores[lonely] = np.tensordot(likeness * root.T, A, axes=1)
    return scores.swapaxes(0, 1)


def fit_sharpness(scores: np.ndarray, T: np.ndarray, weights: np.ndarray) -> float:
    """The factor s for which softmax(s · scores) best predicts T, from rows that were left out.

    A log-normal prior decides when the rows are few, or all correct. Its median gives a row that
    is halfway to a perfect score the odds (classes + 1)^1.5 against any one other class.
    """
    steps = np.log(2) * np.arange(-4, 9, 0.25, dtype=scores.dtype)
    candidates = 3 * np.log(T.shape[1] + 1) * np.exp(steps)
    gaps = (scores - scores.max(axis=1, keepdims=True)).T.copy()
    scaled = candidates[:, None, None] * gaps
    surprise = np.log(np.exp(scaled).sum(axis=1)) - candidates[:, None] * np.vecdot(gaps.T, T)
    return float(candidates[np.argmin(surprise @ weights + steps**2 / 2)])
