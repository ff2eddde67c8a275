from itertools import islice

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml
from mossae_lab.maths.losses import objective
from mossae_lab.maths.network import Network
from mossae_lab.maths.whitening import whiten_patches

DIGITS = ml.load_dataset("digits")[:500]
X = DIGITS.X
SOLVERS = ["adam", "sgd", "lbfgs"]


@parametrize_with_checks(
    [
        ml.Autoencoder(4, epochs=5),
        ml.SparseAutoencoder(),
        ml.SparseAutoencoder(4, epochs=5, solver="lbfgs", decoder="linear", noise=0.1),
        ml.StackedSparseAutoencoder((4, 3), epochs=5, finetune_epochs=5),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_transform_is_the_documented_formula():
    model = ml.SparseAutoencoder(8, epochs=3, random_state=0).fit(X)
    (W1, W2), (b1, b2) = model.coefs_, model.intercepts_
    h = expit(X @ W1 + b1)
    assert_allclose(model.transform(X), h, rtol=1e-4)
    assert_allclose(model.inverse_transform(h), expit(h @ W2 + b2), rtol=1e-4)
    assert W1.dtype == np.float32 and len(model.loss_curve_) == 3


@pytest.mark.parametrize(("solver", "degrees"), [("lbfgs", 0.5), ("adam", 3)])
def test_the_linear_autoencoder_finds_pcas_subspace(solver, degrees):
    settings = {"activation": "linear", "decoder": "linear", "weight_decay": 0, "epochs": 400}
    model = ml.Autoencoder(4, solver=solver, random_state=0, **settings).fit(X.astype(float))
    angles = subspace_angles(model.coefs_[1].T, PCA(4).fit(X).components_.T)
    assert np.degrees(angles).max() < degrees


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("decoder", ["sigmoid", "linear"])
def test_each_solver_rebuilds_and_meets_the_sparsity_target(solver, decoder):
    model = ml.SparseAutoencoder(32, 0.15, 1, 1e-4, solver=solver, decoder=decoder, random_state=0)
    model.fit(X)
    assert_allclose(model.transform(X).mean(axis=0), 0.15, atol=0.03)
    assert -model.score(X) < 0.4 * X.var(axis=0).sum() / 2


def test_lbfgs_ends_where_scipys_can_gain_nothing():
    x = X[:100].astype(float)
    model = ml.SparseAutoencoder(5, 0.2, 1, 1e-3, 2000, solver="lbfgs", random_state=0).fit(x)
    net = Network.of(model.coefs_, model.intercepts_, model.activations_)

    def evaluate(theta):
        loss, gradient, _ = objective(net.like(theta), x, x, rho=0.2, beta=1, lam=1e-3)
        return loss.total, gradient.theta

    assert evaluate(net.theta)[0] == pytest.approx(model.loss_curve_[-1])
    best = minimize(evaluate, net.theta, jac=True, method="L-BFGS-B").fun
    assert model.loss_curve_[-1] == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(("low", "high"), [(0, 255), (-1, 1)])
@pytest.mark.parametrize("decoder", ["sigmoid", "linear"])
@pytest.mark.parametrize("kind", [ml.SparseAutoencoder, ml.StackedSparseAutoencoder])
def test_pixel_units_do_not_matter(kind, decoder, low, high):
    x = X.astype(float)
    scaled = low + x * (high - low)
    unit, other = (kind(epochs=2, decoder=decoder, random_state=0) for _ in range(2))
    if kind is ml.StackedSparseAutoencoder:
        unit.finetune_epochs = other.finetune_epochs = 2
    assert_allclose(other.fit_transform(scaled), unit.fit_transform(x), atol=1e-6)
    assert other.input_range_ == (low, high)
    assert_allclose(other.reconstruct(scaled), low + unit.reconstruct(x) * (high - low), atol=1e-4)


def test_the_range_is_settled_once():
    model = ml.SparseAutoencoder(4, epochs=1).fit(DIGITS.images.reshape(500, -1))
    dark = np.ones((1, 64))
    assert_allclose(model.transform(dark), model.transform(np.vstack([dark, 255 * dark]))[:1])
    assert ml.Autoencoder(2, epochs=1).fit(X * 1000 - 5).input_range_ == (-5, 995)
    assert ml.Autoencoder(2, epochs=1).fit(X * 1.000001).input_range_ == (0, 1)
    assert ml.Autoencoder(2, epochs=1, input_range=(0, 16)).fit(X * 16).input_range_ == (0, 16)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    "rows",
    [np.zeros((9, 5)), np.ones((9, 5)), np.full((9, 5), 1e9), X[:1], X[:2].repeat(20, 0)],
    ids=["black", "white", "constant", "one row", "duplicates"],
)
def test_degenerate_images_give_finite_results(rows, solver):
    model = ml.StackedSparseAutoencoder((6, 3), solver=solver, random_state=0).fit(rows)
    assert np.isfinite(np.concatenate(model.loss_curves_)).all()
    assert np.isfinite(model.reconstruct(rows)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ["adam", "sgd"])
@pytest.mark.parametrize("decoder", ["sigmoid", "linear"])
@pytest.mark.parametrize("epochs", [2, 20])
def test_a_diverging_rate_is_named(solver, decoder, epochs):
    model = ml.SparseAutoencoder(
        8, learning_rate=1e4, solver=solver, decoder=decoder, epochs=epochs
    )
    with pytest.raises(ValueError, match="learning_rate=10000"):
        model.fit(X)


@pytest.mark.parametrize(
    "bad",
    [
        {"n_hidden": 0},
        {"n_hidden": 2.5},
        {"sparsity_target": 1},
        {"sparsity_weight": -1},
        {"weight_decay": np.nan},
        {"epochs": 0},
        {"batch_size": 0},
        {"learning_rate": 0},
        {"solver": "newton"},
        {"decoder": "relu"},
        {"noise": 1},
        {"input_range": (1, 0)},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ml.SparseAutoencoder(**bad).fit(X)


@pytest.mark.parametrize("solver", SOLVERS)
def test_stepping_is_fitting_and_can_be_steered(solver):
    def make(epochs):
        return ml.SparseAutoencoder(16, epochs=epochs, solver=solver, random_state=0)

    stepped = make(4)
    assert [step.epoch for step in stepped.fit_steps(X)][-1] == 4
    assert_array_equal(stepped.coefs_[0], make(4).fit(X).coefs_[0])

    steered = make(150)
    steps = steered.fit_steps(X)
    list(islice(steps, 10))
    steered.set_params(sparsity_target=0.4)
    list(steps)
    assert steered.transform(X).mean() == pytest.approx(0.4, abs=0.02)


def test_noise_teaches_the_model_to_fill_holes():
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.4, X.mean(axis=0), X)
    holed += (holed - X.mean(axis=0)) * (1 / 0.6 - 1)
    models = [ml.Autoencoder(48, noise=noise, random_state=0).fit(X) for noise in (0, 0.4)]
    plain, denoising = (np.square(model.reconstruct(holed) - X).mean() for model in models)
    assert denoising < 0.9 * plain


def test_sparsity_turns_photo_patches_into_oriented_edges():
    patches = whiten_patches(ml.load_dataset("photo-patches").sample(10_000).X)

    def coherence(beta):
        """1 if all of a filter's gradients are parallel, and 0 if they point every way."""
        settings = {"decoder": "linear", "input_range": (0, 1), "random_state": 0}
        model = ml.SparseAutoencoder(25, 0.02, beta, 3e-3, 40, **settings).fit(patches)
        dy, dx = np.gradient(model.coefs_[0].T.reshape(-1, 8, 8), axis=(1, 2))
        g = dx + 1j * dy
        return np.median(abs((g**2).sum(axis=(1, 2))) / (abs(g) ** 2).sum(axis=(1, 2)))

    assert coherence(3) > 0.7 and coherence(0) < 0.4


def test_works_in_a_grid_search_with_frames_and_strings():
    pipeline = make_pipeline(ml.SparseAutoencoder(random_state=0), ml.SoftmaxRegression())
    search = GridSearchCV(pipeline, {"sparseautoencoder__n_hidden": [1, 32]}, cv=2)
    search.fit(pd.DataFrame(X).add_prefix("pixel"), [f"digit {y}" for y in DIGITS.y])
    assert search.best_params_ == {"sparseautoencoder__n_hidden": 32} and search.best_score_ > 0.75
