"""The variational autoencoder's bound, and its gradient (Kingma and Welling, 2014)."""

import numpy as np

from mossae_lab.maths.activations import sigmoid
from mossae_lab.maths.losses import Evaluation, Loss
from mossae_lab.maths.network import Network, backward, forward


def reparameterise(mu: np.ndarray, log_var: np.ndarray, epsilon: np.ndarray) -> np.ndarray:
    """h = μ + σ ε: a draw from N(μ, σ²), if ε is one from N(0, 1)."""
    return mu + np.exp(log_var / 2) * epsilon


def gaussian_kl(mu: np.ndarray, log_var: np.ndarray) -> np.ndarray:
    """KL(N(μ, σ²) ‖ N(0, 1)) = ½ (μ² + σ² − 1 − log σ²), for each unit of each row."""
    return (mu**2 + np.exp(log_var) - 1 - log_var) / 2


def binary_cross_entropy(z: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's −Σ [x log p + (1 − x) log(1 − p)] with p = sigmoid(z), and its gradient p − x."""
    p = sigmoid(z)
    softplus = np.maximum(z, 0) - np.log(np.maximum(p, 1 - p))  # −log(1 − p), and never log 0
    return softplus.sum(axis=1) - np.vecdot(x, z), p - x


def variational_objective(
    net: Network, x: np.ndarray, epsilon: np.ndarray, beta: float = 1.0
) -> Evaluation:
    """J = cross-entropy + β KL, a row on average: at β = 1, minus the bound on log p(x)."""
    n, depth = len(x), len(net.W) // 2
    encoder, decoder = net.split(depth)
    a = forward(encoder, x)
    mu, log_var = np.hsplit(a[-1], 2)
    h = reparameterise(mu, log_var, epsilon)
    decoded = forward(decoder, h)
    misfit, error = binary_cross_entropy(decoded[-1], x)
    loss = Loss(float(misfit.mean()), beta * float(gaussian_kl(mu, log_var).sum()) / n, 0.0)

    of_decoder = backward(decoder, decoded, {depth: error / n})
    dJ_dh = of_decoder.z[0] @ decoder.W[0].T
    dJ_dmu = dJ_dh + beta * mu / n
    dJ_dlog_var = dJ_dh * (h - mu) / 2 + beta * (np.exp(log_var) - 1) / (2 * n)
    of_encoder = backward(encoder, a, {depth: np.hstack([dJ_dmu, dJ_dlog_var])})
    return loss, net.like(np.hstack([of_encoder.theta, of_decoder.theta])), a[:-1] + decoded
