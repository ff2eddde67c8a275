"""Answers written as learners write them, apart from the exercises' own lists of mistakes."""

from functools import partial

import numpy as np
import pytest

import mossae_lab as ml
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
        (lambda *a: right(*a).sum(), "wrong", "shape (), but should have ("),
        (lambda *a: right(*a) / 0, "wrong", "NaN or infinity"),
        (lambda *a: right(*a) + 1, "wrong", "at index"),
        (lambda *a: right(*a) * 0, "wrong", "is 0 at index"),
        (lambda *a: "gradient", "wrong", "`str`"),
        (lambda x, h, o: h.T @ (o - x) / len(x), "wrong", "slope"),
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


@pytest.mark.parametrize("factor", [1, 2, 0.5])
def test_a_mean_over_pixels_is_named_whatever_multiplies_it(factor):
    verdict = autoencoder.loss.check(lambda x_hat, x: factor * np.mean((x_hat - x) ** 2))
    assert not verdict.passed and "averaged over the pixels too" in verdict.message


def test_a_factor_that_holds_in_one_case_is_not_called_constant():
    verdict = autoencoder.loss.check(lambda x_hat, x: ((x_hat - x) ** 2).sum() / (2 * x.shape[1]))
    assert not verdict.passed and "true one" not in verdict.message


def test_a_constant_cannot_be_written_in():
    assert not sparse.penalty.check(lambda h, rho, beta: sparsity_penalty(h, rho, 3)[0]).passed


def test_the_learners_own_line_is_quoted_even_from_a_helper():
    def helper(x):
        return x.sum(axis=2)

    message = autoencoder.loss.check(lambda x_hat, x: helper(x_hat - x)).message
    assert "return x.sum(axis=2)" in message and "AxisError" in message


def test_the_wrong_part_of_a_tuple_is_named():
    def doubled(*arguments):
        dW1, db1, dW2, db2 = autoencoder.gradients.solution(*arguments)
        return dW1, db1, 2 * dW2, db2

    verdict = autoencoder.gradients.check(doubled)
    assert verdict.message == "Part 3 of your result is twice the true one." and verdict.runs
    assert "tuple of 4" in autoencoder.gradients.check(lambda *a: doubled(*a)[:3]).message


@pytest.mark.parametrize("cases", [lambda rng: [], lambda rng: [rng.random((3, 2))]])
def test_an_exercise_that_could_check_nothing_is_refused(cases):
    with pytest.raises(ValueError, match="tuples of arguments"):
        ml.Exercise(np.mean, cases).check(np.sum)


def test_a_number_and_an_array_may_be_returned_together():
    exercise = ml.Exercise(lambda h: (h.sum(), 2 * h), ["nk"])
    assert "Part 2 of your result is half" in exercise.check(lambda h: (h.sum(), h)).message


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_the_margin_follows_the_size_of_the_solution(scale):
    exercise = ml.Exercise(lambda X: scale * (X - X[0]), ["nd"])
    assert not exercise.check(lambda X: 0 * X).passed
    assert "twice" in exercise.check(lambda X: 2 * scale * (X - X[0])).message
    assert exercise.check(lambda X: scale * (X / 3 * 3 - X[0] + 1e-16)).passed


def test_rounding_error_passes_for_zero():
    assert ml.Exercise(lambda x: (x - x.mean()).sum(), ["n"]).check(lambda x: 0).passed


def test_imaginary_parts_count():
    exercise = ml.Exercise(np.fft.fft, ["n"])
    assert exercise.check(lambda x: np.fft.fft(np.eye(len(x))) @ x).passed
    assert exercise.check(lambda x: np.fft.fft(x).real).message.endswith("j.")
    assert "wrong sign" in exercise.check(lambda x: -np.fft.fft(x)).message
    assert not ml.Exercise(np.sin, ["n"]).check(lambda x: np.sin(x) + 1j).passed


def one_line(ρ): return 2 * ρ  # fmt: skip


@pytest.mark.parametrize(
    ("solution", "code"),
    [
        (np.tanh, "tanh"),
        (partial(np.maximum, 0.5), "maximum\n# with the arguments 0.5"),
        (one_line, "def one_line(ρ):\n    return 2 * ρ"),
    ],
)
def test_any_solution_and_a_single_hint_are_shown(solution, code):
    shown = ml.Exercise(solution, "n", hints="Use it").check(np.cos)._repr_markdown_()
    assert f"```python\n{code}" in shown and "Use it" in shown and "Hint 2" not in shown


@pytest.mark.parametrize("cases", [[(5, 3)], ["n3"], "n,d", ["n d"], ["n-d"], 5])
def test_shapes_that_are_not_letters_are_refused(cases):
    with pytest.raises(ValueError, match="one letter for each axis"):
        ml.Exercise(np.sum, cases)
