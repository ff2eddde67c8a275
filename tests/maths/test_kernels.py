import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from mossae_lab.maths import kernels


def literal(X, Y, a):
    gaps = (X[:, None].astype(float) - Y[None].astype(float)) / a
    return (np.cos(1.75 * gaps) * np.exp(-(gaps**2) / 2)).prod(axis=2)


def test_hand_worked_value():
    X, Y = np.zeros((5, 2)), np.array([[1, 0.5]])
    for rows in (X, X[:1]):
        assert kernels.wavelet_kernel(rows, Y, 2) == pytest.approx(0.496633790237189, abs=1e-15)


@given(d=st.integers(1, 13), scale=st.floats(0.3, 20))
def test_kernels_match_their_literal_formulas(d, scale):
    X, Y = np.split(np.random.default_rng(d).normal(size=(12, d)), [5])
    assert np.allclose(kernels.wavelet_kernel(X, Y, scale), literal(X, Y, scale), 0, 1e-12)
    assert np.allclose(kernels.gaussian_kernel(X, Y, scale), rbf_kernel(X, Y, scale), 0, 1e-12)


def test_polynomial_matches_scikit_learn():
    X = np.random.default_rng(0).normal(size=(6, 3))
    assert np.allclose(kernels.polynomial_kernel(X, X, 0.4, 3), polynomial_kernel(X, X, 3, 0.4))


def test_in_many_dimensions_the_wavelet_is_almost_its_matching_gaussian():
    X = np.random.default_rng(0).normal(size=(30, 500))
    wavelet = kernels.wavelet_kernel(X, X, kernels.matching_scale(1 / 500))
    assert np.abs(wavelet - rbf_kernel(X, gamma=1 / 500)).max() < 0.002
