import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml
from mossae_lab.maths.variational import gaussian_kl

TRAIN, TEST = ml.load_dataset("digits").split()
SMALL = {"layer_sizes": (48,), "random_state": 0}


@parametrize_with_checks([ml.VariationalAutoencoder(2, layer_sizes=(5,), epochs=3)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_score_is_the_bound_and_lies_just_below_the_likelihood():
    X = (TRAIN.X > 0.5).astype(float)
    model, x = ml.VariationalAutoencoder(1, **SMALL).fit(X), X[:100]
    h, gap = np.linspace(-6, 6, 2001, retstep=True)
    p = model.inverse_transform(h[:, None])
    log_joint = x @ np.log(p).T + (1 - x) @ np.log1p(-p).T - (h**2 + np.log(2 * np.pi)) / 2
    mu, log_var = model.posterior(x)
    log_q = -((h - mu) ** 2 / np.exp(log_var) + log_var + np.log(2 * np.pi)) / 2
    bound = (np.exp(log_q) * (log_joint - log_q)).sum(axis=1) * gap
    assert_allclose(model.score_samples(x), bound, atol=0.3)
    assert 0 < logsumexp(log_joint, axis=1, b=gap).mean() - model.score(x) < 2


def test_samples_are_digits_of_every_kind_and_come_in_the_callers_units():
    model = ml.VariationalAutoencoder(beta=0.3, **SMALL).fit(TRAIN.X * 255)
    samples = model.sample(300) / 255
    assert set(SVC().fit(TRAIN.X, TRAIN.y).predict(samples)) == set(range(10))
    gaussian = np.random.default_rng(0).multivariate_normal(
        model.mean_, np.cov(TRAIN.X.T * 255), 300
    )
    ours, theirs = (cdist(rows, TRAIN.X).min(axis=1).mean() for rows in (samples, gaussian / 255))
    assert ours < 0.8 * theirs
    assert not np.allclose(model.sample(300, random_state=1) / 255, samples)


def test_raising_beta_between_steps_collapses_the_code():
    model, nats = ml.VariationalAutoencoder(**SMALL), []
    for step in model.fit_steps(TRAIN.X):
        if step.number in (200, step.total):
            nats.append(gaussian_kl(*model.posterior(TEST.X)).sum(axis=1).mean())
            model.set_params(beta=20)
    assert nats[0] > 1.5 and nats[1] < 0.05


@pytest.mark.parametrize(
    "bad", [{"beta": -1}, {"n_hidden": 0}, {"layer_sizes": ()}, {"activation": "elu"}], ids=str
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ml.VariationalAutoencoder(**bad).fit(TRAIN.X)
