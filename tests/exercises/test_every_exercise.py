import importlib
import pkgutil

import pytest

import mossae_lab.exercises
from mossae_lab.exercises.checker import Exercise

EXERCISES = {
    f"{module.name.split('.')[-1]}.{name}": thing
    for module in pkgutil.iter_modules(mossae_lab.exercises.__path__, "mossae_lab.exercises.")
    for name, thing in vars(importlib.import_module(module.name)).items()
    if isinstance(thing, Exercise)
}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)


@each_exercise
def test_the_solution_passes_as_a_learner_would_paste_it(exercise):
    shown = exercise.check(exercise.solution)._repr_markdown_()
    code = shown.split("```python\n")[-1].split("```")[0]
    names = {}
    exec("import numpy as np\nfrom mossae_lab.maths.activations import sigmoid, softmax", names)
    exec(code, names)
    assert exercise.check(list(names.values())[-1]).passed


@each_exercise
def test_each_typical_mistake_gets_its_own_diagnosis(exercise):
    assert exercise.mistakes and exercise.hints
    for diagnosis, mistake in exercise.mistakes.items():
        verdict = exercise.check(mistake)
        assert (verdict.status, verdict.message) == ("wrong", diagnosis)


@each_exercise
def test_no_attempt_is_met_calmly(exercise):
    assert exercise.check(lambda *arguments: ...).status == "unattempted"
