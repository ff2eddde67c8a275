import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.data import images
from mossae_lab.data.readers.images import holding_at_most
from mossae_lab.data.thumbnail_cache import caching_thumbnails
from mossae_lab.models.images.wanted_size import images_at


def noise(path, seed, shape=(400, 600, 3), top=256, dtype=np.uint8):
    Image.fromarray(np.random.default_rng(seed).integers(0, top, shape, dtype)).save(path)


@pytest.fixture
def decoded(monkeypatch):
    files, in_8_bits = [], images._in_8_bits
    monkeypatch.setattr(images, "_in_8_bits", lambda *all: files.append(1) or in_8_bits(*all))
    return files


def test_a_photo_is_decoded_once_and_gives_the_same_pixels(tmp_path, decoded):
    noise(tmp_path / "1.jpg", 0, (1400, 1600, 3))
    noise(tmp_path / "2.png", 1, (200, 300))
    plain = ml.load_dataset(tmp_path)
    larger = images_at(plain, (168, 168))
    decoded.clear()
    with caching_thumbnails(168):
        np.testing.assert_array_equal(images_at(ml.load_dataset(tmp_path), (168, 168)), larger)
    with caching_thumbnails(168):
        np.testing.assert_array_equal(ml.load_dataset(tmp_path).images, plain.images)
    assert len(decoded) == 2


def test_neither_an_edit_nor_another_range_gives_stale_pixels(tmp_path):
    for seed, top in enumerate([1000, 60_000]):
        noise(tmp_path / "1.bmp", seed)
        noise(tmp_path / f"deep{seed}.png", seed, (400, 600), top, np.uint16)
        with caching_thumbnails():
            cached = ml.load_dataset(tmp_path).images
        np.testing.assert_array_equal(cached, ml.load_dataset(tmp_path).images)


def test_many_photos_get_smaller_thumbnails(tmp_path):
    for i in range(4):
        noise(tmp_path / f"{i}.png", i, (96, 96, 3))
    with holding_at_most(4 * 70 * 70 * 3):
        assert ml.load_dataset(tmp_path).image_shape == (64, 64, 3)
