import copy

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import mossae_lab as ml
from mossae_lab.experiments.lineups import benchmark_split

TRAIN, TEST = ml.load_dataset("digits").sample(500).split()
SMALL = {"layer_sizes": (24, 12, 6), "random_state": 0}
FITTED = ml.MOSSAE(**SMALL).fit(TRAIN.X)


@pytest.fixture
def model():
    return copy.deepcopy(FITTED)


@parametrize_with_checks([ml.MOSSAE((5, 3, 2), epochs=2, finetune_epochs=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_bare_fusion_is_the_layers_side_by_side(model):
    (low, high), W, b = model.input_range_, model.coefs_, model.intercepts_
    h1 = 1 / (1 + np.exp(-(TEST.X - low) / (high - low) @ W[0] - b[0]))
    h2 = 1 / (1 + np.exp(-h1 @ W[1] - b[1]))
    fused = model.set_params(scaling=False).transform(TEST.X)
    np.testing.assert_allclose(fused, np.hstack([h1, h2]), atol=1e-5)


def test_each_levelled_layer_has_a_quarter_of_the_variance_of_the_last(model):
    layers = [model.set_params(fuse=i).transform(TRAIN.X) for i in (1, 2, 3)]
    np.testing.assert_allclose([u.var(axis=0).sum() for u in layers], [1, 1 / 4, 1 / 16], rtol=1e-4)
    np.testing.assert_allclose(np.hstack(layers).mean(axis=0), 0, atol=1e-5)


def test_changing_the_choice_equals_fitting_with_it(model):
    model.set_params(fuse=(3, 1))
    refitted = ml.MOSSAE(fuse=(3, 1), **SMALL).fit(TRAIN.X)
    np.testing.assert_array_equal(model.transform(TEST.X), refitted.transform(TEST.X))
    assert len(model.get_feature_names_out()) == 30


@pytest.mark.parametrize("fuse", [(), (0, 1), (4,), (1, 1), (1.5,), "12", None])
def test_a_bad_choice_is_named_before_and_after_fitting(model, fuse):
    for call in (model.set_params(fuse=fuse).transform, model.fit):
        with pytest.raises(ValueError, match="fuse must be .* 1 to 3"):
            call(TEST.X)


@pytest.mark.parametrize("scaling", [True, False])
@pytest.mark.parametrize("fuse", [(1, 2), (3, 1), (3,)])
def test_the_fused_code_decodes_as_the_network_does(model, fuse, scaling):
    fused = model.set_params(fuse=fuse, scaling=scaling).transform(TEST.X)
    np.testing.assert_allclose(model.inverse_transform(fused), model.reconstruct(TEST.X), atol=1e-4)


def test_fine_tuning_moves_every_layer_and_rebuilds_better(model):
    greedy = ml.MOSSAE(finetune_epochs=0, **SMALL).fit(TRAIN.X)
    assert not any(map(np.allclose, greedy.coefs_, model.coefs_))
    assert model.score(TEST.X) > greedy.score(TEST.X)


@pytest.mark.parametrize(("scale", "shift"), [(255, 0), (2, -1), (0.01, 0.5)])
def test_units_and_contrast_change_nothing(scale, shift):
    X = TRAIN.X.astype(float)
    a, b = (ml.MOSSAE(epochs=5, **SMALL).fit(rows) for rows in (X, X * scale + shift))
    np.testing.assert_allclose(b.transform(X * scale + shift), a.transform(X), atol=1e-6)
    rebuilt = b.reconstruct(X * scale + shift)
    np.testing.assert_allclose((rebuilt - shift) / scale, a.reconstruct(X), atol=1e-6)


@pytest.mark.parametrize("X", [np.zeros((5, 4)), np.full((5, 4), 0.3), np.ones((1, 4)), np.eye(2)])
def test_blank_and_tiny_sets_stay_finite(X):
    model = ml.MOSSAE(epochs=5, **SMALL).fit(X.astype("f"))
    assert np.isfinite(model.transform(np.vstack([X, X + 1]))).all()


def test_the_defaults_hold_their_own_on_faces(shared_data):
    train, test = benchmark_split(ml.load_dataset(shared_data / "orl" / "ORL.mat"), seed=0)
    fused, pca = (
        make_pipeline(features, SVC(C=10)).fit(train.X, train.y).score(test.X, test.y)
        for features in (ml.MOSSAE(random_state=0), PCA())
    )
    assert fused > pca - 0.015


@pytest.mark.parametrize("scaling", [True, False])
def test_fusion_weights_multiply_the_fused_layers_and_are_undone(model, scaling):
    equal = model.set_params(fuse=(2, 1), fusion_weights=1, scaling=scaling).transform(TEST.X)
    fused = model.set_params(fusion_weights=(3, 0)).transform(TEST.X)
    np.testing.assert_allclose(fused, equal * np.repeat([3, 0], [12, 24]), rtol=1e-6)
    np.testing.assert_allclose(model.inverse_transform(fused), model.reconstruct(TEST.X), atol=1e-4)


@pytest.mark.parametrize("weights", [(1, 1, 1), (0, 0), (1, -1), "equal"])
def test_bad_fusion_weights_are_named(model, weights):
    with pytest.raises(ValueError, match="fusion_weights must be"):
        model.set_params(fusion_weights=weights).transform(TEST.X)


@pytest.mark.parametrize("activation", ["tanh", "relu", ("linear", "sigmoid", "tanh")])
def test_signed_codes_are_standardised_and_classify_well(activation):
    model = ml.MOSSAE(activation=activation, fusion_weights=(1, 1), **SMALL).fit(TRAIN.X)
    fused = model.transform(TRAIN.X)
    np.testing.assert_allclose(np.add.reduceat(fused.var(axis=0), [0, 24]), 1, rtol=1e-4)
    np.testing.assert_allclose(
        model.inverse_transform(fused), model.reconstruct(TRAIN.X), atol=1e-4
    )
    assert SVC(C=10).fit(fused, TRAIN.y).score(model.transform(TEST.X), TEST.y) > 0.92


def test_the_published_method_joins_bare_layers_that_are_all_trained_alike():
    model = ml.MOSSAE.as_published(**SMALL).fit(TRAIN.X)
    np.testing.assert_array_equal(model.transform(TEST.X), np.hstack(model.codes(TEST.X)[:2]))
    layers = {(s.sparsity_weight, s.weight_decay, s.noise) for s in model.stages(100)[:3]}
    assert layers == {(0.1, 1e-4, 0)} and model.input_range_ == (0, 1)
