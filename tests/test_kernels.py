from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.svm import SVC

from mossae_lab.kernels import multiscale_wavelet_kernel, wavelet_kernel

X = np.random.default_rng(0).random((7, 3))


def test_float32_stays_only_if_both_are():
    single = X.astype(np.float32)
    assert wavelet_kernel(single, single, np.float64(1)).dtype == np.float32
    assert multiscale_wavelet_kernel(single, None, np.array([1.0, 2])).dtype == np.float32
    assert wavelet_kernel(single, X, 1).dtype == np.float64


def test_bytes_do_not_wrap_around_and_frames_work():
    pixels = (X * 255).astype(np.uint8)
    expected = wavelet_kernel(pixels.astype(float), None, 200)
    assert np.allclose(wavelet_kernel(pixels, pd.DataFrame(pixels), 200), expected)


def test_default_weights_give_the_mean():
    mean = (wavelet_kernel(X, X, 1) + wavelet_kernel(X, X, 2)) / 2
    assert np.allclose(multiscale_wavelet_kernel(X, X, [1, 2]), mean)


def test_serves_as_an_svc_kernel():
    points, y = make_moons(200, noise=0.1, random_state=0)
    svm = SVC(kernel=partial(multiscale_wavelet_kernel, scales=[0.5, 1]))
    assert svm.fit(points[:100], y[:100]).score(points[100:], y[100:]) > 0.97


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wavelet_kernel(X, X, 0), "positive"),
        (lambda: wavelet_kernel(X, X, np.nan), "positive"),
        (lambda: wavelet_kernel(X, X, [1, 2]), "multiscale"),
        (lambda: wavelet_kernel(X, X[:, :2], 1), "dimension"),
        (lambda: wavelet_kernel(X * np.nan, X, 1), "NaN"),
        (lambda: multiscale_wavelet_kernel(X, X, [1, 2], [1]), "2 scales and 1 weights"),
        (lambda: multiscale_wavelet_kernel(X, X, [1, 2], [1, -1]), "0 or more"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
