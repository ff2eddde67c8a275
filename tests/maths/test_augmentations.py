import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import map_coordinates

from mossae_lab.maths.augmentations import Augmentations, augment, interpolate

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(3, 5, 8), (3, 8, 5, 3), (2, 1, 4)])
def test_no_change_is_the_image_and_a_flip_is_its_mirror(shape):
    images = RNG.random(shape)
    assert_allclose(augment(images, Augmentations(), RNG), images, atol=1e-12)
    assert_allclose(augment(images, Augmentations(flip=1), RNG), images[:, :, ::-1], atol=1e-12)


def test_interpolation_is_scipys():
    images, (y, x) = RNG.random((3, 5, 8)), RNG.uniform(-2, 10, (2, 3, 50))
    expected = [map_coordinates(images[i], [y[i], x[i]], order=1, mode="nearest") for i in range(3)]
    assert_allclose(interpolate(images, y, x)[..., 0], expected)


@pytest.mark.parametrize(
    ("change", "down", "across"),
    [
        ({"shift": 0.1}, 2.1, 2.1),
        ({"elastic": 0.1}, 2.1, 2.1),
        ({"zoom": 0.2}, 0.2 * 5, 0),
        ({"shear": 0.3}, 0, 0.3 * 5),
        ({"rotation": 30}, 5 - 5 * np.cos(np.pi / 6), 5 / 2),
    ],
)
def test_each_change_moves_a_point_up_to_its_limit(change, down, across):
    places = np.indices((21, 21, 3), float)[0]  # red holds each pixel's row, and green its column
    places[..., 1] = places[..., 0].T
    views = augment(np.stack([places] * 500), Augmentations(**change), np.random.default_rng(0))
    moved = np.abs(views[:, 15, 10, :2] - (15, 10)).max(axis=0)
    limit = np.array([down, across])
    assert (moved <= limit + 1e-9).all() and (moved >= 0.6 * limit).all()
