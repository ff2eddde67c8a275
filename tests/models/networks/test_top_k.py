import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml

X = ml.load_dataset("digits").X[:600]


@parametrize_with_checks([ml.TopKAutoencoder(6, 2, epochs=3)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
def test_five_features_planted_in_two_numbers_are_recovered(seed):
    rng, angles = np.random.default_rng(seed), np.arange(5) * 2 * np.pi / 5
    planted = np.c_[np.cos(angles), np.sin(angles)]
    rows = (rng.random((3000, 5)) < 0.05) * rng.random((3000, 5)) @ planted
    found = ml.TopKAutoencoder(8, 1, random_state=seed).fit(rows).coefs_[1]
    assert (planted @ found.T).max(axis=1).min() > 0.98


def test_it_is_the_documented_formula_and_beats_k_principal_components():
    model = ml.TopKAutoencoder(64, 3, batch_size=128, random_state=0).fit(X)
    (W, D), (b, c), scale = model.coefs_, model.intercepts_, model.input_range_[1]
    z = X / scale @ W + b
    h = np.where(z >= np.sort(z)[:, [-3]], z, 0).clip(0)
    assert_allclose(model.transform(X), h, atol=1e-4)
    for rebuilt in (model.reconstruct(X), model.inverse_transform(h)):
        assert_allclose(rebuilt, (h @ D + c) * scale, atol=1e-4)
    assert_allclose(np.linalg.norm(D, axis=1), 1, 1e-5)
    assert h.any(axis=0).all()
    assert model.explained_variance(X) > PCA(3).fit(X).explained_variance_ratio_.sum() + 0.3


def test_a_high_rate_leaves_no_untrained_feature_to_spoil_the_end():
    rows = ml.load_dataset("digits").X
    model = ml.TopKAutoencoder(128, 4, learning_rate=0.03, random_state=0).fit(rows)
    assert model.explained_variance(rows) > 0.83


def test_units_and_offset_change_nothing():
    rows = X.astype(float)
    a, b = (ml.TopKAutoencoder(16, 2, epochs=5, random_state=0) for _ in range(2))
    assert_allclose(b.fit_transform(rows / 1000 + 3), a.fit_transform(rows), atol=1e-5)


def test_k_is_read_and_checked_between_steps():
    model = ml.TopKAutoencoder(16, 1, random_state=0)
    steps = model.fit_steps(X)
    model.set_params(k=4)
    assert next(steps).loss < next(ml.TopKAutoencoder(16, 1, random_state=0).fit_steps(X)).loss
    assert (model.transform(X) > 0).sum(axis=1).max() == 4
    model.set_params(k=17)
    with pytest.raises(ValueError, match="k must be at most n_hidden, 16"):
        next(steps)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [np.zeros((9, 5)), np.full((9, 5), 7.0), X[:1], X[:2]])
def test_degenerate_rows_stay_finite(rows):
    model = ml.TopKAutoencoder(4, 2, random_state=0).fit(rows)
    assert np.isfinite(model.reconstruct(rows)).all() and np.isfinite(model.loss_curve_).all()
