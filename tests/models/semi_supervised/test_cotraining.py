import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml
from mossae_lab.experiments.cotraining import OnView
from mossae_lab.models.semi_supervised import retraining

X, Y = (part[:400] for part in load_digits(return_X_y=True))
FEW = np.where(np.arange(400) < 20, Y, -1)
VIEWS = [slice(0, 64, 3), slice(1, 64, 3), slice(2, 64, 3)]
RULES = pytest.mark.parametrize("rule", ["balanced", "paper"])


def model(*estimators, **parameters):
    parameters = {"views": VIEWS, "random_state": 0} | parameters
    return ml.CoTrainingClassifier(list(estimators) or None, **parameters)


@parametrize_with_checks(
    [ml.CoTrainingClassifier()],
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@RULES
def test_with_no_unlabelled_rows_it_is_scikit_learns_soft_vote(rule):
    fitted = model(rule=rule).fit(X[:100], Y[:100])
    heads = [(str(i), OnView(ml.KernelELM(C=100), view)) for i, view in enumerate(VIEWS)]
    vote = VotingClassifier(heads, voting="soft").fit(X[:100], Y[:100])
    assert fitted.predict_proba(X) == pytest.approx(vote.predict_proba(X))
    assert (fitted.stop_reason_, fitted.n_rounds_) == ("no unlabelled rows", 0)
    assert fitted.history_.empty


@RULES
def test_with_no_agreement_it_is_the_supervised_result(rule):
    stubborn = [DummyClassifier(strategy="constant", constant=label) for label in range(3)]
    fitted = model(*stubborn, rule=rule).fit(X, FEW)
    assert (fitted.stop_reason_, fitted.n_rounds_) == ("no agreement", 0)
    assert (fitted.pseudo_labels_ == -1).all()
    assert fitted.predict_proba(X[:1])[0] == pytest.approx([1 / 3] * 3 + [0] * 7)


def test_the_papers_rule_stops_when_the_pool_is_empty():
    fitted = model(*[DummyClassifier()] * 3, rule="paper").fit(X, FEW)
    assert (fitted.stop_reason_, fitted.n_rounds_) == ("all labelled", 1)


def test_the_record_of_the_papers_rule_can_be_replayed():
    fitted = model(*[GaussianNB(var_smoothing=0.1)] * 3, rule="paper", max_rounds=3).fit(X, FEW)
    history, y = fitted.history_, FEW.copy()
    assert history.row.is_unique and history["round"].max() == 3
    for _, given in history.groupby("round"):
        heads = [OnView(GaussianNB(var_smoothing=0.1), view) for view in VIEWS]
        said = np.array([h.fit(X[y >= 0], y[y >= 0]).predict_proba(X) for h in heads])
        unanimous = (said.argmax(2) == said[0].argmax(1)).all(0) & (y < 0)
        assert given.row[given.votes == 3].tolist() == np.flatnonzero(unanimous).tolist()
        expected = said.mean(0)[given.row, given.label]
        assert given.confidence.to_numpy() == pytest.approx(expected)
        y[given.row] = given.label
    assert (np.maximum(FEW, fitted.pseudo_labels_) == y).all()


def test_the_balanced_rule_relabels_a_growing_part_of_the_pool():
    fitted = model().fit(X, FEW)
    history = fitted.history_
    assert history.groupby("round").size().is_monotonic_increasing
    assert history.row.min() >= 20 and history.votes.min() >= 2
    last = history[history["round"] == 6]
    assert last.row.tolist() == np.flatnonzero(fitted.pseudo_labels_ >= 0).tolist()
    assert set(history.row) > set(last.row)  # a label can be taken back


@RULES
def test_a_large_pool_is_sampled(rule):
    fitted = model(rule=rule, max_pool=100).fit(X, FEW)
    assert 80 < fitted.history_.row.nunique() <= 100
    assert fitted.history_.row.max() > 350
    guessed = fitted.pseudo_labels_ >= 0
    assert np.mean(fitted.pseudo_labels_[guessed] == Y[guessed]) > 0.6


def test_no_guesses_where_a_few_rows_are_near_to_all_others():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 64)) * rng.random((400, 1))  # the faintest rows are the hubs
    fitted = model().fit(noise, FEW)
    assert (fitted.stop_reason_, fitted.trust_) == ("no agreement", 0)


def test_no_rounds_where_a_whole_pool_would_earn_no_trust():
    fitted = model(max_pool=60).fit(X, FEW)
    assert (fitted.stop_reason_, fitted.n_rounds_) == ("plenty of labels", 0)


@RULES
@pytest.mark.parametrize("n_pool", [1, 2, 11])
def test_a_tiny_pool_of_copies(rule, n_pool):
    rows = np.r_[:20, [0] * n_pool]
    fitted = model(rule=rule).fit(X[rows], FEW[: len(rows)])
    assert set(fitted.pseudo_labels_) == {-1, 0} and fitted.score(X[:20], Y[:20]) == 1


def test_guessing_does_no_harm_among_twenty_sneakers_to_a_boot():
    fashion, gains = ml.load_dataset("fashion-10k"), []
    common, rare = (np.flatnonzero(fashion.y == label) for label in (7, 9))
    test = fashion[np.r_[common[520:820], rare[520:535]]]
    for k in (0, 5, 10):
        data = fashion[np.r_[common[k : k + 5], rare[k : k + 5], common[20:520], rare[20:45]]]
        y = np.where(np.arange(len(data)) < 10, data.y, -1)
        alone, guessing = (model(views=None, max_rounds=n).fit(data.X, y) for n in (0, 6))
        gains.append(guessing.score(test.X, test.y) - alone.score(test.X, test.y))
    assert np.mean(gains) >= 0


def test_a_pool_too_large_for_a_gram_matrix(monkeypatch):
    kept = model().fit(X, FEW).predict(X)
    monkeypatch.setattr(retraining, "MAX_GRAM_ROWS", 100)
    assert np.mean(model().fit(X, FEW).predict(X) == kept) > 0.9


def test_any_three_classifiers_and_the_same_result_for_a_seed():
    heads = RandomForestClassifier(10), make_pipeline(StandardScaler(), SVC()), LinearSVC()
    once, again = (model(*heads, max_rounds=2).fit(X, FEW) for _ in range(2))
    assert (once.predict_proba(X) == again.predict_proba(X)).all()
    assert once.score(X, Y) > 0.6
    assert heads[0].random_state is None and not hasattr(heads[0], "classes_")


@pytest.mark.parametrize("missing", [None, -1, "", np.nan])
def test_names_for_labels_and_columns(missing):
    names = np.array([*"abcdefghij", missing], object)
    frame = pd.DataFrame(X, columns=[f"pixel {i}" for i in range(64)])
    views = [list(frame.columns[VIEWS[0]]), range(1, 64, 3), np.arange(64) % 3 == 2]
    named, plain = model(views=views).fit(frame, names[FEW]), model().fit(X, FEW)
    assert (named.predict(frame) == names[plain.predict(X)]).all()
    assert (named.history_.label == names[plain.history_.label]).all()


def test_labels_with_gaps_and_one_image_a_class():
    y = np.where(np.arange(400) < 10, 5 * Y + 1, -1)
    assert model().fit(X, y).score(X, 5 * Y + 1) > 0.5


def test_each_step_is_a_model_and_the_first_is_the_vote():
    stepped = model()
    seen = [stepped.predict_proba(X) for _ in stepped.fit_steps(X, FEW)]
    assert len(seen) == 7
    assert seen[0] == pytest.approx(model().fit(X[:20], Y[:20]).predict_proba(X))
    assert (seen[-1] == model().fit(X, FEW).predict_proba(X)).all()


def test_saved_and_loaded(tmp_path):
    fitted = model(views=[slice(20), range(20, 40), list(range(40, 64))]).fit(X, FEW)
    ml.save(fitted, tmp_path / "model")
    loaded = ml.load(tmp_path / "model")
    assert (loaded.predict_proba(X) == fitted.predict_proba(X)).all()
    assert loaded.history_.equals(fitted.history_)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rule": "fair"}, "rule must be one of"),
        ({"share": 50}, "share must be a number from 0 to 1"),
        ({"max_rounds": -1}, "max_rounds must be a whole number"),
        ({"estimators": [SVC()] * 2}, "three classifiers"),
        ({"estimators": SVC()}, "three classifiers"),
        ({"estimators": [SVC(kernel="precomputed")] * 3}, "not a kernel"),
        ({"views": VIEWS[:2]}, "three sets of columns"),
        ({"views": [[0], [1], [64]]}, r"views\[2\] does not fit X's 64 columns"),
        ({"views": [[0], ["red"], [2]]}, r"views\[1\] does not fit"),
        ({"views": [slice(64, 99), [1], [2]]}, r"views\[0\] must be some of X's 64 columns"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        model().set_params(**parameters).fit(X, FEW)
