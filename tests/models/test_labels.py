"""Every classifier reads labels by the one rule."""

import numpy as np
import pytest
from sklearn.base import clone

import mossae_lab as ml
from mossae_lab.models.labels import encode_labels

DIGITS = ml.load_dataset("digits")
X, y = DIGITS.X[:600], DIGITS.y[:600]
SUPERVISED = [ml.KernelELM(), ml.ELMClassifier(200, random_state=0), ml.SoftmaxRegression()]
QUICK = {"epochs": 20, "random_state": 0}
SEMI_SUPERVISED = [
    ml.CoTrainingClassifier(random_state=0),
    ml.SAESR(16, **QUICK),
    ml.StackedAutoencoderClassifier((16,), finetune_epochs=20, **QUICK),
    ml.baselines.TransductiveSVM(),
]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


@each(SUPERVISED)
@pytest.mark.parametrize("none", [-1, None, np.nan])
def test_unlabelled_rows_are_left_out(model, none):
    few = np.where(np.arange(600) % 7, none, y)
    alone = clone(model).fit(X[::7], y[::7]).predict(X)
    np.testing.assert_array_equal(clone(model).fit(X, few).predict(X), alone)


@each(SUPERVISED + SEMI_SUPERVISED)
def test_coin_flips_of_minus_one_and_one_score_at_chance(model):
    flips = np.random.default_rng(0).choice([-1, 1], 300)
    model = clone(model).fit(X[:150], flips[:150])
    assert model.classes_.tolist() == [-1, 1]
    right = model.predict(X[150:300]) == flips[150:]
    assert model.score(X[150:300], flips[150:]) == pytest.approx(right.mean())
    assert right.mean() < 0.65


@each(SUPERVISED)
def test_minus_one_zero_and_one_are_refused_as_numbers_and_classes_as_text(model):
    three = y % 3 - 1
    with pytest.raises(ValueError, match="may be three classes"):
        clone(model).fit(X, three)
    assert clone(model).fit(X, three.astype(str)).classes_.tolist() == ["-1", "0", "1"]


def test_a_score_counts_an_unseen_class_as_wrong_and_refuses_labels_of_another_kind():
    model = ml.KernelELM().fit([[0], [1]], ["ash", "elm"])
    assert model.score([[0], [1], [1], [0]], ["ash", "elm", "yew", None]) == pytest.approx(2 / 3)
    for labels in ([0, 1], ["Ash", "Elm"]):
        with pytest.raises(ValueError, match="classes"):
            model.score([[0], [1]], labels)


@pytest.mark.filterwarnings("error")
def test_one_label_for_each_of_many_classes_draws_no_warning():
    assert encode_labels(range(30), range(30))[1].tolist() == list(range(30))
