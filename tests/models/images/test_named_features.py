import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.experiments.views import dino_views
from mossae_lab.models.images.named_features import dino_mixture


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOSSAE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def pictures():
    return ml.load_dataset("clipart").sample(12).resized(112)


def test_the_class_token_leads_on_varied_pictures_and_not_on_digits(pictures):
    on_pictures, on_digits = (dino_mixture(d, 0) for d in (pictures, ml.load_dataset("digits")[:8]))
    assert on_pictures[0][1] > 0.9 and on_digits[0][1] < 0.3
    assert type(on_digits[-1][0]) is ml.PatchAutoencoder
    assert np.isclose(sum(share for _, share in on_digits), 1)


def test_an_index_finds_a_mirrored_picture(pictures):
    index = ml.ImageIndex("dino").fit(pictures)
    query = Image.fromarray(pictures.images[5, :, ::-1])
    assert index.search(query, k=1, by="distance").rows.tolist() == [5]


def test_co_training_and_comparisons_take_dino(pictures):
    X, _, columns = dino_views(pictures)
    assert ml.CoTrainingClassifier(views=columns).fit(X, pictures.y).score(X, pictures.y) == 1
    method = ml.Method(ml.KernelELM(), features="dino")
    assert method.images and method.features.transform(pictures.images).shape == (12, 384)


def test_a_stranger_is_none_of_these_only_when_asked(pictures):
    digits = ml.load_dataset("digits")
    digits = digits[digits.y < 2][:12]
    model = ml.ImageClassifier(ml.ViTFeatures(size=56)).fit(digits.resized(32, color=True))
    X = np.array([digits[0].resized(32, color=True).images[0], pictures.resized(32).images[0]])
    assert model.predict_table(X)["unfamiliar"].tolist() == [False, True]
    assert model.predict(X, none_of_these=True).tolist() == ["0", None]
    assert set(model.predict(X)) <= {"0", "1"}
