import numpy as np
import pytest
from skimage import data as photos
from skimage.feature import hog
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mossae_lab as ml
from mossae_lab.baselines import BagOfSIFTWords, HOGFeatures

TRAIN, TEST = ml.load_dataset("mnist-10k").sample(500).split()
BOTH = [HOGFeatures(), BagOfSIFTWords(30, random_state=0)]


def test_hog_is_scikit_images():
    ours = HOGFeatures(cells=7).fit_transform(TEST.images[:1])[0]
    np.testing.assert_allclose(ours, hog(TEST.images[0], 9, (4, 4), (2, 2)), atol=1e-6)


@pytest.mark.parametrize("features", BOTH)
def test_they_tell_digits_apart_in_any_units_or_colours(features):
    model = make_pipeline(features, SVC(C=10)).fit(TRAIN.images, TRAIN.y)
    assert model.score(TEST.images, TEST.y) > 0.85
    images = TEST.images[:5]
    for same in (images / 255, np.stack([images] * 3, axis=-1)):
        np.testing.assert_array_equal(features.transform(same), features.transform(images))
    assert not np.isnan(features.transform(np.zeros((1, 28, 28)))).any()


@pytest.mark.parametrize("features", BOTH)
def test_rows_of_pixels_are_refused(features):
    with pytest.raises(ValueError, match="data.images"):
        features.fit(TRAIN.X)


def test_large_photos_use_keypoints_which_survive_a_turn():
    camera, coins = photos.camera()[100:301, 150:351], photos.coins()[:201, :201]
    bag = BagOfSIFTWords(20, grid=1, random_state=0).fit(np.stack([camera, coins]))
    upright, turned, other, blank = bag.transform([camera, np.rot90(camera), coins, 0 * coins])
    assert not bag.dense_
    assert upright @ turned > 0.95 > upright @ other
    assert not blank.any()
