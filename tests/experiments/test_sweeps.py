import joblib
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import mossae_lab as ml

DIGITS = {"digits": ml.load_dataset("digits").sample(150)}
MODEL = make_pipeline(FunctionTransformer(), KNeighborsClassifier(1))


def in_a_cell(source):
    """A function that no worker could import, as one in a notebook is."""
    exec(source, namespace := {"__name__": "__main__", "np": np})
    return namespace["f"]


def test_each_row_is_the_score_of_that_setting_on_that_split():
    table = ml.sweep(SVC(), {"C": [0.3, 10], "kernel": ["rbf", "linear"]}, DIGITS, [0, 4])
    assert len(table) == 8 and table.method[0] == "C=0.3, kernel=rbf"
    for row in table.itertuples():
        train, test = ml.holdout(DIGITS["digits"], row.seed)
        model = SVC(C=row.C, kernel=row.kernel).fit(train.X, train.y)
        assert row.accuracy == model.score(test.X, test.y)


def test_an_edited_function_never_gets_the_old_row(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path))

    def accuracy(source):
        grid = {"functiontransformer__func": [in_a_cell(source)]}
        return ml.sweep(MODEL, grid, DIGITS, [0]).accuracy[0]

    source = "k = {}\ndef first(X): return X[:, :k]\ndef f(X): return first(X)"
    assert accuracy(source.format(64)) > 0.8 > accuracy(source.format(4))
    assert accuracy(source.format(64)) > 0.8 and len(list(tmp_path.rglob("*.json"))) == 2


@pytest.mark.slow
def test_a_penalty_from_a_notebook_reaches_other_processes():
    penalty = in_a_cell("def f(h): return np.sum(h**2) / len(h), 2 * h / len(h)")
    model = make_pipeline(ml.Autoencoder(8, epochs=30), KNeighborsClassifier(1))
    arguments = model, {"autoencoder__penalty": [None, penalty]}, DIGITS, [0]
    with joblib.parallel_config("loky"):
        apart = ml.sweep(*arguments, n_jobs=2, cache=False)
    here = ml.sweep(*arguments, cache=False)
    assert apart.mistakes.tolist() == here.mistakes.tolist() and here.accuracy.nunique() == 2
    assert apart.autoencoder__penalty.tolist() == [None, "f"]


def test_settings_that_look_alike_keep_their_own_rows():
    grid = {"functiontransformer__func": [lambda X: X, lambda X: X[:, :4]]}
    table = ml.sweep(MODEL, grid, DIGITS, [0])
    assert table.method.tolist() == ["func=<lambda>", "func=<lambda> (2)"]
    assert table.accuracy[0] > table.accuracy[1]


def test_a_setting_that_fails_is_a_row_and_a_misspelt_one_an_error():
    assert ml.sweep(SVC(), {"C": [-1, 1]}, DIGITS, [0]).accuracy.isna().tolist() == [True, False]
    with pytest.raises(ValueError, match="'see'"):
        ml.sweep(SVC(), {"see": [1]}, DIGITS)
    with pytest.raises(TypeError, match="ends in a classifier"):
        ml.sweep(ml.MOSSAE(), {"noise": [0]}, DIGITS)
