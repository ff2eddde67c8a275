import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml

DIGITS = ml.load_dataset("digits")[:600]
X, y = DIGITS.X.astype(float), DIGITS.y


def oracle(X, y, lam):
    C = (2 if len(set(y)) == 2 else 1) / (len(X) * lam)
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12, max_iter=500).fit(X, y)


@parametrize_with_checks([ml.SoftmaxRegression(), ml.SoftmaxRegression(solver="sgd")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("lam", [1e-4, 1e-2])
@pytest.mark.parametrize(
    "data",
    [(X, y), (X, y == 3), (X * 255, y), (X[:30], y[:30]), load_wine(return_X_y=True)],
    ids=["digits", "two classes", "bytes", "wide", "unscaled"],
)
def test_reaches_logistic_regressions_optimum(data, lam):
    expected = oracle(*data, lam).predict_proba(data[0])
    assert_allclose(
        ml.SoftmaxRegression(lam).fit(*data).predict_proba(data[0]), expected, atol=2e-3
    )


def test_a_tight_tolerance_gives_its_weights():
    model = ml.SoftmaxRegression(1e-2, tol=1e-14).fit(X, y)
    assert_allclose(model.coef_, oracle(X, y, 1e-2).coef_, atol=1e-5)


@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_mini_batches_come_close(solver):
    best = ml.SoftmaxRegression(1e-2).fit(X, y).loss_curve_[-1]
    model = ml.SoftmaxRegression(1e-2, solver=solver, random_state=0).fit(X, y)
    assert model.loss_curve_[-1] == pytest.approx(best, rel=0.01)


def test_minus_one_is_a_class_among_numbers_and_a_gap_among_strings():
    assert ml.SoftmaxRegression().fit(X, np.where(y > 4, 1, -1)).classes_.tolist() == [-1, 1]
    model = ml.SoftmaxRegression().fit([[0], [1], [5], [9]], ["a", "b", None, -1])
    assert model.classes_.tolist() == ["a", "b"] and model.predict([[0], [9]]).tolist() == [
        "a",
        "b",
    ]


@pytest.mark.filterwarnings("error")
def test_no_decay_with_constant_and_repeated_columns():
    rows = np.hstack([X, X]).astype(np.float32)
    assert ml.SoftmaxRegression(0).fit(rows, y).score(rows, y) == 1
