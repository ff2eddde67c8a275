"""Every model survives saving, and the files in each ``format_N/`` open for ever.

Run as a module, this writes the current format's files that are missing. It never replaces one.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator

import mossae_lab as ml
from mossae_lab.models.storage.registry import OURS, find, name_of
from mossae_lab.models.storage.upgrades import FORMAT

HERE = Path(__file__).parent
DIGITS = ml.load_dataset("digits")
TRAIN, UNSEEN = DIGITS[DIGITS.y < 3][:18], DIGITS[DIGITS.y < 3][-4:]
TRAIN = TRAIN.labelled([*TRAIN.labels[:12], *[None] * 6])

QUICK = {"epochs": 2, "random_state": 0}
PATCHES = ml.PatchAutoencoder((3, 3), grid=2, **QUICK)
ON_ROWS = [
    ml.Autoencoder(3, **QUICK),
    ml.SparseAutoencoder(3, **QUICK),
    ml.StackedSparseAutoencoder((4, 2), finetune_epochs=2, **QUICK),
    ml.StackedAutoencoderClassifier((4, 2), finetune_epochs=2, **QUICK),
    ml.MOSSAE((4, 3, 2), finetune_epochs=2, **QUICK),
    ml.VariationalAutoencoder(2, layer_sizes=(4,), **QUICK),
    ml.TopKAutoencoder(6, 2, **QUICK),
    ml.SoftmaxRegression(),
    ml.SAESR(3, **QUICK),
    ml.ELMClassifier(5, random_state=0),
    ml.KernelELM("multiscale_wavelet"),
    ml.CoTrainingClassifier([ml.KernelELM()] * 3, [range(8), slice(4, 12), [9, 13, 14]]),
    ml.baselines.LandmarkIsomap(n_neighbors=4, random_state=0),
    ml.baselines.DiffusionMap(random_state=0),
    ml.baselines.StochasticProximityEmbedding(n_steps=20, random_state=0),
]
ON_IMAGES = [
    PATCHES,
    ml.ContrastiveEncoder((4, 2), **QUICK),
    ml.ColorTextureFeatures(),
    ml.ViTFeatures(size=14, cache=False),
    ml.baselines.HOGFeatures(2),
    ml.baselines.BagOfSIFTWords(3, random_state=0),
    ml.ImageClassifier(PATCHES),
    ml.ImageIndex(PATCHES),
]
LASTING = {type(model).__name__: model for model in ON_ROWS + ON_IMAGES}
# These hold scikit-learn's estimators, whose stored state is not ours to promise, or are large.
OTHERS = {
    "varied MOSSAE": ml.MOSSAE(
        (4, 3), activation=("relu", "tanh"), noise=ml.BlockNoise(0.3, 2, (4, 4)), **QUICK
    ),
    "TransductiveSVM": ml.baselines.TransductiveSVM(),
    "default CoTrainingClassifier": ml.CoTrainingClassifier(),
    "default ImageClassifier": ml.ImageClassifier(),
    "default ImageIndex": ml.ImageIndex(),
    "frozen ImageIndex": ml.ImageIndex(FrozenEstimator(ml.ColorTextureFeatures())),
}


def inputs(model, data):
    if type(model) in map(type, ON_IMAGES):
        return data.images
    return data.images[:, 2:6, 2:6].reshape(len(data), -1) / 255


def fitted(model):
    return clone(model).fit(inputs(model, TRAIN), TRAIN.labels)


def answers(model, unseen=UNSEEN):
    if isinstance(model, ml.ImageIndex):
        hits = model.search(unseen.images[0], k=4)
        return np.stack([hits.rows, hits.scores, hits.distances])
    methods = ("predict_proba", "decision_function", "transform")
    method = next(getattr(model, name) for name in methods if hasattr(model, name))
    return method(inputs(model, unseen))


def test_no_model_is_left_out():
    public = [getattr(module, name) for module in (ml, ml.baselines) for name in module.__all__]
    models = {m.__name__ for m in public if isinstance(m, type) and issubclass(m, BaseEstimator)}
    assert models - {*LASTING, *OTHERS} == {"CNNFeatures", "CNNClassifier"}


@pytest.mark.parametrize("name", LASTING | OTHERS)
def test_a_loaded_model_answers_exactly_the_same(tmp_path, name):
    ml.save(model := fitted((LASTING | OTHERS)[name]), tmp_path / "model")
    loaded = ml.load(tmp_path / "model")
    assert repr(loaded) == repr(model)
    np.testing.assert_array_equal(answers(loaded), answers(model), strict=True)


CLIPART = ml.load_dataset("clipart").within(48)[600:604]
# The images on which a stored file's answers were taken, where they are not UNSEEN.
QUERIES = {"colour_ImageClassifier": CLIPART, "default_ImageIndex": CLIPART}
STORED = sorted(HERE.glob("format_*/*.mossae"))


def stored_answers(model, name):
    if name == "wide_ELMClassifier":
        return model.predict_proba(UNSEEN.resized(16).X)
    return answers(model, QUERIES.get(name, UNSEEN))


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_stored_file_answers_as_it_did_and_again_after_saving(file, tmp_path):
    model, expected = ml.load(file), np.load(file.with_suffix(".npy"))
    np.testing.assert_allclose(stored_answers(model, file.stem), expected, 1e-3, 1e-4)
    ml.save(model, tmp_path / "again")
    again = ml.load(tmp_path / "again")
    np.testing.assert_allclose(stored_answers(again, file.stem), expected, 1e-3, 1e-4)
    assert repr(clone(again)) == repr(model)


def test_an_index_of_format_1_can_grow_and_be_scored():
    index = ml.load(HERE / "format_1/default_ImageIndex.mossae")
    bugs = ml.load_dataset("clipart").within(48)
    bugs = bugs[bugs.labels == "bugs"][-3:]
    assert index.add(bugs).search(bugs[0], k=1, by="distance").names == bugs.names[:1]
    assert 0 < index.evaluate(bugs, k=3, by="distance")["mAP"] <= 1


@pytest.mark.parametrize("name", ["KernelELM", "ELMClassifier", "SoftmaxRegression"])
def test_a_stored_class_of_minus_one_is_still_a_class(name):
    model = ml.load(HERE / f"format_1/{name}_with_minus_one.mossae")
    data = DIGITS[DIGITS.y < 3][:60]
    X, y = inputs(model, data), data.y - 1
    assert -1 in model.predict(X)
    assert model.score(X, y) == pytest.approx(np.mean(model.predict(X) == y))


@pytest.mark.parametrize("name", OURS)
def test_every_stored_name_leads_to_its_class(name):
    assert name_of(find(name)) == name


@pytest.mark.parametrize("name", LASTING)
def test_no_private_attribute_is_stored(name, tmp_path):
    ml.save(fitted(LASTING[name]), tmp_path / "model")
    document = zipfile.ZipFile(tmp_path / "model").read("mossae-model.json")
    keys = []
    json.loads(document, object_hook=keys.extend)
    assert [key for key in keys if key.startswith("_")] == []


if __name__ == "__main__":
    (folder := HERE / f"format_{FORMAT}").mkdir(exist_ok=True)
    for name, model in LASTING.items():
        if not (folder / f"{name}.mossae").exists():
            ml.save(model := fitted(model), folder / f"{name}.mossae")
            np.save(folder / f"{name}.npy", answers(model))
