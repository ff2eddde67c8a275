import numpy as np
import pytest

from mossae_lab.exercises import autoencoder
from mossae_lab.exercises.build import Build

X = np.ones((2, 3))


@pytest.mark.parametrize(
    ("answer", "result", "words"),
    [
        (lambda a, b: np.sum((a - b) ** 2) / 2 / len(a), 1.5, "Your code: loss."),
        (lambda a, b: np.sum((a - b) ** 2), 6, "Your code, failing its check: loss."),
        (lambda a, b: ..., 1.5, "Our code, until you write yours: loss."),
        (lambda a, b: a[99], 1.5, "yours does not run"),
        (lambda a, b: a - b, 1.5, "yours does not run"),
        (lambda a, b: np.nan, 1.5, "yours does not run"),
    ],
)
def test_says_whose_code_runs(answer, result, words):
    own = Build(autoencoder, loss=answer)
    assert own.loss(X, 0 * X) == result and words in repr(own)
    page = own.compare("Accuracy", 0.895, 0.9).markup
    assert words in page and ("You built it" in page) == (words == "Your code: loss.")


@pytest.mark.parametrize("score", [0.88, np.nan])
def test_a_shortfall_is_said(score):
    own = Build(autoencoder, loss=autoencoder.loss.solution)
    assert "more than a point short" in own.compare("Accuracy", score, 0.9).markup
    assert not own.matches
