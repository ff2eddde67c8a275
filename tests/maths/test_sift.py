import itertools

import numpy as np

from mossae_lab.maths.sift import dense_sift


def test_a_descriptor_against_a_vote_by_each_pixel():
    image = np.random.default_rng(0).random((19, 28))
    down, across = np.gradient(image)
    row, column, spacing = 1, 3, (2, 3)  # with side=4, ten cells span 18 and 27 pixels
    histogram = np.zeros((8, 4, 4))
    for y, x, i, j in itertools.product(range(19), range(28), range(4), range(4)):
        weight = np.hypot(down[y, x], across[y, x])
        for place, cell, gap in zip((y, x), (row + 2 * i, column + 2 * j), spacing, strict=True):
            weight *= max(1 - abs(place - cell * gap) / (2 * gap), 0)
        lower, share = divmod(np.arctan2(down[y, x], across[y, x]) / (np.pi / 4), 1)
        histogram[int(lower) % 8, i, j] += weight * (1 - share)
        histogram[int(lower + 1) % 8, i, j] += weight * share
    clipped = np.minimum(histogram.ravel() / np.linalg.norm(histogram), 0.2)
    ours = dense_sift(image[None], 4)[0, row, column]
    np.testing.assert_allclose(ours, clipped / np.linalg.norm(clipped), atol=1e-5)


def test_brightness_and_contrast_do_not_matter():
    images = np.random.default_rng(0).random((2, 16, 16))
    np.testing.assert_allclose(dense_sift(3 * images + 1, 8), dense_sift(images, 8), atol=1e-5)
