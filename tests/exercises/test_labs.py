"""A lab runs on the learner's function: a right one learns, and a wrong one is seen to fail."""

import numpy as np
import pytest

from mossae_lab.exercises import autoencoder, cotraining, kernel_elm, labs, saesr, sparse, stacked
from mossae_lab.exercises.build import Build
from tests.exercises.test_from_the_text import ANSWERS


def negated(nest):
    return [negated(part) for part in nest] if isinstance(nest, tuple | list) else -nest


def rebuilding(lab):
    return lab.model.score(lab.train.X)


def boundary(lab):
    return str(lab.screens["plane"].content)


@pytest.mark.parametrize(
    ("Lab", "exercises", "name", "quality"),
    [
        (labs.OwnTrainingLab, autoencoder, "gradients", rebuilding),
        (labs.OwnSparseLab, sparse, "gradients", rebuilding),
        (labs.OwnStackLab, stacked, "deep_gradients", rebuilding),
        (labs.OwnSoftmaxLab, saesr, "gradient", lambda lab: lab.model.score(lab.few.X, lab.few.y)),
    ],
)
def test_a_gradient_of_the_wrong_sign_is_seen(Lab, exercises, name, quality, monkeypatch):
    right = ANSWERS[f"{exercises.__name__.split('.')[-1]}.{name}"]
    monkeypatch.setattr(Lab, "opening_steps", 1000 if Lab is labs.OwnStackLab else 30)
    good = Lab(Build(exercises, **{name: right}), "digits", 0, 100)
    best, said = quality(good), good.status()
    good.close()
    bad = Lab(Build(exercises, **{name: lambda *a: negated(right(*a))}), "digits", 0, 100)
    assert quality(bad) < best - 0.3
    assert said == f"Your code: {name}." and "200% off" in bad.status()
    for preset in list(Lab.presets)[:1]:
        monkeypatch.setitem(Lab.presets, preset, {**Lab.presets[preset], "steps": 2})
        bad.apply(preset)
    bad.close()


def test_the_boundary_is_drawn_by_the_learners_coefficients():
    def drawn(coefficients):
        own = Build(kernel_elm, coefficients=coefficients, gram_matrix=lambda *a: ...)
        lab = labs.OwnBoundaryLab(own).set(kernel="rbf")
        result = boundary(lab), lab.status()
        assert "package" in lab.set(kernel="elm").status()
        lab.close()
        return result

    right = ANSWERS["kernel_elm.coefficients"]
    picture, said = drawn(right)
    assert "Your code: coefficients." in said and "until you write yours: gram_matrix" in said
    assert drawn(right)[0] == picture != drawn(lambda K, T, C: right(K, T, 1 / C))[0]


def test_the_learners_rule_gives_the_packages_rounds_and_a_wrong_one_does_not():
    def curve(rule):
        lab = labs.OwnCoTrainingLab(Build(cotraining, pseudo_labels=rule), "fashion-10k", 0, 300)
        package = labs.CoTrainingLab.run(lab, True, 2, 1, 0)[2]["paper's rule"]
        lab.close()
        return lab.curves["paper's rule"], [state.accuracy for state in package]

    own, package = curve(ANSWERS["cotraining.pseudo_labels"])
    assert np.allclose(own[: len(package)], package, atol=0.015)
    assert curve(lambda opinions, share: opinions[0].argmin(axis=1))[0][-1] < own[-1] - 0.2
