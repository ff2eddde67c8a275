import numpy as np
import pytest
from scipy import ndimage

from mossae_lab.maths.patches import patches_of, pool, pooling_weights, slide


def test_a_corner_patch_repeats_the_edge():
    image = np.arange(6.0).reshape(1, 2, 3, 1)
    assert patches_of(image, 3)[0, 0, 0, ..., 0].tolist() == [[0, 0, 1], [0, 0, 1], [3, 3, 4]]


@pytest.mark.parametrize("p", [3, 5])
def test_sliding_matches_scipy_filters(p):
    rng = np.random.default_rng(0)
    image, filters, b = rng.random((6, 9, 3)), rng.normal(size=(p, p, 3, 2)), rng.normal(size=2)

    def correlate(values, kernel):
        return ndimage.correlate(values, kernel, mode="nearest")[..., 1]

    box = np.full((p, p, 3), 1 / (3 * p * p))
    mean = correlate(image, box)
    spread = np.sqrt(correlate(image**2, box) - mean**2 + 0.1**2)
    for j in range(2):
        z = (correlate(image, filters[..., j]) - mean * filters[..., j].sum()) / spread + b[j]
        assert np.allclose(slide(image[None], filters, b, 0.1)[0, ..., j], 1 / (1 + np.exp(-z)))


def test_pooling_is_the_root_of_a_gaussian_mean():
    maps = np.random.default_rng(0).random((2, 8, 6, 3))
    y, x = np.mgrid[:8, :6] + 0.5
    # The cell in row 1 and column 0 of a 2 × 3 grid is 4 × 2 pixels, and centred on (6, 1).
    weights = np.exp(-0.5 * (((y - 6) / 4) ** 2 + ((x - 1) / 2) ** 2) / 0.42**2)
    expected = np.sqrt(np.einsum("ij,nijk->nk", weights / weights.sum(), maps))
    assert np.allclose(pool(maps, (2, 3))[:, 1, 0], expected, atol=1e-5)


@pytest.mark.parametrize(("length", "cells"), [(1, 1), (28, 7), (64, 5), (3, 3), (1, 4)])
def test_pooling_weights_are_symmetric_means(length, cells):
    weights = pooling_weights(length, cells)
    assert np.allclose(weights.sum(axis=1), 1) and np.allclose(weights, weights[::-1, ::-1])
