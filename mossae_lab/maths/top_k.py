"""An autoencoder that keeps only each row's k largest activations (Makhzani and Frey, 2013)."""

import numpy as np
from scipy.sparse import csr_array

from mossae_lab.maths.activations import relu
from mossae_lab.maths.losses import Evaluation, Loss, squared_error
from mossae_lab.maths.network import Network


def top_k(z: np.ndarray, k: int) -> csr_array:
    """h: the k largest of each row of z, rectified, as a sparse matrix. z is overwritten."""
    n = len(z)
    units, values = np.empty((n, k), np.int32), np.empty((n, k), z.dtype)
    for j in range(k):  # for a small k, this is several times faster than sorting
        units[:, j] = z.argmax(axis=1)
        largest = np.arange(n), units[:, j]
        values[:, j], z[largest] = z[largest], -np.inf
    return csr_array((relu(values).ravel(), units.ravel(), k * np.arange(n + 1)), z.shape)


def top_k_objective(net: Network, x: np.ndarray, k: int) -> Evaluation:
    """J = (1/2n) Σ ‖x̂ − x‖², with h = top_k(x W + b) and x̂ = h D + c. Only x W is dense."""
    (W, D), (b, c) = net.W, net.b
    z = x @ W
    z += b
    h = top_k(z, k)
    x_hat = h @ D + c
    J, error = squared_error(x_hat, x)

    dJ_dh = np.vecdot(D[h.indices.reshape(-1, k)], error[:, None])  # of the kept units alone
    delta = csr_array((dJ_dh.ravel() * (h.data > 0), h.indices, h.indptr), h.shape)
    gradient = net.like(np.empty_like(net.theta))
    gradient.W[0][:], gradient.b[0][:] = x.T @ delta, delta.sum(axis=0)
    gradient.W[1][:], gradient.b[1][:] = h.T @ error, error.sum(axis=0)
    return Loss(J, 0.0, 0.0), gradient, [x, h, x_hat]
