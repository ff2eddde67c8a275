import os
from functools import partial

import joblib
import numpy as np
import pytest
from distributed import Client
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.naive_bayes import GaussianNB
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


def test_functions_that_share_a_name_have_their_own_points_on_a_curve():
    grid = {"functiontransformer__func": [lambda X: X, lambda X: X[:, :4]]}
    table = ml.sweep(MODEL, grid | {"kneighborsclassifier__p": [1, 2]}, DIGITS, [0])
    chart = ml.sensitivity_curves(table, "functiontransformer__func")
    assert table.functiontransformer__func.tolist() == ["<lambda>"] * 2 + ["<lambda> (2)"] * 2
    np.testing.assert_allclose(chart.data[0].y, 100 * table.accuracy[::2])


def test_names_hold_no_addresses():
    class Same:
        def __call__(self, X):
            return X

    grid = {"functiontransformer__func": [partial(np.round, decimals=1), Same(), (np.sin, Same())]}
    names = ["func=round(decimals=1)", "func=Same", "func=('sin', 'Same')"]
    assert ml.sweep(MODEL, grid, DIGITS, [0]).method.tolist() == names
    tuned = ml.Method(SVC(), FunctionTransformer(), features_grid={"func": [Same()]})
    assert ml.compare({"tuned": tuned}, DIGITS, [0]).settings[0] == "func=Same"


def test_a_pipeline_is_features_and_a_classifier():
    options = {"datasets": DIGITS, "seeds": [0], "labels_per_class": 2}
    grid = {"pca__n_components": [30]}  # more than there are labelled rows
    swept = ml.sweep(make_pipeline(PCA(), SVC()), grid, unlabelled="features", **options)
    plain = ml.compare({"": ml.Method(SVC(), PCA(30), unlabelled="features")}, **options)
    assert swept.mistakes[0] == plain.mistakes[0]
    assert swept.dimension[0] == 30 and swept.reduction_time[0] > 0
    with pytest.raises(ValueError, match="no features"):
        ml.sweep(SVC(), {}, unlabelled="features", **options)


def test_a_pipeline_may_have_a_step_that_learns_nothing():
    class Cut(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            return self

        def transform(self, X):
            return X[:, :9]

    assert ml.compare({"cut": make_pipeline(Cut(), SVC())}, DIGITS, [0]).dimension[0] == 9


def test_a_parameter_may_have_the_name_of_a_column():
    model = CalibratedClassifierCV(GaussianNB(), cv=2)
    table = ml.sweep(model, {"method": ["sigmoid", "isotonic"]}, DIGITS, [0])
    assert table.param_method.tolist() == ["sigmoid", "isotonic"]
    assert ml.sensitivity_curves(table, "method").layout.xaxis.ticktext == ("sigmoid", "isotonic")


def test_seeds_may_be_a_count():
    assert ml.sweep(SVC(), {}, DIGITS, 2).seed.tolist() == [0, 1]
    claim = ml.Claim("", {"SVM": SVC(), "Bayes": GaussianNB()})
    assert claim.test(DIGITS, 2).results.seed.tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="seeds"):
        ml.sweep(SVC(), {}, DIGITS, 0)


def test_a_wrong_gradient_in_a_grid_is_not_passed_over():
    grid = {"penalty": ["kl", lambda h: (np.sum(h**2), h)]}
    method = ml.Method(SVC(), ml.Autoencoder(4, epochs=1), features_grid=grid)
    error = ml.compare({"mine": method}, DIGITS, [0]).error[0]
    assert error == "ValueError: The gradient of the penalty <lambda> is half the true one."


@pytest.mark.slow
def test_a_sweep_runs_on_a_dask_cluster_unless_it_has_one_job():
    where = in_a_cell(
        f"import os\ndef f(X): return X[:, : 5 if os.getpid() == {os.getpid()} else 9]"
    )
    run = partial(ml.sweep, MODEL, {"functiontransformer__func": [where]}, DIGITS, 2, cache=False)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=1, threads_per_worker=2, **local), joblib.parallel_config("dask"):
        assert run().dimension.tolist() == [9, 9]
        assert run(n_jobs=1).dimension.tolist() == run(alone=True).dimension.tolist() == [5, 5]


def test_a_setting_that_fails_is_a_row_and_a_misspelt_one_an_error():
    assert ml.sweep(SVC(), {"C": [-1, 1]}, DIGITS, [0]).accuracy.isna().tolist() == [True, False]
    with pytest.raises(ValueError, match="'see'"):
        ml.sweep(SVC(), {"see": [1]}, DIGITS)
    with pytest.raises(TypeError, match="ends in a classifier"):
        ml.sweep(ml.MOSSAE(), {"noise": [0]}, DIGITS)
