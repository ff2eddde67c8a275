import copy

import numpy as np
import pytest
from PIL import Image
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import FunctionTransformer

import mossae_lab as ml
from mossae_lab.models.images import image_classifier, joined_views

PIXELS = FunctionTransformer(lambda images: images.reshape(len(images), -1))
NAMES = ["2", "10", "=1+1", "猫"]


def few_labels(data, per_class, classes=range(10)):
    y = np.full(len(data), -1)
    for c in classes:
        y[np.flatnonzero(data.y == c)[:per_class]] = c
    return ml.Dataset(data.images, y, data.class_names)


@pytest.fixture(scope="module")
def digits():
    return ml.load_dataset("digits").split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Colour, non-square stripes. The first two classes are each other's mirror images."""
    folder, rng = tmp_path_factory.mktemp("stripes"), np.random.default_rng(0)
    y, x = np.mgrid[:30, :44]
    for name, angle in zip(NAMES, (x + y, x - y, x, y), strict=True):
        (folder / name).mkdir()
        for i in range(8):
            wave = 0.5 + 0.4 * np.sin(angle / 2 + rng.uniform(0, 6))
            pixels = wave[..., None] * rng.uniform(150, 255, 3)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{i}.png")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return ml.ImageClassifier().fit(ml.load_dataset(folder).split(per_class=4)[0])


def test_every_form_of_input_gets_the_users_class_names(model, folder):
    data, file = ml.load_dataset(folder), folder / "猫" / "7.png"
    assert model.classes_.tolist() == data.class_names
    for X in (data, folder, str(folder), data.images, data.X, list(data.images)):
        assert model.predict(X).tolist() == data.labels.tolist()
    photo = Image.open(file).resize((60, 45))
    arrays = [np.asarray(photo.convert(mode)) for mode in ("RGB", "RGBA", "L")]
    for X in (file, [file], file.read_bytes(), photo, *arrays):
        assert model.predict(X).tolist() == ["猫"]
    table = model.predict_table(folder)
    assert table.file.tolist() == data.names and table.label.tolist() == data.labels.tolist()
    assert np.allclose(table.confidence, model.predict_proba(data).max(axis=1))


def test_score_matches_classes_by_name_and_skips_unlabelled_rows(model, folder):
    data = ml.load_dataset(folder)
    cats = data[data.labels == "猫"][:4].labelled(["猫", "猫", "unheard of", None])
    assert model.score(cats) == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="has a label"):
        model.score(data.images)


def test_a_saved_model_predicts_the_same(model, folder, tmp_path):
    ml.save(model, tmp_path / "model")
    loaded = ml.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(folder), model.predict_proba(folder))


def test_arrays_keep_the_callers_labels(digits):
    train, test = digits
    model = ml.ImageClassifier(PIXELS).fit(train.images[:300], 10 * train.y[:300] + 5)
    assert model.classes_.tolist() == list(range(5, 100, 10))
    assert model.score(test.images, 10 * test.y + 5) > 0.8


def test_leave_one_out_equals_refitting_without_each_image(digits):
    data = few_labels(digits[0][:300], 3)
    model = ml.ImageClassifier(PIXELS).fit(data)
    assert model.loo_rows_.tolist() == np.flatnonzero(data.y >= 0).tolist()
    features, refit = model.transform(data), copy.copy(model).set_params(use_unlabelled=False)
    predicted = []
    for row in model.loo_rows_:
        refit.fit_head(features, np.where(np.arange(300) == row, -1, data.y))
        predicted.append(str(refit.head_proba(features[[row]]).argmax()))
    assert model.loo_predictions_.tolist() == predicted
    assert model.loo_accuracy_ == np.mean(data.labels[model.loo_rows_] == predicted)
    assert model.loo_interval_[0] < model.loo_accuracy_ < model.loo_interval_[1]


def test_random_labels_get_an_estimate_near_chance(digits):
    model = ml.ImageClassifier().fit_features(data := digits[0][:60])
    features, rng = model.transform(data), np.random.default_rng(0)
    estimates = [
        model.fit_head(features, rng.integers(2, size=60)).loo_accuracy_ for _ in range(20)
    ]
    assert 0.42 < np.mean(estimates) < 0.54


def test_unlabelled_images_help_without_making_it_surer(digits):
    train, test = few_labels(digits[0].sample(700), 2), digits[1]
    on, off = (ml.ImageClassifier(PIXELS, use_unlabelled=u).fit(train) for u in (True, False))
    assert on.n_guessed_ > 300 and off.n_guessed_ == 0
    assert on.score(test) > off.score(test) + 0.02
    assert on.loo_accuracy_ == off.loo_accuracy_
    sure = [model.predict_proba(test).max(axis=1).mean() for model in (on, off)]
    assert sure[0] == pytest.approx(sure[1], abs=0.04)


def test_no_guesses_where_most_classes_have_no_label_or_images_are_noise(digits):
    model = ml.ImageClassifier(PIXELS).fit(few_labels(digits[0].sample(500), 5, (0, 1, 2)))
    assert model.n_guessed_ == 0 and "unlike" in model.why_no_guesses_
    noise = np.random.default_rng(0).random((300, 8, 8))
    model.fit(noise, np.r_[np.arange(20) % 2, np.full(280, -1)])
    assert model.n_guessed_ == 0 and "different predictions" in model.why_no_guesses_


def test_a_useless_view_loses_its_share(digits):
    train = digits[0].sample(300)
    noise = FunctionTransformer(lambda X: np.random.default_rng(0).random((len(X), 5)))
    assert ml.ImageClassifier([noise, PIXELS]).fit(train).shares_ == pytest.approx(
        [1 / 51, 50 / 51]
    )


def test_a_large_set_is_reduced_in_blocks_and_loses_little(digits, monkeypatch):
    train, test = digits
    whole = ml.ImageClassifier(PIXELS).fit(train)
    monkeypatch.setattr(image_classifier, "LARGE_SET", 1000)
    monkeypatch.setattr(image_classifier, "BLOCK_PIXELS", 1)
    monkeypatch.setattr(joined_views, "N_DIRECTIONS", 31)
    reduced = ml.ImageClassifier(PIXELS).fit(train)
    assert reduced.transform(test).shape == (len(test), 31)
    assert np.mean(reduced.predict(test) == whole.predict(test)) > 0.98


def test_one_image_a_class_and_blank_images():
    images = np.zeros((30, 6, 6), np.uint8)
    labels = ["a", "b"] + [None] * 28
    assert np.allclose(
        ml.ImageClassifier().fit(images, labels).predict_proba(images), 0.5, atol=0.01
    )
    images[1, :3] = 255
    assert ml.ImageClassifier().fit(images[:2], ["a", "b"]).score(images[:2], ["a", "b"]) == 1


def test_mistakes_are_explained(digits):
    data, model = digits[0][:30], ml.ImageClassifier(PIXELS)
    for arguments, message in [
        ((data.images,), "None of the 30 rows has a label"),
        ((data.images, ["a"] * 30), "another class"),
        ((data.images, data.y[:5]), "inconsistent"),
        ((data.X, data.y), "Give a Dataset"),
        ((data[:0],), "no images"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
    with pytest.raises(ValueError, match="features must be"):
        ml.ImageClassifier(3).fit(data)
    with pytest.raises(NotFittedError):
        model.fit(data).fit_features(data).predict(data)  # the old head does not suit new features


def test_cnn_features_join_the_others(folder, monkeypatch):
    pytest.importorskip("timm")
    from mossae_lab.models.images import cnn

    network = cnn._network("resnet", False, None)
    monkeypatch.setattr(cnn, "_network", lambda *arguments: network)
    monkeypatch.setenv("MOSSAE_CACHE", str(folder.parent / "untrained"))
    model = ml.ImageClassifier(["resnet", PIXELS]).fit(folder)
    assert model.views_.widths == [512, 30 * 44 * 3] and model.score(folder) == 1


def test_it_recognises_faces_from_two_photos_each(shared_data):
    train, test = ml.load_dataset(shared_data / "orl" / "ORL.mat").split(per_class=2)
    pixels = ml.KernelELM().fit(train.X, train.y).score(test.X, test.y)
    assert ml.ImageClassifier().fit(train).score(test) > max(0.88, pixels + 0.05)


def test_a_set_whose_only_labels_are_of_its_second_class_has_one_class():
    images = ml.load_dataset("digits").images[:6]
    with pytest.raises(ValueError, match="Every labelled image is of the class 'elm'"):
        ml.ImageClassifier().fit(ml.Dataset(images, [1, 1, -1, -1, -1, -1], ["ash", "elm"]))
