import json
import pickle
import subprocess
import sys
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

import mossae_lab as ml

DIGITS = ml.load_dataset("digits")[:60]


def round_trip(model, tmp_path):
    ml.save(model, tmp_path / "model")
    return ml.load(tmp_path / "model")


def forged(tmp_path, model, format=1):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("mossae-model.json", json.dumps({"format": format, "model": model}))
    return tmp_path / "model"


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), PCA(8), LogisticRegression()),
        make_pipeline(LinearDiscriminantAnalysis(), KNeighborsClassifier(3)),
        make_pipeline(LocallyLinearEmbedding(), GaussianNB()),
        RandomForestClassifier(3, random_state=np.random.RandomState(0)),
        GridSearchCV(LinearSVC(), {"C": [0.1, 1]}, cv=2),
        SVC(kernel=partial(ml.kernels.wavelet_kernel, scale=3)),
    ],
    ids=["logistic", "neighbours", "lle", "forest", "search", "svm"],
)
def test_scikit_learns_models_come_back(tmp_path, model):
    X = pd.DataFrame(DIGITS.X).add_prefix("pixel")
    loaded = round_trip(model.fit(X, DIGITS.labels), tmp_path)
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    np.testing.assert_array_equal(getattr(loaded, method)(X[::-1]), getattr(model, method)(X[::-1]))
    assert loaded.predict(X).tolist() == model.predict(X).tolist()


def test_values_keep_their_types(tmp_path):
    model = ml.KernelELM()
    model.state_ = [
        *(None, True, 2**70, 0.1, float("inf"), float("nan"), "猫", (1, [2]), {1: {"array": 0}}),
        *({3}, range(2, 9), slice(4), np.float32(0.1), np.float64(2), np.str_("a"), np.float32),
        *(np.array([["a", None], [1, 2.5]], object), np.array(["é"]), np.array(3)),
    ]
    assert repr(round_trip(model, tmp_path).state_) == repr(model.state_)


def test_the_advice_for_an_activation_of_ones_own_works(tmp_path):
    model = ml.Autoencoder(4, activation=ml.Activation(np.sin, np.cos)).fit(X := DIGITS.X[:20])
    with pytest.raises(TypeError, match=r"pickle.dump.*files that you trust"):
        ml.save(model, tmp_path / "model")
    assert np.array_equal(pickle.loads(pickle.dumps(model)).transform(X), model.transform(X))


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    ml.save(model := PCA(2).fit(DIGITS.X), path := tmp_path / "model")
    old = path.read_bytes()
    with pytest.raises(TypeError, match="Cannot save Pipeline.steps.func, a builtins.function"):
        ml.save(make_pipeline(FunctionTransformer(lambda X: X)), path)

    def fill_the_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        ml.save(model, path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


def test_damage_never_gives_a_different_model(tmp_path):
    ml.save(model := PCA(2).fit(DIGITS.X), path := tmp_path / "model")
    whole = path.read_bytes()
    for length in range(0, len(whole), 211):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short"):
            ml.load(path)
    path.write_bytes(whole.replace(model.mean_.tobytes(), model.mean_[::-1].tobytes()))
    with pytest.raises(ValueError, match="damaged"):
        ml.load(path)


def test_a_pickle_and_a_newer_format_are_refused(tmp_path):
    (tmp_path / "old.pkl").write_bytes(pickle.dumps(PCA()))
    with pytest.raises(ValueError, match="is a pickle"):
        ml.load(tmp_path / "old.pkl")
    with pytest.raises(ValueError, match="format 99, newer .* Upgrade"):
        ml.load(forged(tmp_path, None, format=99))


@pytest.mark.parametrize(
    "name", ["os.mkdir", "this.s", "sklearn.datasets.load_files", "load_dataset", "Path", "save"]
)
def test_a_file_can_name_nothing_but_models(tmp_path, name):
    for stored in ({"named": name}, {"object": [name, {}]}, {"new": [name, [], None]}):
        with pytest.raises(ValueError, match="no model that this release knows"):
            ml.load(forged(tmp_path, stored))
    assert "this" not in sys.modules


def test_a_new_process_predicts_exactly_the_same(tmp_path):
    model = make_pipeline(ml.SparseAutoencoder(8, epochs=2), ml.KernelELM())
    ml.save(model.fit(DIGITS.X, DIGITS.labels), tmp_path / "model")
    program = (
        "import mossae_lab as ml, numpy as np;"
        "np.save('out', ml.load('model').predict_proba(ml.load_dataset('digits').X))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    expected = model.predict_proba(ml.load_dataset("digits").X)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), expected)
