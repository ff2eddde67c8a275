from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import mossae_lab as ml

DIGITS = ml.load_dataset("digits")[:200]
SMALL = {"layer_sizes": (16, 8), "epochs": 2, "random_state": 0}


def test_five_labels_a_class_are_enough_on_mnist():
    train, test = ml.load_dataset("mnist-10k").split()
    model = ml.ContrastiveEncoder(random_state=0).fit(train.images)
    features, scores = model.transform(test.images), []
    for seed in range(5):
        few = train.split(per_class=5, seed=seed)[0]
        scores.append(
            ml.KernelELM().fit(model.transform(few.images), few.y).score(features, test.y)
        )
    assert np.mean(scores) >= 0.92


def test_colour_images_of_any_size_give_every_layers_code():
    images = np.random.default_rng(0).integers(256, size=(9, 40, 20, 3), dtype=np.uint8)
    model = ml.ContrastiveEncoder(**SMALL).fit(images)
    first, last = model.codes(images)
    assert model.augment(images).shape == (9, 14, 7, 3)
    assert_allclose(np.linalg.norm(first, axis=1), 1, 1e-5)
    assert_array_equal(model.transform(images), last)
    assert_array_equal(model.set_params(layer=1).transform(images), first)
    assert model.transform(DIGITS.images).shape == (200, 16)


def test_it_can_be_cloned_and_piped_and_a_seed_fixes_it():
    pipeline = make_pipeline(ml.ContrastiveEncoder(**SMALL), ml.SoftmaxRegression())
    a, b = (clone(pipeline).fit(DIGITS.images, DIGITS.y)[-1].coef_ for _ in range(2))
    assert_array_equal(a, b)


@pytest.mark.parametrize(
    "name", ["temperature", "rotation", "shear", "zoom", "shift", "elastic", "brightness", "flip"]
)
def test_each_setting_is_read_and_checked_between_steps(name):
    models = [ml.ContrastiveEncoder(**SMALL) for _ in range(2)]
    plain, steered = (model.fit_steps(DIGITS.images) for model in models)
    assert list(islice(plain, 2)) == list(islice(steered, 2))
    models[1].set_params(**{name: 0.6})
    assert next(plain).loss != next(steered).loss
    models[1].set_params(**{name: -1})
    with pytest.raises(ValueError, match=f"{name} must be"):
        next(steered)


def test_rows_and_a_single_image_are_refused():
    with pytest.raises(ValueError, match="images"):
        ml.ContrastiveEncoder().fit(DIGITS.X)
    with pytest.raises(ValueError, match="2 or more"):
        ml.ContrastiveEncoder().fit(DIGITS.images[:1])
