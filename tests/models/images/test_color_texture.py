import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from mossae_lab import ColorTextureFeatures, KernelELM

IMAGES = np.random.default_rng(0).integers(0, 256, (150, 60, 70, 3), np.uint8)
features = ColorTextureFeatures()


def test_a_row_depends_on_its_own_image_alone():
    rows = features.transform(IMAGES)
    assert rows.shape == (150, 583) and rows.dtype == np.float32
    assert np.allclose(rows[[149, 0]], features.transform(IMAGES[[149, 0]]), atol=1e-5)
    assert np.array_equal(rows[:2, :192], ColorTextureFeatures(["color"]).transform(IMAGES[:2]))


def test_pixel_ranges_and_grey_give_the_same():
    assert np.array_equal(features.transform(IMAGES[:2] / 255), features.transform(IMAGES[:2]))
    grey = IMAGES[:2, ..., 0]
    assert np.array_equal(features.transform(grey), features.transform(np.stack([grey] * 3, -1)))


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (500, 400, 3)])
@pytest.mark.parametrize("shade", [0, 255])
def test_blank_images_of_any_size_are_finite(shape, shade):
    assert np.isfinite(features.transform(np.full((1, *shape), shade, np.uint8))).all()


def test_tells_stripes_apart_in_a_pipeline():
    stripes = np.random.default_rng(0).random((12, 1, 20)).repeat(20, axis=1)
    images, y = np.stack([stripes, stripes.mT], 1).reshape(24, 20, 20), np.arange(24) % 2
    assert make_pipeline(features, KernelELM()).fit(images[:6], y[:6]).score(images, y) == 1


def test_bad_input():
    with pytest.raises(ValueError, match="not data.X"):
        features.fit(IMAGES.reshape(150, -1))
    with pytest.raises(ValueError, match="Choose among"):
        ColorTextureFeatures(["shape"]).transform(IMAGES)
