"""Ridge regression on class indicators T, (n, classes), and its leave-one-out scores."""

import numpy as np
from scipy import linalg


def solve(K: np.ndarray, T: np.ndarray, C: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A, which solves (K + I/C) A = T, and the lower triangle L that is written over K."""
    np.fill_diagonal(K, K.diagonal() + 1 / C)
    # K + I/C = L Lᵀ, and two triangular systems are quick to solve
    L, _ = linalg.cho_factor(K.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve((L, True), T, check_finite=False), L


def leave_one_out(K: np.ndarray, T: np.ndarray, Cs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A, and each row's scores from a fit to all the others: both (len(Cs), n, classes)."""
    # K = Q Λ Qᵀ with Λ ≥ 0, so G = (K + I/C)⁻¹ = Q (Λ + I/C)⁻¹ Qᵀ for every C
    eigenvalues, Q = linalg.eigh(K.T, driver="evd", check_finite=False)
    inverses = 1 / (eigenvalues.clip(0) + 1 / Cs[:, None])
    # A = G T
    A = np.einsum("ij,cjk->cik", Q, inverses[:, :, None] * (Q.T @ T), optimize=True)
    # Leaving row i out moves its scores to Tᵢ − Aᵢ / Gᵢᵢ
    diagonals = inverses @ (Q**2).T
    return A, T - A / diagonals[:, :, None]


def leave_last_out(L: np.ndarray, A: np.ndarray, T: np.ndarray, n: int) -> np.ndarray:
    """The leave-one-out scores of the last n rows, given ``solve``'s results."""
    # G = L⁻ᵀ L⁻¹, whose last corner needs only the last corner of L
    corner, _ = linalg.get_lapack_funcs("trtri", (L,))(np.triu(L.T[-n:, -n:]).T, lower=True)
    return T[-n:] - A[-n:] / np.vecdot(corner.T, corner.T)[:, None]
