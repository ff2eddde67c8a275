"""A vision transformer's forward pass, as in DINOv2 (Oquab et al. 2023).

An image is cut into patches, and each becomes a token, a row of d numbers. x, (n, tokens, d), holds
the class token, the registers and then the patches' tokens of n images.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

PATCH_SIDE = 14
HEADS = 6
FIRST_PATCH = 5  # among the tokens


class Dense(NamedTuple):
    W: np.ndarray
    b: np.ndarray


class Block(NamedTuple):
    """One block's layers. Its norms' gains and its branches' scales are folded into them."""

    qkv: Dense  # d → 3d
    merge: Dense  # d → d
    widen: Dense  # d → 4d
    narrow: Dense  # 4d → d


class Transformer(NamedTuple):
    embedding: Dense  # a patch's pixels → d
    positions: np.ndarray  # (patches, d)
    first_tokens: np.ndarray  # the class token and the registers, (5, d)
    blocks: list[Block]
    gain: np.ndarray  # of the last norm, (d,)
    shift: np.ndarray


def forward(images: np.ndarray, network: Transformer) -> Iterator[np.ndarray]:
    """The tokens that enter the first block, and then those that leave each block."""
    x = dense(patches(images), network.embedding) + network.positions
    x = np.concatenate([np.tile(network.first_tokens, (len(x), 1, 1)), x], axis=1)
    yield x
    for weights in network.blocks:
        x = block(x, weights)
        yield x


def block(x: np.ndarray, weights: Block, n_tokens: int | None = None) -> np.ndarray:
    """The tokens exchange information; then each passes through a small network on its own.

    It returns the first ``n_tokens``, by default all.
    """
    Q, K, V = queries_keys_values(x, weights)
    x, heads = x[:, :n_tokens], attention(Q[:, :, :n_tokens], K) @ V
    x = x + dense(heads.swapaxes(1, 2).reshape(x.shape), weights.merge)
    return x + dense(gelu(dense(layer_norm(x), weights.widen)), weights.narrow)


def queries_keys_values(x: np.ndarray, weights: Block) -> np.ndarray:
    """Q, K and V, each (n, heads, tokens, d / heads)."""
    qkv = dense(layer_norm(x), weights.qkv)
    return qkv.reshape(*x.shape[:2], 3, HEADS, -1).transpose(2, 0, 3, 1, 4)


def attention(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    """softmax(Q Kᵀ / √d): row i holds the share that token i takes from each token."""
    scores = (Q / Q.shape[-1] ** 0.5) @ K.mT
    scores -= scores.max(axis=-1, keepdims=True)  # the shift cancels, and prevents overflow
    A = np.exp(scores, out=scores)
    A /= A.sum(axis=-1, keepdims=True)
    return A


def patches(images: np.ndarray) -> np.ndarray:
    """Images (n, h, w, 3) as a row of pixels for each patch, (n, patches, 14 · 14 · 3)."""
    n, h, w, _ = images.shape
    grid = images.reshape(n, h // PATCH_SIDE, PATCH_SIDE, w // PATCH_SIDE, PATCH_SIDE, 3)
    return grid.swapaxes(2, 3).reshape(n, -1, PATCH_SIDE * PATCH_SIDE * 3)


def dense(x: np.ndarray, layer: Dense) -> np.ndarray:
    """x W + b, for every token in one product."""
    z = x.reshape(-1, x.shape[-1]) @ layer.W
    z += layer.b
    return z.reshape(*x.shape[:-1], -1)


def layer_norm(x: np.ndarray) -> np.ndarray:
    """Each token with a mean of 0 and a variance of 1."""
    x = x - x.mean(axis=-1, keepdims=True)
    variance = np.vecdot(x, x)[..., None] / x.shape[-1]
    return x / np.sqrt(variance + 1e-6)


@np.errstate(over="ignore")  # exp may reach infinity, and z/∞ = 0 is the right answer
def gelu(z: np.ndarray) -> np.ndarray:
    """z Φ(z), a smooth ReLU. The normal distribution is Φ(z) ≈ σ(1.596 z + 0.0714 z³)."""
    return z / (np.exp((z * z * -0.0713548 - 1.5957692) * z) + 1)


def read_out(x: np.ndarray, network: Transformer) -> np.ndarray:
    """Any layer's tokens after the last norm."""
    return layer_norm(x) * network.gain + network.shift
