from contextlib import closing

import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.labs.workbench import Workbench

sine = ml.Activation(np.sin, np.cos)


def squares(h):
    return np.sum(h**2) / len(h), 2 * h / len(h)


def silence(h):
    return 1e3 * np.sum(h) / len(h), np.full(h.shape, 1e3 / len(h))


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr("mossae_lab.labs.workbench.STEPS_A_LAYER", 30)
    with closing(Workbench("digits", n_train=100, namespace=globals())) as lab:
        yield lab


def test_the_code_gives_each_pinned_run_even_after_its_function_is_rewritten(bench, monkeypatch):
    bench.set(activation="my sine", penalty="my squares", classifier="neighbour").pin("A")
    monkeypatch.setitem(globals(), "squares", silence)
    bench.look_for_functions()
    assert bench.wait().model.penalty is silence
    bench.set(fuse=(3,)).pin("B")
    exec(bench.as_code(), names := {"sine": sine, "squares": None})
    a, b = (bench.pinned[slot].right.mean() for slot in "AB")
    assert (names["run_A"](), names["run_B"]()) == (a, b) and a != b
    assert names["squares"] is None and f"{abs(100 * (b - a)):.1f} ± " in bench.status()


def test_a_new_function_joins_the_list_and_the_choice_stays(bench, monkeypatch):
    bench.set(penalty="l1")
    monkeypatch.setitem(globals(), "wrong", lambda h: (np.sum(h), -np.ones_like(h)))
    bench.look_for_functions()
    assert bench.wait().model.penalty == bench.widgets["penalty"].value == "l1"
    with pytest.raises(ValueError, match="wrong sign"):
        bench.set(penalty="my wrong")


def test_pinning_finishes_the_training_and_presets_keep_the_pins(bench):
    whole = bench.now.right
    bench.reset()
    assert bench.wait().now.right is None
    assert (bench.advance(5).pin("A").pinned["A"].right == whole).all()
    assert bench.apply("Too much L1").pinned["A"].right.mean() > 0.7 > bench.now.right.mean()
