"""Removing what neighbouring pixels have in common, so that what is left is worth learning."""

import numpy as np


def zca_matrix(X: np.ndarray, epsilon: float) -> np.ndarray:
    """Z = U (Λ + ε mean(Λ))^(−½) Uᵀ, where Cov(X) = U Λ Uᵀ.

    The columns of XZ are uncorrelated, with variance 1, except in directions whose variance was
    below ε times the mean: those are mostly noise, and stay small.
    """
    variances, U = np.linalg.eigh(np.atleast_2d(np.cov(X, rowvar=False, dtype=X.dtype)))
    floor = epsilon * variances.mean() + 1e-12
    return ((U / np.sqrt(variances.clip(0) + floor)) @ U.T).astype(X.dtype)


def normalise_contrast(X: np.ndarray, floor: float) -> np.ndarray:
    """Each row less its brightness, over its contrast. ``floor`` keeps flat rows small."""
    d = X.shape[1]  # on short rows, products are far faster than X.mean and X.var
    X = X - X @ np.full((d, 1), 1 / d, X.dtype)
    variance = np.einsum("ij,ij->i", X, X) / d
    return X / np.sqrt(variance + floor**2)[:, None]


def whiten_patches(X: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Patches in 0…1, whitened as for the patches ``like`` (by default, X), to about −1…1."""
    Z = zca_matrix(normalise_contrast(X if like is None else like, 0.03), epsilon=0.3)
    return normalise_contrast(X, 0.03) @ Z / 2
