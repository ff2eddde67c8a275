import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from mossae_lab.models.elm import tiled_kernels as kernels


def literal(X, Y, a):
    gaps = (X[:, None].astype(float) - Y[None].astype(float)) / a
    return (np.cos(1.75 * gaps) * np.exp(-(gaps**2) / 2)).prod(axis=2)


@given(
    n=st.integers(1, 12),
    d=st.integers(1, 40),
    scale=st.sampled_from([1e-3, 0.05, 0.5, 3, 1e3]),
    offset=st.sampled_from([0, 255, 1e6]),
)
def test_wavelet_matches_the_literal_formula(n, d, scale, offset):
    random = np.random.default_rng(d)
    X = random.random((n, d)) + offset
    Y = np.vstack([X, X + random.normal(0, scale / d**0.5, X.shape)])  # near pairs at any scale
    for other in (X, Y):
        assert (
            np.abs(kernels.wavelet_kernel(X, other, scale) - literal(X, other, scale)).max() < 1e-12
        )


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-5)])
def test_tiles_join_up_in_either_precision(dtype, tolerance):
    X = np.random.default_rng(0).random((830, 6)).astype(dtype)
    for Y in (X, X[::2]):
        gram = kernels.wavelet_kernel(X, Y, 0.7)
        assert gram.dtype == kernels.wavelet_kernel(X[:1], Y, 0.7).dtype == dtype
        assert np.abs(gram - literal(X, Y, 0.7)).max() < tolerance
        assert np.allclose(kernels.gaussian_kernel(X, Y, 2), rbf_kernel(X, Y, 2), atol=tolerance)


@given(d=st.integers(1, 9), scale=st.floats(0.05, 20))
def test_gram_matrices_are_positive_semi_definite(d, scale):
    X = np.random.default_rng(d).normal(size=(40, d))
    mixed = kernels.multiscale_wavelet_kernel(X, X, [scale, 3 * scale], [0.3, 2])
    assert np.allclose(mixed, 0.3 * literal(X, X, scale) + 2 * literal(X, X, 3 * scale), 0, 1e-12)
    for gram in (kernels.wavelet_kernel(X, X, scale), mixed):
        assert np.linalg.eigvalsh(gram).min() > -1e-12


def test_far_rows_in_single_precision_still_resemble_themselves():
    X = np.random.default_rng(0).normal(0, 1e5, (20, 30)).astype(np.float32)
    assert np.array_equal(kernels.gaussian_kernel(X, X, 1.0), np.eye(20))
