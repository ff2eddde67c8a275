"""The share of this machine's matrix-product peak that the autoencoder and the kernels reach."""

from functools import partial

import numpy as np

import mossae_lab as ml
from benchmarks.harness import Line, timed
from benchmarks.inputs import crops
from benchmarks.peers import threads
from mossae_lab.maths.kernels import GROUP
from mossae_lab.models.elm.tiled_kernels import gaussian_kernel, wavelet_kernel


def products_alone(X, k, steps):
    """The five products of an autoencoder's step, and nothing else."""
    x, h, W = X[:256], X[:256, :k].copy(), X[: X.shape[1], :k].copy()
    V = W.T.copy()
    for _ in range(steps):
        x @ W, h @ V, h.T @ x, x @ V.T, x.T @ h


def jobs(dtype):
    """Each job's multiplications and additions inside matrix products, and how to run it."""
    X = crops(5000, 784)[0].X.astype(dtype)
    (n, d), k, A, B = X.shape, 196, X[:1500, 256:512].copy(), X[1500:3000, 256:512].copy()
    model = ml.SparseAutoencoder(k, epochs=5, random_state=0)
    return {
        "Sparse autoencoder 784-196": (5 * 10 * n * d * k, partial(model.fit, X)),
        "Its five products alone": (100 * 10 * 256 * d * k, partial(products_alone, X, k, 100)),
        "Gaussian kernel 2,500², 784 features": (
            2 * 2500**2 * d,
            partial(gaussian_kernel, X[:2500], X[2500:], 0.01),
        ),
        "Wavelet kernel 1,500², 256 features": (
            2 * 1500**2 * 256 * (1 + 2**GROUP / GROUP),
            partial(wavelet_kernel, A, B, 6.0),
        ),
    }


def rate(flops, run):
    return flops / min(timed(run)[0] for _ in range(3)) / 1e9


def rows(options):
    lines = {}
    for dtype, count in [("float32", 1), ("float32", 2), ("float64", 1), ("float64", 2)]:
        heading, a = f"{dtype}, threads: {count}", np.ones((2, 2000, 2000), dtype)
        with threads(count):
            peak = rate(2 * 2000**3, partial(np.matmul, *a))
            lines.setdefault("One product of 2,000²", {})[heading] = f"{peak:.0f} GFLOP/s"
            for name, job in jobs(dtype).items():
                lines.setdefault(name, {})[heading] = f"{rate(*job) / peak:.0%}"
    yield from (Line({"Work": name} | cells) for name, cells in lines.items())
