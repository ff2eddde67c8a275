"""Answers written as learners write them, apart from the exercises' own lists of mistakes."""

import numpy as np
import pytest

from mossae_lab.exercises import autoencoder, sparse
from mossae_lab.maths.gradient_check import numerical_gradient
from mossae_lab.maths.losses import objective, sparsity_penalty
from mossae_lab.maths.network import Network


def right(x, h, o):
    return np.einsum("nk,nd->kd", h, (o - x) * (o - o**2)) / x.shape[0]


def in_place(x, h, o):
    result = right(x, h, o)
    o -= x
    return result


def unwritten(x, h, o):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (right, "passed", ""),
        (lambda *a: right(*a).tolist(), "passed", ""),
        (lambda *a: 2 * right(*a), "wrong", "twice the true one"),
        (lambda *a: -right(*a), "wrong", "wrong sign"),
        (lambda *a: right(*a) / 3, "wrong", "0.333 times"),
        (lambda *a: right(*a).T, "wrong", "transpose"),
        (lambda *a: right(*a).sum(), "wrong", "shape (), but should have (3, 4)"),
        (lambda *a: right(*a) / 0, "wrong", "NaN or infinity"),
        (lambda *a: right(*a) + 1, "wrong", "at index"),
        (lambda *a: right(*a) * 0, "wrong", "is 0 at index"),
        (lambda *a: "gradient", "wrong", "`str`"),
        (lambda x, h, o: h.T @ (o - x) / 5, "wrong", "slope"),
        (lambda x, h, o: h @ o, "wrong", "ValueError"),
        (lambda x: x, "wrong", "TypeError"),
        (in_place, "wrong", "changes its arguments"),
        (lambda *a: None, "unattempted", "returns nothing"),
        (unwritten, "unattempted", "Write your answer"),
    ],
)
def test_diagnoses(answer, status, words):
    verdict = autoencoder.decoder_gradient.check(answer)
    assert verdict.status == status and words in verdict.message


def test_the_solutions_are_true_gradients():
    rng = np.random.default_rng(0)
    net, x = Network([4, 3, 4], ["sigmoid"] * 2, rng.normal(size=31)), rng.random((5, 4))
    _, h, x_hat = objective(net, x, x)[2]
    delta2 = (x_hat - x) / 5 * x_hat * (1 - x_hat)

    def slow(beta):
        return net.like(
            numerical_gradient(
                lambda t: objective(net.like(t), x, x, beta=beta)[0].total, net.theta
            )
        )

    assert np.allclose(autoencoder.decoder_gradient.solution(x, h, x_hat), slow(0).W[1])
    assert np.allclose(autoencoder.encoder_gradient.solution(x, h, delta2, net.W[1]), slow(0).W[0])
    assert np.allclose(
        x.T @ sparse.hidden_delta.solution(h, delta2, net.W[1], 0.1, 3), slow(3).W[0]
    )
    assert sparse.penalty.check(lambda *a: sparsity_penalty(*a)[0]).passed
