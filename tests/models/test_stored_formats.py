"""Every model survives saving, and the files in ``format_1/`` open for ever.

Run as a module, this writes the files of models that have none yet. It never replaces one.
"""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator

import mossae_lab as ml

FOLDER = Path(__file__).parent / "format_1"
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
    ml.ColorTextureFeatures(),
    ml.baselines.HOGFeatures(2),
    ml.baselines.BagOfSIFTWords(3, random_state=0),
    ml.ImageClassifier(PATCHES),
    ml.ImageIndex(PATCHES),
]
LASTING = {type(model).__name__: model for model in ON_ROWS + ON_IMAGES}
# These hold scikit-learn's estimators, whose stored state is not ours to promise, or are large.
OTHERS = {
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


def answers(model):
    if isinstance(model, ml.ImageIndex):
        hits = model.search(UNSEEN.images[0], k=4)
        return np.stack([hits.rows, hits.scores, hits.distances])
    methods = ("predict_proba", "decision_function", "transform")
    method = next(getattr(model, name) for name in methods if hasattr(model, name))
    return method(inputs(model, UNSEEN))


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


@pytest.mark.parametrize("name", LASTING)
def test_a_file_of_format_1_still_opens(name):
    model = ml.load(FOLDER / f"{name}.mossae")
    assert model.get_params().keys() == LASTING[name].get_params().keys()
    np.testing.assert_allclose(answers(model), np.load(FOLDER / f"{name}.npy"), 1e-3, 1e-4)


if __name__ == "__main__":
    for name, model in LASTING.items():
        if not (FOLDER / f"{name}.mossae").exists():
            ml.save(model := fitted(model), FOLDER / f"{name}.mossae")
            np.save(FOLDER / f"{name}.npy", answers(model))
