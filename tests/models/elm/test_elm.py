import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from mossae_lab import ELMClassifier

X, y = load_digits(return_X_y=True)


@parametrize_with_checks([ELMClassifier(50)])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def hidden(model, rows):
    return np.tanh(rows @ model.coefs_[0] + model.intercept_)


@pytest.mark.parametrize("d", [5, 301])
def test_matches_ridge_on_the_hidden_layer_over_several_blocks(d):
    random = np.random.default_rng(0)
    rows, labels, weights = random.random((5000, d)), np.arange(5000) % 3, random.random(5000)
    model = ELMClassifier(20, C=2, random_state=0).fit(rows, labels, weights)
    oracle = Ridge(1 / 2, fit_intercept=False).fit(hidden(model, rows), np.eye(3)[labels], weights)
    assert np.allclose(model.decision_function(rows), oracle.predict(hidden(model, rows)))


@pytest.mark.parametrize("n_hidden", [10, 100])
def test_leave_one_out_matches_refitting(n_hidden):
    model = ELMClassifier(n_hidden, C=[0.01, 10], random_state=0).fit(X[:40], y[:40] % 3)
    H, T = hidden(model, X[:40]), np.eye(3)[y[:40] % 3]
    for trial in model.leave_one_out_:
        oracle = Ridge(1 / trial["C"], fit_intercept=False)
        scores = np.vstack([oracle.fit(H[o], T[o]).predict(H[~o]) for o in ~np.eye(40, dtype=bool)])
        assert trial["squared_error"] == pytest.approx(((scores - T) ** 2).sum(axis=1).mean())
    oracle = Ridge(1 / model.C_, fit_intercept=False).fit(H, T)
    assert np.allclose(model.class_scores(X[40:]), oracle.predict(model.hidden(X[40:])))
    assert min(model.leave_one_out_, key=lambda trial: trial["squared_error"])["C"] == model.C_


def test_pixel_range_makes_no_difference():
    scores = [
        ELMClassifier(100, random_state=0).fit(rows[:300], y[:300]).class_scores(rows[300:])
        for rows in (X / 16, X / 8 - 1, X * 255 / 16)
    ]
    assert np.allclose(scores[0], scores[1]) and np.allclose(scores[0], scores[2])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [10, 700])
def test_duplicates_and_a_huge_c_are_stable(dtype, n):
    rows, labels = np.tile(X[:n], (2, 1)).astype(dtype), np.tile(y[:n], 2)
    model = ELMClassifier(300, C=1e16, random_state=0).fit(rows, labels)
    assert model.score(rows, labels) > 0.99
    assert np.abs(model.class_scores(X)).max() < 3
