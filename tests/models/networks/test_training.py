import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.maths.network import Network
from mossae_lab.models.networks.stages import Stage
from mossae_lab.models.networks.tasks import Task
from mossae_lab.models.networks.training import descend

X = np.random.default_rng(0).normal(size=(50, 3))
TARGET = X @ [[1.0], [-2.0], [0.5]] + 3


def steps_of(stage, curve):
    net = Network([3, 1], ["linear"], np.zeros(4))
    return net, descend(net, Task(X, np.random.default_rng(0), TARGET), stage, curve)


@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
def test_every_solver_finds_the_least_squares_line(solver):
    net, steps = steps_of(lambda: Stage(solver=solver, epochs=400, learning_rate=0.05), [])
    list(steps)
    np.testing.assert_allclose(net.theta, [1, -2, 0.5, 3], atol=0.01)


def test_steps_are_counted_and_each_epoch_gets_its_mean_loss():
    curve = []
    steps = list(steps_of(lambda: Stage("Mine", epochs=2, batch_size=25), curve)[1])
    assert [step[:4] for step in steps] == [("Mine", n, 4, n / 2) for n in (1, 2, 3, 4)]
    losses = np.reshape([step.loss.total for step in steps], (2, 2))
    np.testing.assert_allclose(curve, losses.mean(axis=1))


def test_a_setting_that_changes_on_the_way_is_used_and_checked():
    stages = [Stage()]
    _, steps = steps_of(lambda: stages[-1], [])
    assert [next(steps).loss.decay for _ in range(2)] == [0, 0]
    stages.append(Stage(weight_decay=1.0))
    assert next(steps).loss.decay > 0
    stages.append(Stage(noise=2))
    with pytest.raises(ValueError, match="noise must be"):
        next(steps)


def test_mossae_lists_each_stage_with_its_own_penalties():
    stages = ml.MOSSAE((8, 4), sparsity_weight=5, weight_decay=1, noise=0.5).stages(1280)
    assert [(s.name, s.sparsity_weight, s.weight_decay, s.noise, s.epochs) for s in stages] == [
        ("Layer 1", 5, 1, 0.5, None),
        ("Layer 2", 0.2, 0.1, 0.25, None),
        ("Fine-tuning", 5, 0.1, 0.5, 10),
    ]
