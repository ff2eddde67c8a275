"""The Morlet wavelet kernel and its multi-scale sum, for use on their own or in an ``SVC``.

>>> from functools import partial
>>> from sklearn.svm import SVC
>>> svm = SVC(kernel=partial(wavelet_kernel, scale=2.0))
>>> svm.fit([[0, 0], [1, 1]], ["low", "high"]).predict([[0.9, 0.8]]).tolist()
['high']
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.pairwise import check_pairwise_arrays

from mossae_lab.models.elm import tiled_kernels

__all__ = ["multiscale_wavelet_kernel", "wavelet_kernel"]


def wavelet_kernel(X: ArrayLike, Y: ArrayLike | None, scale: float) -> np.ndarray:
    """k(x, y) = Πᵢ cos(1.75 (xᵢ − yᵢ)/a) · exp(−(xᵢ − yᵢ)²/2a²), where a is ``scale``.

    ``X`` is (n, d), ``Y`` is (m, d) or ``None`` for ``X`` again, and the result is (n, m). It is
    float32 if both are, and otherwise float64.

    >>> wavelet_kernel([[0, 0]], [[1, 0.5]], scale=2).round(6)
    array([[0.496634]])
    """
    if np.ndim(scale) != 0:
        raise ValueError(f"scale is {scale}. For several scales use multiscale_wavelet_kernel.")
    (scale,), _ = checked_scales([scale], None)
    rows, others = check_pairwise_arrays(X, Y, accept_sparse=False)
    return tiled_kernels.wavelet_kernel(rows, others, scale)


def multiscale_wavelet_kernel(
    X: ArrayLike, Y: ArrayLike | None, scales: ArrayLike, weights: ArrayLike | None = None
) -> np.ndarray:
    """The weighted sum of `wavelet_kernel` over ``scales``; by default, their mean."""
    rows, others = check_pairwise_arrays(X, Y, accept_sparse=False)
    return tiled_kernels.multiscale_wavelet_kernel(rows, others, *checked_scales(scales, weights))


def checked_scales(scales: ArrayLike, weights: ArrayLike | None) -> tuple[list, list]:
    """Scales and weights as lists, if their sum is a kernel in Mercer's sense."""
    a = np.asarray(scales, float).ravel()
    if not (a.size and np.isfinite(a).all() and (a > 0).all()):
        raise ValueError(f"Every scale must be a positive number, but found {scales!r}.")
    w = np.full(a.size, 1 / a.size) if weights is None else np.asarray(weights, float).ravel()
    if w.size != a.size:
        raise ValueError(f"Found {a.size} scales and {w.size} weights. Give each scale a weight.")
    if not (np.isfinite(w).all() and (w >= 0).all() and w.any()):
        raise ValueError(f"Weights must be 0 or more and not all 0, but found {weights!r}.")
    return a.tolist(), w.tolist()
