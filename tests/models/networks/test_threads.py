import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import mossae_lab as ml
from mossae_lab.maths.losses import l1_penalty, objective, sparsity_penalty
from mossae_lab.maths.network import Network
from mossae_lab.models.networks import threads

DIGITS = ml.load_dataset("digits")[:61]
QUICK = {"epochs": 3, "random_state": 0}
MODELS = [
    ml.SparseAutoencoder(9, noise=0.2, **QUICK),
    ml.SparseAutoencoder(61, solver="lbfgs", **QUICK),
    ml.MOSSAE((9, 5), activation=("relu", "sigmoid"), finetune_epochs=2, **QUICK),
    ml.StackedAutoencoderClassifier((9, 5), finetune_epochs=2, **QUICK),
    ml.SAESR(9, **QUICK),
    ml.VariationalAutoencoder(3, layer_sizes=(9,), **QUICK),
    ml.TopKAutoencoder(9, 2, **QUICK),
    ml.ContrastiveEncoder((9, 5), weight_decay=0.01, **QUICK),
]


def weights(model, X, n_threads, y=DIGITS.y):
    with threadpool_limits(n_threads):
        return np.concatenate([W.ravel() for W in clone(model).fit(X, y).coefs_])


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_halves_train_as_the_whole_batch_does_on_one_thread_or_two(model, monkeypatch):
    X = DIGITS.images if isinstance(model, ml.ContrastiveEncoder) else DIGITS.X.astype(float)
    whole = weights(model, X, 1)
    monkeypatch.setattr(threads, "LARGE", 1)
    in_turn = weights(model, X, 1)
    assert_allclose(in_turn, whole, atol=1e-7 if whole.dtype == float else 1e-3)
    assert_array_equal(weights(model, X, 2), in_turn)
    assert not np.array_equal(in_turn, whole)
    with joblib.parallel_config("sequential"):
        assert_array_equal(weights(model, X, 2), whole)


@pytest.mark.parametrize("n_hidden", [40, 196])
def test_a_seed_gives_the_same_bits_at_sizes_where_blas_would_use_threads(n_hidden):
    X = np.random.default_rng(0).random((500, 784), np.float32)
    model = ml.SparseAutoencoder(n_hidden, **QUICK)
    assert_array_equal(weights(model, X, 2, None), weights(model, X, 1, None))


def test_blas_has_its_threads_back_between_steps_and_a_small_network_starts_none():
    with threadpool_limits(2):
        before, running = threadpool_info(), set(threading.enumerate())
        steps = ml.Autoencoder(4).fit_steps(DIGITS.X)
        next(steps)
        assert threadpool_info() == before and set(threading.enumerate()) <= running


@pytest.mark.parametrize("worker", [None, ThreadPoolExecutor(1)], ids=["in turn", "at once"])
@pytest.mark.parametrize("fault", ["first half", "second half", "penalty"])
def test_an_error_in_either_half_reaches_the_caller(fault, worker, monkeypatch):
    def f(z):
        if len(z) == {"first half": 2, "second half": 3}.get(fault):
            raise ArithmeticError(fault)
        return z

    def penalty(h, rho, beta):
        if fault == "penalty":
            raise ArithmeticError(fault)
        return l1_penalty(h)

    monkeypatch.setattr(threads, "LARGE", 1)
    net, x = (
        Network([1, 1, 1], [ml.Activation(f, np.ones_like), "linear"], np.ones(4)),
        np.ones((5, 1)),
    )
    batch = partial(objective, x=x, target=x, beta=1, penalty=penalty)
    with pytest.raises(ArithmeticError, match=fault):
        threads.in_halves(batch, net, "penalty", worker)


@pytest.mark.parametrize("worker", [None, ThreadPoolExecutor(1)], ids=["in turn", "at once"])
def test_a_step_leaves_no_arrays_for_the_garbage_collector(worker, monkeypatch):
    monkeypatch.setattr(threads, "LARGE", 1)
    net, x = Network([1, 1, 1], ["sigmoid"] * 2, np.ones(4)), np.ones((5, 1))
    batch = partial(objective, x=x, target=x, beta=1, penalty=sparsity_penalty)
    gc.collect()
    threads.in_halves(batch, net, "penalty", worker)
    assert gc.collect() == 0
