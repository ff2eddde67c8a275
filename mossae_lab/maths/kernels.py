"""Kernels between the rows of X, (n, d), and of Y, (m, d). Each returns an (n, m) matrix.

Passing the same array twice halves the work.
"""

from collections.abc import Iterable

import numpy as np

from mossae_lab.maths.tiles import fill_in_tiles

MORLET_FREQUENCY = 1.75
GROUP = 4  # features whose cosines share one matrix product
FEW = 3  # rows for which that product would cost more to set up than it saves
FAR = 100  # a squared length past which ‖x‖² + ‖y‖² − 2x·y loses two digits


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
    U, V = _centred(X, Y, (2 * gamma) ** 0.5)
    half_u, half_v = np.vecdot(U, U) / 2, np.vecdot(V, V) / 2

    def tile(rows: slice, columns: slice) -> np.ndarray:
        # −‖u − v‖²/2 = u·v − ‖u‖²/2 − ‖v‖²/2
        exponent = U[rows] @ V[columns].T
        exponent -= half_u[rows, None]
        exponent -= half_v[columns]
        # Far from the centre those three terms cancel, so neighbours are subtracted directly.
        far = np.flatnonzero(half_u[rows] > FAR)
        is_near = exponent[far] > -40 - 1e-4 * half_u[rows][far, None]
        matters = is_near.any(axis=1)
        for i, near in zip(far[matters], is_near[matters], strict=True):
            gaps = Y[columns][near] - X[rows][i]
            exponent[i, near] = -gamma * np.vecdot(gaps, gaps)
        return np.exp(exponent, out=exponent)

    return fill_in_tiles(np.empty((len(X), len(Y)), X.dtype), tile, 768, X is Y)


def wavelet_kernel(X: np.ndarray, Y: np.ndarray, scale: float) -> np.ndarray:
    """k(x, y) = Πᵢ cos(1.75 (xᵢ − yᵢ)/a) · exp(−‖x − y‖²/2a²), where a is the scale."""
    envelope = gaussian_kernel(X, Y, 1 / (2 * scale**2))
    if len(X) <= FEW:
        return envelope * [np.cos((x - Y) * (MORLET_FREQUENCY / scale)).prod(axis=1) for x in X]
    U, V = _centred(X, Y, MORLET_FREQUENCY / scale)
    left = cosine_terms(U).transpose(0, 2, 1)
    right = left.transpose(0, 2, 1) if X is Y else cosine_terms(V)

    def tile(rows: slice, columns: slice) -> np.ndarray:
        product = envelope[rows, columns].copy()
        for u, v in zip(np.ascontiguousarray(left[:, rows]), right[:, :, columns], strict=True):
            product *= u @ v
        return product

    return fill_in_tiles(envelope, tile, 192, X is Y)


def multiscale_wavelet_kernel(
    X: np.ndarray, Y: np.ndarray, scales: Iterable[float], weights: Iterable[float]
) -> np.ndarray:
    """k(x, y) = Σₛ wₛ kₛ(x, y), where kₛ is the wavelet kernel of scale aₛ."""
    total = np.zeros((len(X), len(Y)), X.dtype)
    for scale, weight in zip(scales, weights, strict=True):
        gram = wavelet_kernel(X, Y, scale)
        total += np.multiply(gram, weight, out=gram)
        del gram  # or it would stay while the next is made
    return total


def matching_scale(gamma: np.ndarray) -> np.ndarray:
    """The scale a at which a wavelet's peak has a Gaussian's shape: γ = (1 + 1.75²)/2a²."""
    return np.sqrt((1 + MORLET_FREQUENCY**2) / (2 * gamma))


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


def _centred(X: np.ndarray, Y: np.ndarray, factor: float) -> tuple[np.ndarray, np.ndarray]:
    """Both sets, moved to Y's centre and scaled. Only their differences matter to a kernel."""
    centre = Y[:: len(Y) // 64 + 1].mean(axis=0)  # a rough one serves
    V = Y - centre
    V *= factor
    return (V if X is Y else (X - centre) * X.dtype.type(factor)), V
