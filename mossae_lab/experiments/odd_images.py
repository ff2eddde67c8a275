"""Three scores for an image that is unlike the training images, and a test of them."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from mossae_lab.models.networks.autoencoder import Autoencoder


def oddness(usual: np.ndarray, X: np.ndarray, k: int, seed: int) -> dict[str, np.ndarray]:
    """Each method's squared distance from every row of X to its best imitation of that row."""
    autoencoder = Autoencoder(k, batch_size=64, random_state=seed).fit(usual)
    pca = PCA(min(k, *usual.shape), svd_solver="randomized", random_state=seed).fit(usual)
    nearest = NearestNeighbors(n_neighbors=1).fit(usual).kneighbors(X, return_distance=False)
    imitations = {
        "autoencoder": autoencoder.reconstruct(X),
        "PCA": pca.inverse_transform(pca.transform(X)),
        "nearest neighbour": usual[nearest[:, 0]],
    }
    return {name: ((x_hat - X) ** 2).sum(axis=1) for name, x_hat in imitations.items()}


def areas(scores: dict[str, np.ndarray], is_odd: np.ndarray) -> dict[str, float]:
    """Each score's AUC, the chance that an odd row outscores a usual one. NaN with no pair."""
    has_both = 0 < is_odd.sum() < len(is_odd)
    return {name: roc_auc_score(is_odd, s) if has_both else np.nan for name, s in scores.items()}
