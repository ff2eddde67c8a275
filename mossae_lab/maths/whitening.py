"""Removing what neighbouring pixels have in common, so that what is left is worth learning."""

import numpy as np


def zca_matrix(X: np.ndarray, epsilon: float) -> np.ndarray:
    """Z = U (Λ + ε λ̄)^(−½) Uᵀ, where Cov(X) = U Λ Uᵀ and λ̄ is the mean of Λ.

    The columns of XZ are uncorrelated, with variance 1, except in directions whose variance was
    below ε λ̄: those are mostly noise, and stay small.
    """
    variances, U = np.linalg.eigh(np.atleast_2d(np.cov(X, rowvar=False)))
    floor = epsilon * variances.mean() + 1e-12
    return ((U / np.sqrt(variances.clip(0) + floor)) @ U.T).astype(X.dtype)


def whiten_patches(X: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Take out each patch's brightness, then whiten as for the patches ``like`` (by default, X)."""
    like = X if like is None else like
    Z = zca_matrix(like - like.mean(axis=1, keepdims=True), epsilon=0.3)
    return (X - X.mean(axis=1, keepdims=True)) @ Z
