"""The kernels of ``maths/kernels.py``, in tiles on all cores, and guarded against rounding.

Passing the same array twice halves the work.
"""

from collections.abc import Iterable

import numpy as np

from mossae_lab.maths import kernels
from mossae_lab.parallel import fill_in_tiles

TILE_ROWS = 768  # on each side of a tile that stays in the processor's cache
FEW_ROWS = 3  # for which the cosines' matrix products would cost more to set up than they save
FAR = 100  # γ‖x‖², past which ‖x‖² + ‖y‖² − 2x·y loses two digits


def gaussian_kernel(X: np.ndarray, Y: np.ndarray, gamma: float) -> np.ndarray:
    """k(x, y) = exp(−γ ‖x − y‖²)"""
    U, V = _centred(X, Y)
    lengths = gamma * np.vecdot(U, U)
    rounding = 1000 * np.finfo(U.dtype).eps * lengths

    def tile(rows: slice, columns: slice) -> np.ndarray:
        with np.errstate(over="ignore"):  # only in far rows, which are done again
            gram = kernels.gaussian_kernel(U[rows], V[columns], gamma)
        # A row far from the centre becomes the centre itself, for the neighbours that may count.
        far = np.flatnonzero(lengths[rows] > FAR)
        is_near = gram[far] >= np.exp(-40 - rounding[rows][far, None])
        matters = is_near.any(axis=1)
        for i, near in zip(far[matters], is_near[matters], strict=True):
            x = X[rows][i : i + 1]
            gram[i, near] = kernels.gaussian_kernel(x - x, Y[columns][near] - x, gamma)[0]
        return gram

    if max(len(X), len(Y)) <= TILE_ROWS:
        return tile(slice(None), slice(None))
    return fill_in_tiles(np.empty((len(X), len(Y)), X.dtype), tile, TILE_ROWS, X is Y)


def wavelet_kernel(X: np.ndarray, Y: np.ndarray, scale: float) -> np.ndarray:
    """The steps of ``kernels.wavelet_kernel``, with each row's cosine terms shared by its tiles."""
    envelope = gaussian_kernel(X, Y, 1 / (2 * scale**2))
    frequency = kernels.MORLET_FREQUENCY / scale
    if len(X) <= FEW_ROWS:
        return envelope * [np.cos((x - Y) * frequency).prod(axis=1) for x in X]
    U, V = _centred(X, Y)
    u_terms = kernels.cosine_terms(U * frequency)
    v_terms = u_terms if X is Y else kernels.cosine_terms(V * frequency)
    u_terms = np.ascontiguousarray(u_terms.mT).mT  # in the order that BLAS is quickest with

    def tile(rows: slice, columns: slice) -> np.ndarray:
        product = kernels.cosine_product(u_terms[:, :, rows], v_terms[:, :, columns])
        return np.multiply(product, envelope[rows, columns], out=product)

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


def _centred(X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both sets, moved to Y's centre. Only their differences matter to a kernel."""
    centre = Y[:: len(Y) // 64 + 1].mean(axis=0)  # a rough one serves
    V = Y - centre
    return (V if X is Y else X - centre), V
