"""The loss that draws two views of an image together, and pushes other images away."""

import numpy as np

from mossae_lab.maths.losses import cross_entropy


def unit_length(h: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """u = h / ‖h‖ for each row, and ‖h‖ as a column."""
    length = np.sqrt(np.vecdot(h, h) + 1e-12)[:, None]
    return h / length, length


def info_nce(h: np.ndarray, partner: np.ndarray, temperature: float) -> tuple[float, np.ndarray]:
    """J = −(1/n) Σᵢ log p[i, partner[i]], where p[i] = softmax over j ≠ i of uᵢ·uⱼ / τ; and ∂J/∂h.

    Row ``partner[i]`` of h is the other view of row i's image (Chen et al., 2020).
    """
    u, length = unit_length(h)
    similarity = (u / temperature) @ u.T
    np.fill_diagonal(similarity, -np.inf)
    J, dJ_ds = cross_entropy(similarity, partner)  # softmax regression, with views for classes
    dJ_du = (dJ_ds @ u + dJ_ds.T @ u) / temperature  # uᵢ is in row i and in column i
    return J, (dJ_du - u * np.vecdot(u, dJ_du)[:, None]) / length  # lengthening h changes nothing
