"""From a kernel ELM's parameters and its data to the kernels that it may use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mossae_lab.kernels import checked_scales
from mossae_lab.maths import kernels
from mossae_lab.models.elm import tiled_kernels
from mossae_lab.models.elm.choosing_c import Choice
from mossae_lab.models.elm.least_squares import column_moments
from mossae_lab.parameters import positive_numbers

KERNELS = ("linear", "poly", "rbf", "wavelet", "multiscale_wavelet", "precomputed")
WIDTHS = 2.0 ** np.array([0, -0.5, 0.5, -1, 1, -1.5, 1.5])  # what "search" tries, the default first


@dataclass
class Kernel:
    """A kernel with all its numbers settled."""

    name: str
    gamma: float | None
    scale: float | None
    degree: int
    scale_factors: list[float]
    scale_weights: list[float]

    def __call__(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        if self.scale and self.name == "wavelet":
            return tiled_kernels.wavelet_kernel(X, Y, self.scale)
        if self.scale:
            scales = [self.scale * factor for factor in self.scale_factors]
            return tiled_kernels.multiscale_wavelet_kernel(X, Y, scales, self.scale_weights)
        if self.gamma and self.name == "rbf":
            return tiled_kernels.gaussian_kernel(X, Y, self.gamma)
        # The other kernels are unbounded, and span more digits than float32 has.
        X, Y = np.asarray(X, float), np.asarray(Y, float)
        return kernels.polynomial_kernel(X, Y, self.gamma, self.degree) if self.gamma else X @ Y.T

    def gram(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The Gram matrix of some rows of X, as a new array."""
        X = X[rows]
        return X.take(rows, axis=1) if self.name == "precomputed" else self(X, X)


def candidate_kernels(
    X: np.ndarray,
    weights: np.ndarray,
    name: str,
    gamma: Choice,
    scale: Choice,
    degree: int,
    scale_factors: Sequence[float],
    scale_weights: Sequence[float] | None,
) -> list[Kernel]:
    """One kernel for each width that ``KernelELM``'s parameters ask for, or that X suggests."""
    if name not in KERNELS:
        raise ValueError(f"kernel is {name!r}. Choose one of {', '.join(KERNELS)}.")
    rest = degree, *checked_scales(scale_factors, scale_weights)
    if name in ("linear", "precomputed"):
        return [Kernel(name, None, None, *rest)]
    is_wavelet = "wavelet" in name
    values = scale if is_wavelet else gamma
    if values is None or (isinstance(values, str) and values == "search"):
        mean, variance = column_moments(X, weights)
        spread = float(variance.sum() + (mean @ mean if name == "poly" else 0)) or 1.0
        gammas = 1 / (spread * (WIDTHS if values else WIDTHS[:1]) ** 2)
        values = kernels.matching_scale(gammas) if is_wavelet else gammas
    if is_wavelet:
        return [Kernel(name, None, a, *rest) for a in positive_numbers("scale", values)]
    return [Kernel(name, g, None, *rest) for g in positive_numbers("gamma", values)]
