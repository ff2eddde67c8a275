"""Kernels between the rows of X, (n, d), and of Y, (m, d). Each returns an (n, m) matrix."""

import numpy as np

MORLET_FREQUENCY = 1.75
GROUP = 4  # features whose cosines share one matrix product


def morlet(u: np.ndarray) -> np.ndarray:
    """The mother wavelet, ψ(u) = cos(1.75 u) exp(−u²/2)."""
    return np.cos(MORLET_FREQUENCY * u) * np.exp(-(u**2) / 2)


def polynomial_kernel(X: np.ndarray, Y: np.ndarray, gamma: float, degree: int) -> np.ndarray:
    """k(x, y) = (γ x·y + 1)ᵈᵉᵍʳᵉᵉ"""
    gram = X @ Y.T
    gram *= gamma
    gram += 1
    gram **= degree
    return gram


def gaussian_kernel(X: np.ndarray, Y: np.ndarray, gamma: float) -> np.ndarray:
    """k(x, y) = exp(−γ ‖x − y‖²)"""
    # −γ ‖x − y‖² = 2γ (x·y − ‖x‖²/2 − ‖y‖²/2)
    exponent = X @ Y.T
    exponent -= np.vecdot(X, X)[:, None] / 2
    exponent -= np.vecdot(Y, Y) / 2
    exponent *= 2 * gamma
    return np.exp(exponent, out=exponent)


def wavelet_kernel(X: np.ndarray, Y: np.ndarray, scale: float) -> np.ndarray:
    """k(x, y) = exp(−‖x − y‖²/2a²) · Πᵢ cos(1.75 (xᵢ − yᵢ)/a), where a is the scale."""
    envelope = gaussian_kernel(X, Y, 1 / (2 * scale**2))
    U, V = X * (MORLET_FREQUENCY / scale), Y * (MORLET_FREQUENCY / scale)
    return envelope * cosine_product(cosine_terms(U), cosine_terms(V))


def cosine_terms(U: np.ndarray) -> np.ndarray:
    """Terms, (groups, 2⁴, n), whose inner product is Πᵢ cos(uᵢ − vᵢ) over four features.

    cos(u − v) = cos u cos v + sin u sin v is an inner product of two terms, and multiplying out
    four such brackets gives an inner product of sixteen.
    """
    n, d = U.shape
    angles = np.zeros((d + -d % GROUP, n), U.dtype)  # padding is harmless: cos(0 − 0) = 1
    angles[:d] = U.T
    terms = np.ones((len(angles) // GROUP, 1, n), U.dtype)
    for angle in angles.reshape(GROUP, -1, 1, n):
        terms = np.concatenate([terms * np.cos(angle), terms * np.sin(angle)], axis=1)
    return terms


def cosine_product(u_terms: np.ndarray, v_terms: np.ndarray) -> np.ndarray:
    """Πᵢ cos(uᵢ − vᵢ) over all the features, (n, m): one matrix product for each group of four."""
    product = u_terms[0].T @ v_terms[0]
    for u, v in zip(u_terms[1:], v_terms[1:], strict=True):
        product *= u.T @ v
    return product


def matching_scale(gamma: np.ndarray) -> np.ndarray:
    """The scale a at which a wavelet's peak has a Gaussian's shape: γ = (1 + 1.75²)/2a²."""
    return np.sqrt((1 + MORLET_FREQUENCY**2) / (2 * gamma))
