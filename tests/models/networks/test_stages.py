import numpy as np
import pytest

import mossae_lab as ml

TRAIN, TEST = ml.load_dataset("digits").sample(600).split()
STACKS = [ml.StackedSparseAutoencoder, ml.StackedAutoencoderClassifier, ml.MOSSAE]


@pytest.mark.parametrize("kind", STACKS)
def test_each_layer_takes_its_own_values(kind):
    settings = {
        "activation": ("relu", "sigmoid"),
        "sparsity_target": np.array([0.3, 0.4]),
        "sparsity_weight": [0.01, 2],
        "weight_decay": (1e-4, 1e-5),
        "noise": (0.1, 0.0),
    }
    model = kind((16, 8), finetune_epochs=0, random_state=0, **settings).fit(TRAIN.X, TRAIN.y)
    stages = model.stages(100)[:2]
    for name, values in (settings | {"penalty": ("l1", "kl")}).items():
        assert [getattr(stage, name) for stage in stages] == list(values)
    first, second = model.codes(TRAIN.X)
    assert first.min() == 0 and first.max() > 1 and second.mean() == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("kind", STACKS)
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"noise": (0.1, 0.1, 0.1)}, "noise must be one value, or one for each of 2 layers"),
        ({"weight_decay": (0.1, "much")}, "weight_decay must be a number"),
        ({"activation": ("sigmoid", "relu"), "penalty": "kl"}, "'relu' goes outside 0…1"),
        ({"activation": ml.Activation(np.sin, np.cos), "penalty": "kl"}, "goes outside 0…1"),
        ({"activation": np.tanh}, r"ml.Activation\(f, slope\)"),
        ({"penalty": "l2"}, "penalty must be"),
        ({"noise": ml.BlockNoise(0.3, 2, (28, 28))}, "for rows of 64 numbers"),
    ],
)
def test_a_bad_setting_is_refused_before_the_first_step(kind, bad, message):
    with pytest.raises(ValueError, match=message):
        next(kind((16, 8), **bad).fit_steps(TRAIN.X, TRAIN.y))


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "linear"])
def test_each_activation_trains_well_with_the_default_l1_penalty(activation):
    settings = {"activation": activation, "penalty": "l1", "random_state": 0}
    sparse = ml.SparseAutoencoder(32, **settings).fit(TRAIN.X)
    plain = ml.SparseAutoencoder(32, sparsity_weight=0, **settings).fit(TRAIN.X)
    assert -sparse.score(TEST.X) < 0.3 * TEST.X.var(axis=0).sum() / 2
    assert abs(sparse.transform(TEST.X)).mean() < 0.75 * abs(plain.transform(TEST.X)).mean()
    assert ml.SAESR(32, **settings).fit(TRAIN.X, TRAIN.y).score(TEST.X, TEST.y) > 0.9


def test_block_noise_teaches_an_autoencoder_to_repair_a_region():
    hidden = np.zeros((8, 8), bool)
    hidden[2:6, 3:7] = True
    errors = []
    for noise in (0.0, ml.BlockNoise(0.3, 4, (8, 8))):
        model = ml.Autoencoder(48, activation="relu", noise=noise, random_state=0).fit(TRAIN.X)
        error = model.repair(TEST.X, hidden.ravel()) - TEST.X
        assert not error[:, ~hidden.ravel()].any()
        errors.append(np.square(error).mean())
    assert errors[1] < 0.75 * errors[0]
