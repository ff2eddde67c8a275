import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import mossae_lab as ml
from mossae_lab.maths.patches import pool
from mossae_lab.models.networks import patch_autoencoder


def small(**changes):
    settings = {"layer_sizes": (6, 10), "grid": 3, "epochs": 1, "random_state": 0}
    return ml.PatchAutoencoder(**settings | changes)


@pytest.fixture(scope="module")
def fashion():
    return ml.load_dataset("fashion-10k")[:900]


@pytest.fixture(scope="module")
def images(fashion):
    return fashion.images[:60]


def test_codes_are_pooled_responses_of_unit_variance(images):
    model = small().fit(images)
    for code, maps, g in zip(model.codes(images), model.responses(images), (3, 2), strict=True):
        pooled = pool(maps, (g, g)).reshape(60, -1)
        assert np.allclose(code, pooled / np.sqrt(pooled.var(axis=0).sum()), atol=1e-4)


@pytest.mark.parametrize("fuse", [(1,), (2,), (2, 1), None])
def test_fuse_joins_the_named_layers(images, fuse):
    model = small(fuse=fuse).fit(images)
    codes = model.codes(images)
    assert np.array_equal(
        model.transform(images), np.hstack([codes[i - 1] for i in fuse or (1, 2)])
    )


def test_filters_fire_on_images_as_their_autoencoders_did_on_patches(images, monkeypatch):
    means, fit = [], ml.SparseAutoencoder.fit

    def spy(autoencoder, patches):
        means.append(fit(autoencoder, patches).transform(patches).mean(axis=0))

    monkeypatch.setattr(ml.SparseAutoencoder, "fit", spy)
    for maps, mean in zip(small().fit(images).responses(images), means, strict=True):
        assert np.allclose(maps.mean(axis=(0, 1, 2)), mean, rtol=0.04)


def test_blocks_units_and_repeats_change_nothing(images, monkeypatch):
    expected = small().fit_transform(images)
    monkeypatch.setattr(patch_autoencoder, "BLOCK_RESPONSES", 1)
    assert np.allclose(small().fit_transform(images / 255), expected, atol=1e-2)
    assert not np.allclose(small(random_state=1).fit_transform(images), expected, atol=1e-2)


def test_a_half_share_of_mirror_makes_mirror_images_equal(images):
    for mirror in (0.5, 0.3):
        model = small(mirror=mirror).fit(images)
        same = np.allclose(model.transform(images), model.transform(images[:, :, ::-1]), atol=1e-5)
        assert same == (mirror == 0.5)


def test_a_new_grid_equals_a_new_fit(images):
    changed = small().fit(images).set_params(grid=5).rescale(images)
    assert np.array_equal(changed.transform(images), small(grid=5).fit_transform(images))


@pytest.mark.parametrize("shape", [(1, 1), (2, 9, 3), (1, 300), (150, 100, 3)])
@pytest.mark.parametrize("top", [1, 256])
def test_any_shape_and_blank_images_give_finite_features(shape, top):
    images = np.random.default_rng(0).integers(top, size=(3, *shape), dtype=np.uint8)
    model = small(patch_size=4, layer_sizes=(3, 3, 3)).fit(images)
    features = model.transform(images)
    assert features.dtype == np.float32 and np.isfinite(features).all()
    assert np.prod(model.image_shape_[:2]) < 1.02 * 64**2
    assert model.transform(np.zeros((1, 20, 30), np.uint8)).shape == (1, features.shape[1])


def test_colour_is_kept_unless_declined():
    images = np.random.default_rng(0).integers(256, size=(5, 8, 8, 3), dtype=np.uint8)
    assert [small(color=c).fit(images).filters_[0].shape[2] for c in (True, False)] == [3, 1]


def test_learned_features_beat_pixels_and_random_filters(fashion):
    train, test = fashion[:400], fashion[400:]

    def score(**settings):
        patches = ml.PatchAutoencoder((16, 32), random_state=0, **settings)
        model = make_pipeline(patches, ml.KernelELM(C=30)).fit(train.images, train.y)
        return model.score(test.images, test.y)

    assert score() > ml.KernelELM(C=30).fit(train.X, train.y).score(test.X, test.y) + 0.02
    assert score(grid=1) > score(grid=1, epochs=0) + 0.02


@pytest.mark.parametrize(
    "setting",
    [{"fuse": (3,)}, {"fuse": ()}, {"fuse": 1}, {"grid": 0}, {"mirror": 1}, {"patch_size": 1}],
)
def test_a_bad_setting_is_named(images, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        small(**setting).fit(images)


def test_bad_input_is_explained(fashion):
    for X in (fashion.X, fashion.images[:0]):
        with pytest.raises(ValueError, match="data.images"):
            small().fit(X)
    with pytest.raises(ValueError, match="NaN"):
        small().fit(np.full((2, 5, 5), np.nan))
    with pytest.raises(NotFittedError):
        small().transform(fashion.images)
