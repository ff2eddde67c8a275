import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import mossae_lab as ml
from mossae_lab.experiments.claim import Claim, Experiment, load_sample

DATA = make_classification(200, 5, class_sep=2, random_state=0)
METHODS = {"Bayes": GaussianNB(), "guess": DummyClassifier(), "twin": GaussianNB()}


@pytest.mark.parametrize(
    ("sides", "support", "verdict"),
    [
        (("Bayes", "guess"), (0, np.inf), "holds"),
        (("guess", "Bayes"), (0, np.inf), "contradicted"),
        (("Bayes", "twin"), (0, np.inf), "tie"),
        (("Bayes", "twin"), (-0.05, 0.05), "holds"),
        ((), (0, np.inf), "tie"),
        ((["Bayes", "twin"], "guess"), (0, np.inf), "holds"),
    ],
)
def test_verdicts(sides, support, verdict):
    found = Claim("So it is.", METHODS, *sides, support=support).test(DATA, range(4))
    assert found.verdict == verdict
    assert repr(found).startswith(f"{verdict.capitalize()}: So it is.")


def test_a_test_image_counts_once_however_many_seeds_use_it():
    def halves(data, seed):
        return (data[0][:100], data[1][:100]), (data[0][100 + seed :], data[1][100 + seed :])

    assert set(Experiment(METHODS, split=halves).run(DATA, [5, 0, 5]).n_tested) == {100}
    assert set(Claim("", METHODS).test(DATA, range(5)).results.n_tested) == {200}


def test_a_sample_is_split_afresh_for_each_seed():
    data = ml.Dataset(
        np.random.default_rng(0).random((40, 2, 2)), np.arange(40) % 2, is_test=np.arange(40) >= 30
    )
    sample = load_sample(data, 20)
    assert sample.split(seed=0)[1].names != sample.split(seed=1)[1].names
    assert data.is_test.sum() == 10 and load_sample(data, 40) is data


@pytest.mark.parametrize("datasets", ["digits", ("digits",), None, ml.load_dataset("digits")])
def test_the_ways_to_name_data(datasets):
    found = Claim("", METHODS, "Bayes", "guess").test(datasets, [0, 1], n_images=120)
    assert set(found.results.n_train + found.results.n_test) == {120}


def test_an_untuned_rival_is_refused():
    claim = Claim("", {"ours": ml.Method(SVC(), classifier_grid={"C": [1, 10]}), "theirs": SVC()})
    with pytest.raises(ValueError, match="ours may try 2 settings, but its rival theirs only 1"):
        claim.test(DATA)
    assert claim.test(DATA, [0, 1], budget=0).evidence.difference[0] == 0


def test_a_timed_claim_runs_alone_whatever_is_asked(monkeypatch):
    monkeypatch.setattr("joblib.effective_n_jobs", lambda n: pytest.fail("ran beside others"))
    found = Claim("", METHODS, measure="total_time").test(DATA, [8, 9], n_jobs=2, alone=False)
    assert not found.failures


def test_a_method_that_fails_is_named():
    found = Claim("", {"Bayes": GaussianNB(), "broken": SVC(C=-1)}).test(DATA, [0, 1])
    assert found.verdict == "not tested"
    assert found.failures[0].startswith("broken on data: ")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Claim("", METHODS, "Bays"), "Bays"),
        (lambda: Claim("", METHODS, "Bayes", "Bayes"), "methods of its own"),
        (lambda: Claim("", {"one": SVC()}), "methods of its own"),
        (lambda: Claim("", METHODS, measure="speed"), "total_time"),
        (lambda: Claim("", METHODS, support=(1, 0)), "least, most"),
        (lambda: Claim("", METHODS).test(DATA, [3, 3]), "two seeds"),
        (lambda: Claim("", METHODS, support=(-1, 1)), "0.01 is one point"),
        (lambda: Claim("", METHODS, margin=2), "0.02 is two points"),
        (lambda: Claim("", METHODS).test([]), "No data"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_time_may_be_claimed_to_within_a_factor_of_two():
    assert Claim("", METHODS, measure="total_time", support=(-1, 1)).support == (-1, 1)
