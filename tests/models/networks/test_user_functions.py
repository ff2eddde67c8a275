import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import mossae_lab as ml
from mossae_lab.maths.losses import l1_penalty, sparsity_penalty
from mossae_lab.models.networks.user_functions import check_activation, check_penalty

X = ml.load_dataset("digits").X[:100].astype(float)
QUICK = {"epochs": 5, "finetune_epochs": 3, "random_state": 0}
OWN = {
    "sigmoid": ml.Activation(expit, lambda z: expit(z) * expit(-z)),
    "tanh": ml.Activation(np.tanh, lambda z: np.cosh(z) ** -2),
    "relu": ml.Activation(lambda z: z.clip(0), lambda z: z > 0),
    "linear": ml.Activation(lambda z: z, lambda z: 1),
}


@pytest.mark.parametrize("name", OWN)
def test_a_users_activation_trains_as_the_built_in_one(name):
    own, built_in = (ml.MOSSAE((8, 4), activation=f, **QUICK) for f in (OWN[name], name))
    assert_allclose(own.fit_transform(X), built_in.fit_transform(X), atol=2e-3)
    assert own.fit_transform(X.astype("f")).dtype == np.float32


@pytest.mark.parametrize(
    ("name", "g"), [("l1", l1_penalty), ("kl", lambda h: sparsity_penalty(h, 0.1, 1))]
)
def test_a_users_penalty_trains_as_the_built_in_one(name, g):
    settings = {"sparsity_weight": 0.3, "epochs": 20, "random_state": 0}
    own, built_in = (ml.SparseAutoencoder(8, penalty=p, **settings).fit(X) for p in (g, name))
    assert_allclose(own.loss_curve_, built_in.loss_curve_)


def decorrelation(h):
    covariance = np.cov(h.T, bias=True) * (1 - np.eye(h.shape[1]))
    return np.square(covariance).sum(), 4 * (h - h.mean(axis=0)) @ covariance / len(h)


@pytest.mark.parametrize(
    "g",
    [
        decorrelation,
        lambda h: (h.sum() / len(h), 1 / len(h)),
        lambda h: (1e-9 * np.square(h).sum(), 2e-9 * h),
        lambda h: (1e6 + np.square(h).sum(), 2 * h),
        lambda h: (0.0, np.zeros_like(h)),
    ],
)
def test_right_penalties_pass(g):
    ml.SparseAutoencoder(40, activation="relu", penalty=g, epochs=1).fit(X)


@pytest.mark.parametrize(
    ("g", "diagnosis"),
    [
        (lambda h: (np.square(h).sum() / 2, 2 * h), "twice the true one"),
        (lambda h: (1e-9 * np.square(h).sum(), 1e-9 * h), "half the true one"),
        (lambda h: (np.square(h).sum(), -2 * h), "wrong sign"),
        (lambda h: (np.square(h).sum() / len(h), 2 * h), "7 times the true one"),
        (lambda h: (np.square(h).sum(), 2 * h.T), r"shape \(8, 7\)"),
        (lambda h: (np.square(h).sum(), h**2), "but should be"),
        (lambda h: np.square(h).sum(), "two things"),
        (lambda h: (np.sqrt(h).sum(), 0.5 / np.sqrt(h)), "infinity"),
        (lambda h: (h.sum(), np.sign(h, out=h)), "changes h"),
    ],
)
def test_a_wrong_penalty_is_diagnosed_before_any_layer_trains(g, diagnosis):
    model = ml.StackedSparseAutoencoder((16, 8), activation="relu", penalty=("l1", g))
    with pytest.raises(ValueError, match=diagnosis):
        next(model.fit_steps(X))


@pytest.mark.parametrize(
    ("slope", "diagnosis"),
    [
        (lambda z: np.tanh(z) ** 2 - 1, "wrong sign"),
        (lambda a: 1 - a**2, r"in terms of a = f\(z\)"),
        (np.cos, "but should be"),
    ],
)
@pytest.mark.parametrize("kind", [ml.Autoencoder, ml.MOSSAE, ml.VariationalAutoencoder])
def test_a_wrong_slope_is_diagnosed(kind, slope, diagnosis):
    with pytest.raises(ValueError, match=f"slope of Activation.tanh.*{diagnosis}"):
        kind(activation=ml.Activation(np.tanh, slope)).fit(X)


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"penalty": ("l1", decorrelation)}, r"MOSSAE.penalty.*decorrelation"),
        ({"activation": OWN["tanh"]}, r"MOSSAE.activation.*Activation\(tanh"),
    ],
)
def test_saving_a_users_function_is_refused_by_name(setting, named, tmp_path):
    with pytest.raises(TypeError, match=named):
        ml.save(ml.MOSSAE((4, 3), **setting, **QUICK).fit(X), tmp_path / "model")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("f", "slope"),
    [
        (np.exp, np.exp),
        (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
        (lambda z: np.log(1 + np.exp(z)), expit),
        (lambda z: np.sin(30 * z), lambda z: 30 * np.cos(30 * z)),
        (lambda z: z.clip(0, 6), lambda z: (z > 0) & (z < 6)),
        (lambda z: z.clip(-1, 1), lambda z: abs(z) < 1),
    ],
)
def test_right_slopes_pass_in_either_precision(f, slope, dtype):
    check_activation(ml.Activation(lambda z: f(z.astype(dtype)), slope))
    with pytest.raises(ValueError, match="twice the true one"):
        check_activation(ml.Activation(lambda z: f(z.astype(dtype)), lambda z: 2 * slope(z)))


def test_a_slope_that_is_wrong_only_far_out_is_found():
    with pytest.raises(ValueError, match="is 1 .* but should be 0"):
        check_activation(ml.Activation(lambda z: z.clip(0, 6), lambda z: z > 0))


def test_a_penalty_may_work_in_float32():
    check_penalty(lambda h: (np.square(h, dtype="f").sum(), 2 * h), expit, 64)
    with pytest.raises(ValueError, match="half the true one"):
        check_penalty(lambda h: (np.square(h, dtype="f").sum(), h), expit, 64)
