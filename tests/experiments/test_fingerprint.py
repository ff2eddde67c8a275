import importlib
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import mossae_lab as ml
from mossae_lab.experiments.fingerprint import fingerprint

FILES = {
    "__init__": "",
    "model": '''
import functools
from sklearn.base import BaseEstimator, TransformerMixin
from toy import dotted, later, whole
from toy.late import late
from toy.parts import Base, cached

SCALE = {"by": 10}

class Model(Base, TransformerMixin, BaseEstimator):
    """A docstring."""
    def transform(self, X, shift=11):
        """Its own docstring."""
        # a comment
        return [late(x) * SCALE["by"] + 12 for x in X], later.f, cached(), whole, dotted.f
    @property
    def size(self):
        return 13

def unused():
    return 90
''',
    "parts": """
import functools
class Base:
    limit = 14
@functools.cache
def cached():
    return 15
def spare():
    return 91
""",
    "late": "def late(x):\n    return 16",
    "later": "def f():\n    return 17",
    "whole": "def f():\n    return 18",
    "dotted": "def f():\n    return 19",
    "plot": "def draw():\n    return 92",
}


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """The fingerprint of a small package's model, after one piece of text is replaced."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "toy").mkdir()

    def load(old="", new=""):
        for name, source in FILES.items():
            (tmp_path / "toy" / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        result = fingerprint(importlib.import_module("toy.model").Model())
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]
        return result

    return load


@pytest.mark.parametrize("constant", range(10, 20))
def test_an_edit_to_reachable_code_changes_it(edited, constant):
    assert edited(str(constant), "0") != edited()


@pytest.mark.parametrize("text", ["90", "92", "comment"])
def test_other_edits_leave_it(edited, text):
    assert edited(text, "12345") == edited()


@pytest.mark.parametrize(
    "cell",
    [
        "import functools\n@functools.cache\ndef g(): return {}\ndef f(): return g()",
        "import enum\nclass Weight(enum.Enum): K = {}\ndef f(): return Weight.K.value",
    ],
    ids=["cached", "enum"],
)
def test_an_edit_in_a_notebook_changes_it(cell, monkeypatch):
    def after_running(value):
        monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
        exec(cell.format(value), vars(notebook))
        return fingerprint(notebook.f)

    assert after_running(1) == after_running(1) != after_running(2)


def test_closures_and_arrays_count():
    def adder(amount):
        return lambda x: x + amount

    zeros = np.zeros((2, 3))
    things = [zeros, zeros.reshape(3, 2), zeros.astype(int), zeros + 1, "1", 1, 1.0, True, np.sin]
    things += [np.cos, [1, [2]], [[1], 2], {1}, {2}, np.array(["a", None]), np.array(["b", None])]
    assert len({fingerprint(adder(thing)) for thing in things}) == len(things)


def test_it_is_the_same_in_another_process_and_after_use():
    program = """
from mossae_lab.experiments.comparison import Trial, fingerprint, Method, Rows
from sklearn.svm import SVC
import numpy as np
class Mine(SVC):
    def predict(self, X):
        return super().predict(X)
rows = Rows(np.eye(8), np.arange(8) % 2)
trial = Trial(Method(Mine(), None, {"C": [1, 2]}), rows, rows, 0, 5, 1, None)
print(fingerprint(trial))
trial.run()
print(fingerprint(trial))
"""
    prints = [subprocess.check_output([sys.executable, "-c", program]).split() for _ in range(2)]
    assert len({*prints[0], *prints[1]}) == 1


def test_workers_run_a_module_as_it_is_loaded_now(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    dimensions = []
    for width in (3, 5):
        (tmp_path / "cut.py").write_text(f"def cut(X):\n    return X[:, 20 : 20 + {width}]\n")
        importlib.invalidate_caches()
        method = ml.Method(SVC(), FunctionTransformer(importlib.import_module("cut").cut))
        dimensions += ml.compare({"cut": method}, "digits", [0, 1], n_jobs=2).dimension.tolist()
        del sys.modules["cut"]
    assert dimensions == [3, 3, 5, 5]
