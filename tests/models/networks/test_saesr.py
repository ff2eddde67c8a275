import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml

TRAIN, TEST = ml.load_dataset("digits").sample(600).split()


@parametrize_with_checks(
    [ml.SAESR(16, epochs=20)],
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_features_are_the_classifiers_outputs():
    model = ml.SAESR(32, random_state=0).fit(TRAIN.X, TRAIN.labels)
    (W1, W2), (b1, b2) = model.coefs_, model.intercepts_
    low, high = model.autoencoder_.input_range_
    e = np.exp(1 / (1 + np.exp(-(TEST.X - low) / (high - low) @ W1 - b1)) @ W2 + b2)
    np.testing.assert_allclose(model.transform(TEST.X), e / e.sum(1, keepdims=True), atol=1e-5)
    assert model.score(TEST.X, TEST.labels) > 0.93
    assert not np.allclose(W1, model.autoencoder_.coefs_[0], atol=1e-3)


def test_trained_apart_it_is_logistic_regression_on_the_sparse_code():
    model = ml.SAESR(16, joint=False, weight_decay=1e-3, random_state=0).fit(TRAIN.X, TRAIN.y)
    code = model.autoencoder_.transform
    oracle = LogisticRegression(C=1 / (len(TRAIN) * 1e-3), tol=1e-6).fit(code(TRAIN.X), TRAIN.y)
    np.testing.assert_array_equal(model.coefs_[0], model.autoencoder_.coefs_[0])
    gaps = model.transform(TEST.X) - oracle.predict_proba(code(TEST.X))
    assert np.abs(gaps).max() < 0.02


def test_out_of_fold_outputs_do_not_leak_the_labels():
    rng = np.random.default_rng(0)
    X, y = rng.random((120, 100), "f"), rng.integers(0, 2, 120)
    model = ml.SAESR(32, random_state=0)
    honest = np.mean(model.fit_transform(X, y).argmax(axis=1) == y)
    assert honest < 0.65 < 0.9 < model.score(X, y)


def test_in_a_pipeline_and_in_any_units():
    pipeline = make_pipeline(ml.SAESR(32, epochs=30, random_state=0), SVC())
    a, b = (pipeline.fit(TRAIN.X * s, TRAIN.y).score(TEST.X * s, TEST.y) for s in (1, 255))
    assert a == pytest.approx(b, abs=0.01)
    assert a > 0.9


def test_unlabelled_rows_and_a_class_of_one():
    y = np.where(np.arange(len(TRAIN)) % 2, TRAIN.labels, None)
    y[0] = "rare"
    model = ml.SAESR(16, epochs=5, random_state=0)
    outputs = model.fit_transform(TRAIN.X, y)
    assert outputs.shape == (len(TRAIN), 11)
    np.testing.assert_array_equal(outputs[::2], model.transform(TRAIN.X)[::2])


@pytest.mark.parametrize("d", [1, 4, 300])
@pytest.mark.parametrize("spread", [0, 0.01, 1])
def test_the_default_rates_never_diverge(d, spread):
    rng = np.random.default_rng(0)
    X = spread * (0.9 * rng.random((60, 1), "f") + 0.1 * rng.random((60, d), "f"))
    model = ml.SAESR(random_state=0).fit(X, rng.integers(0, 3, 60))
    assert model.loss_curve_[-1] < np.log(3) + 0.05
