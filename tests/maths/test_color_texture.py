import numpy as np
from scipy import linalg, ndimage

from mossae_lab.maths import color_texture as maths

GREY = np.random.default_rng(0).random((2, 8, 11))


def test_colour_shares_by_hand():
    # Reds from either end of the hue circle, and a dark blue
    hsv = np.array([[[[0, 255, 255], [250, 255, 255]], [[3, 200, 200], [170, 255, 100]]]], np.uint8)
    (row,) = maths.color_histogram(hsv)
    assert np.flatnonzero(row).tolist() == [15, 8 * 16 + 3 * 4 + 1]
    assert np.allclose(row[row > 0] ** 2, [0.75, 0.25])


def test_patterns_match_a_pixel_by_pixel_filter():
    def pattern(window):
        return (window[[0, 1, 2, 5, 8, 7, 6, 3]] > window[4] + 0.1) @ 2 ** np.arange(8)

    expected = ndimage.generic_filter(GREY, pattern, (1, 3, 3))[:, 1:-1, 1:-1]
    assert (maths.local_patterns(GREY, 0.1) == expected).all()


def test_simple_patterns_have_bins_of_their_own():
    assert np.bincount(maths.PATTERN_BIN).tolist() == [1] * 58 + [198]
    assert maths.PATTERN_BIN[0b10000011] < 58 == maths.PATTERN_BIN[0b00000101]


def test_texture_ignores_brightness():
    assert np.allclose(maths.texture_histogram(GREY), maths.texture_histogram(GREY + 0.25))


def test_a_ramp_has_one_direction_and_strength_in_every_band():
    ramp = np.tile(np.arange(8) * 0.04, (1, 8, 1))  # a slope of 0.08: the third strength
    assert np.flatnonzero(maths.edge_histogram(ramp)).tolist() == [16, 56, 96]
    assert np.flatnonzero(maths.edge_histogram(-ramp.mT)).tolist() == [20, 60, 100]


def test_distance_between_moments_is_the_log_euclidean_one():
    measures = np.random.default_rng(0).normal(size=(2, 4, 50))
    a, b = (linalg.logm(m @ m.T / 50 + 1e-5 * np.eye(4)) for m in measures)
    rows = maths.log_moments(measures)
    assert np.isclose(np.linalg.norm(rows[0] - rows[1]), np.linalg.norm(a - b))
