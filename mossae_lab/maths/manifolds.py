"""The steps of three reductions that keep distances: along a graph, by a random walk, or direct."""

import numpy as np
from scipy.linalg import eigh


def squared_distances(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """‖x − y‖² = ‖x‖² − 2x·y + ‖y‖², which is accurate for centred rows."""
    return np.maximum(np.vecdot(X, X)[:, None] - 2 * X @ Y.T + np.vecdot(Y, Y), 0)


def top_eigenvectors(symmetric: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest eigenvalues, largest first, and their vectors. Rounding noise counts as 0."""
    n = len(symmetric)
    values, vectors = eigh(symmetric, subset_by_index=(n - k, n - 1), check_finite=False)
    if len(values) < k:  # LAPACK's subset search can lose its way among equal eigenvalues
        values, vectors = eigh(symmetric, driver="evd")
    values, vectors = values[::-1][:k], vectors[:, ::-1][:, :k]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(k)])
    noise = 10 * np.finfo(values.dtype).eps * values[0]
    return np.where(values > noise, values, 0), vectors * signs


def power(values: np.ndarray, exponent: float) -> np.ndarray:
    """λᵖ, and 0 where λ is 0."""
    return np.power(values, exponent, out=np.zeros_like(values), where=values > 0)


def triangulation(squares: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Classical scaling of landmarks with squared distances Δ, as a map for any row.

    With V Λ Vᵀ = −½ H Δ H, where H centres, a row whose squared distances to the landmarks are δ
    lies at (δ − mean Δ) P, with P = −½ V Λ^(−½). Returns mean Δ and P.
    """
    mean = squares.mean(axis=0)
    values, vectors = top_eigenvectors(-(squares - mean - mean[:, None] + mean.mean()) / 2, k)
    return mean, -vectors * power(values, -0.5) / 2


def diffusion_modes(
    kernel: np.ndarray, alpha: float, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slowest modes of the walk that steps from i to j in proportion to Kᵢⱼ wⱼ.

    wⱼ = (Σᵢ Kᵢⱼ)^(−α) discounts crowded places. Returns w, the k eigenvalues after the first, and
    their eigenvectors ψ, which have unit variance under the walk's stationary distribution π.
    """
    weights = kernel.sum(axis=0) ** -alpha
    degrees = weights * (kernel @ weights)
    scale, root_pi = weights / np.sqrt(degrees), np.sqrt(degrees / degrees.sum())
    # The walk is similar to this symmetric matrix, from which the constant mode is taken out.
    values, vectors = top_eigenvectors(
        scale[:, None] * kernel * scale - np.outer(root_pi, root_pi), k
    )
    return weights, values, vectors / root_pi[:, None]


def proximity_step(
    Y: np.ndarray, pivot: np.ndarray, targets: np.ndarray, rate: float, cutoff: float
) -> None:
    """Move each column y of Y, in place, towards its true distance r from the pivot p.

    y ← y + λ (r − d)/d (y − p), where d = ‖y − p‖. A pair with r past the cutoff only repels.
    """
    gaps = Y - pivot[:, None]
    distances = np.sqrt(np.einsum("kn,kn->n", gaps, gaps))
    errors = targets - distances
    errors[(targets > cutoff) & (errors < 0)] = 0
    gaps *= rate * errors / (distances + 1e-30 + 1e-6 * targets)
    Y += gaps
