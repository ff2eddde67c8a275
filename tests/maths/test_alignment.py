import numpy as np
import pytest
from PIL import Image
from skimage import data

from mossae_lab.maths.alignment import aligned_correlation


def thumbnail(photo, box=(0, 0, 1, 1)):
    image = Image.fromarray(photo).convert("L")
    return np.asarray(image.resize((48, 48), box=tuple(np.tile(image.size, 2) * box)), "f4")[None]


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (0.1, 0.1, 0.9, 0.9), (0.12, 0, 1, 0.88)])
def test_a_crop_matches_its_photo_either_way_round_however_bright(box):
    whole, crop = thumbnail(data.astronaut()), 0.6 * thumbnail(data.astronaut(), box) + 40
    assert aligned_correlation(whole, crop) > 0.9
    assert aligned_correlation(crop, whole) > 0.9


def test_other_photos_and_blank_ones_do_not_match():
    A = np.vstack([thumbnail(data.astronaut()), np.zeros((2, 48, 48), "f4")])
    B = np.vstack([thumbnail(data.camera())] * 2 + [np.full((1, 48, 48), 200, "f4")])
    assert (abs(aligned_correlation(A, B)) < 0.4).all()
