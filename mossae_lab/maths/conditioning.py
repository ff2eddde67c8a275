"""Changes of coordinates that leave a model and its loss as they are, and shorten the way down.

Pixels and sigmoid activations are all positive, so a layer's weights share one steep direction
that forces a small learning rate. Writing z = (a − ā) W + c, with c = b + ā W, removes it. The
optimiser works on W and c, while the network keeps the textbook's W and b. ``means`` holds ā
for as many of the first layers as are to be centred.
"""

from collections.abc import Sequence

import numpy as np

from mossae_lab.maths.network import Network


def centre_gradient(gradient: Network, means: Sequence[np.ndarray]) -> None:
    """An optimiser step's first part: ∂J/∂W at fixed c is ∂J/∂W − āᵀ ∂J/∂b."""
    for dJ_dW, dJ_db, mean in zip(gradient.W, gradient.b, means, strict=False):
        dJ_dW -= np.einsum("i,j->ij", mean, dJ_db)


def uncentre_step(step: Network, means: Sequence[np.ndarray]) -> None:
    """An optimiser step's last part: Δb = Δc − ā ΔW."""
    for delta_W, delta_c, mean in zip(step.W, step.b, means, strict=False):
        delta_c -= mean @ delta_W


def inverse_curvature(X: np.ndarray, curvature: float, lam: float) -> np.ndarray:
    """(Cov(X) + λI / curvature)⁻¹: up to a factor, the inverse Hessian of a layer that reads X.

    Where the matrix would cost more than it saves, only its diagonal is returned.
    """
    centred = X - X.mean(axis=0)
    variance = np.einsum("ij,ij->j", centred, centred) / len(X)
    ridge = lam / curvature + 1e-4 * variance + 1e-12
    if X.shape[1] > min(2048, len(X)):
        return 1 / (variance + ridge)
    covariance = centred.T @ centred / len(X)
    return np.linalg.inv(covariance + np.diag(ridge))
