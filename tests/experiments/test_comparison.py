from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.random_projection import GaussianRandomProjection
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from mossae_lab import Dataset, compare
from mossae_lab.experiments import comparison
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import holdout
from mossae_lab.progress import reporting_to

DIGITS = Dataset(load_digits().images[:300] / 16, load_digits().target[:300])
SETS = {"digits": DIGITS}
RANDOM = {"random": Method(SVC(), GaussianRandomProjection(5), {"C": [1, 10]})}
TIMES = ["reduction_time", "classification_time"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path))


@pytest.fixture
def runs(monkeypatch):
    """The seeds of the rows that were really computed."""
    seeds, run = [], comparison._run
    monkeypatch.setattr(comparison, "_run", lambda *a: seeds.append(a[1].seed) or run(*a))
    return seeds


def test_a_row_is_what_a_pipeline_scores_on_the_same_split():
    row = compare({"PCA": Method(SVC(), PCA(4))}, SETS, [3]).iloc[0]
    train, test = DIGITS.split(seed=3)
    right = make_pipeline(PCA(4), SVC()).fit(train.X, train.y).predict(test.X) == test.y
    assert (row.accuracy, row.mistakes) == (right.mean(), np.flatnonzero(~right).tolist())
    assert (row.dimension, row.n_train, row.n_test, row.error) == (4, len(train), len(test), "")


def test_the_test_labels_have_no_say_in_the_settings():
    def scrambled(data, seed):
        train, test = holdout(data, seed)
        return train, Dataset(test.images, test.y[::-1])

    methods = {"PCA": Method(SVC(), PCA(), {"C": [0.01, 10]}, {"n_components": [1, 20]})}
    true, false = (compare(methods, SETS, [0], split=s).iloc[0] for s in (holdout, scrambled))
    assert true.settings == false.settings == "n_components=20, C=10"
    assert true.validation_accuracy == false.validation_accuracy
    assert false.accuracy < 0.3 < 0.9 < true.accuracy


@pytest.mark.parametrize(("budget", "tried"), [(0, 1), (3, 3), (None, 20)])
def test_the_budget_caps_the_search(budget, tried):
    method = Method(RidgeClassifier(), classifier_grid={"alpha": list(range(1, 21))})
    row = compare({"ridge": method}, SETS, [0], budget=budget).iloc[0]
    assert row.n_settings == tried
    assert (row.settings == "") == (budget == 0)


def test_an_impossible_setting_is_passed_over_and_a_failed_method_is_marked():
    methods = {
        "partly": Method(SVC(), PCA(), features_grid={"n_components": [999, 5]}),
        "wholly": Method(SVC(), PCA(), features_grid={"n_components": [999, 998]}),
    }
    partly, wholly = compare(methods, SETS, [0]).itertuples()
    assert (partly.dimension, partly.n_settings) == (5, 1)
    assert np.isnan(wholly.accuracy)
    assert "998" in wholly.error


def test_a_misspelt_setting_fails_at_once():
    with pytest.raises(ValueError, match="Invalid parameter 'c'"):
        Method(SVC(), classifier_grid={"c": [1]})


class Expecting(ClassifierMixin, BaseEstimator):
    """Fails unless it gets the stated shape and number of labels."""

    def __init__(self, shape, n_labels):
        self.shape, self.n_labels = shape, n_labels

    def fit(self, X, y):
        assert (X.shape, np.sum(y >= 0)) == (self.shape, self.n_labels)
        return self

    def predict(self, X):
        return np.zeros(len(X))


def test_each_method_gets_the_rows_that_it_asks_for():
    methods = {
        "labelled": Expecting((20, 64), 20),
        "images": Method(Expecting((20, 8, 8), 20), images=True),
        "features": Method(Expecting((20, 30), 20), PCA(30), unlabelled="features"),
        "all": Method(Expecting((100, 64), 20), unlabelled="classifier"),
    }
    table = compare(methods, SETS, [0], split=partial(holdout, n_train=100), labels_per_class=2)
    assert table.error.tolist() == [""] * 4
    assert (table.n_labelled == 20).all()


def test_one_label_a_class_runs_untuned():
    method = Method(LabelSpreading(gamma=2), None, {"gamma": [1, 3]}, unlabelled="classifier")
    row = compare({"spreading": method}, SETS, [0], labels_per_class=1).iloc[0]
    assert (row.settings, row.error) == ("", "")


def test_arrays_with_string_labels():
    X, y = load_wine(return_X_y=True, as_frame=True)
    sets = {"numbers": (X.values, y.values), "words": (X, y.map("class {}".format))}
    numbers, words = compare({"ridge": RidgeClassifier()}, sets, [0]).accuracy
    assert numbers == words > 0.9


def test_a_method_cannot_spoil_the_data_for_the_next():
    vandal = Method(SVC(), FunctionTransformer(lambda X: np.multiply(X, 0, out=X)))
    table = compare({"before": SVC(), "vandal": vandal, "after": SVC()}, SETS, [0], cache=False)
    assert table.accuracy[0] == table.accuracy[2]


def test_an_interrupted_run_resumes(runs):
    def interrupt(description, fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), reporting_to(interrupt):
        compare(RANDOM, SETS, [0, 1, 2])
    runs.clear()
    resumed = compare(RANDOM, SETS, [0, 1, 2])
    assert runs == [2]
    unbroken = compare(RANDOM, SETS, [0, 1, 2], cache=False)
    pd.testing.assert_frame_equal(resumed.drop(columns=TIMES), unbroken.drop(columns=TIMES))


def test_changed_data_or_settings_and_damaged_files_are_computed_again(runs, tmp_path):
    changed = DIGITS.images.copy()
    changed[7, 0, 0] += 1
    for data, k in [(DIGITS, 1), (DIGITS, 1), (DIGITS, 2), (Dataset(changed, DIGITS.y), 1)]:
        compare({"k": KNeighborsClassifier(k)}, {"digits": data}, [0])
    assert len(runs) == 3
    for file in tmp_path.rglob("*.json"):
        file.write_text('{"accur')
    assert compare({"k": KNeighborsClassifier(1)}, SETS, [0]).accuracy[0] > 0.9


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_back_ends_agree_and_share_the_cache_but_not_with_a_timing_run(backend, request):
    with joblib.parallel_config(backend, n_jobs=2):
        parallel = compare(RANDOM, SETS, [0, 1])
    runs = request.getfixturevalue("runs")
    compare(RANDOM, SETS, [0, 1])
    assert runs == []
    for _ in range(2):
        assert compare(RANDOM, SETS, [0, 1], alone=True).accuracy.equals(parallel.accuracy)
    assert runs == [0, 1]


@pytest.mark.parametrize(
    ("methods", "datasets", "message"),
    [
        ([SVC()], SETS, "Name each"),
        ({"SVM": "svm"}, SETS, "needs a classifier"),
        ({"SVM": SVC()}, DIGITS, "needs a name"),
        ({"SVM": SVC()}, {"none": Dataset(DIGITS.images)}, "no labelled row"),
    ],
)
def test_bad_calls_say_what_to_do(methods, datasets, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(methods, datasets)
