import threading
import time

import ipywidgets as w
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mossae_lab.cli import main
from mossae_lab.labs.autoencoder import TrainingLab
from mossae_lab.labs.controls import slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.sparse import SparseLab
from mossae_lab.progress import progress
from tests.lessons.browser import write_notebook


class Counter(Lab):
    title, panels = "Counter", {"count": "Count"}
    default_dataset = "digits"
    presets = {"Two": {"a": 2, "steps": 3}}

    def controls(self):
        return {"a": slider("a", range(100), 1), "b": slider("b", range(3), 1)}

    def training(self):
        for step in range(1000):
            if step == 5 and self.values.b == 2:
                raise KeyError("<planted>")
            yield step

    def draw(self):
        return {"count": f"{self.steps_taken} {self.values.a} {1 // self.values.b}"}

    def code(self):
        return ""


@pytest.fixture
def lab():
    lab = Counter(n_train=20)
    yield lab
    lab.close()


def loops():
    return [thread for thread in threading.enumerate() if thread.name == "mossae-lab"]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_play_runs_until_pause(lab):
    lab.view.play.click()
    until(lambda: lab.steps_taken >= 3)
    assert lab.view.play.description == "Pause"
    lab.view.play.click()
    until(lambda: not loops())
    assert f">{lab.steps_taken} 1 1<" in lab.screens["count"].content


def test_a_preset_restarts_and_puts_other_controls_back(lab):
    lab.advance(9).set(b=2).apply("Two")
    assert (lab.steps_taken, lab.values.a, lab.values.b) == (3, 2, 1)


def test_play_after_the_end_starts_again(lab):
    assert "finished" in lab.advance(2000).view.status.value and lab.steps_taken == 1000
    lab.play()
    until(lambda: 0 < lab.steps_taken < 1000)


def test_play_restarts_even_if_a_frame_comes_before_its_job(lab):
    lab.advance(2000).playing = True
    lab.engine.frame()
    assert lab.playing and lab.steps_taken == 1


def test_an_error_in_a_callback_shows_and_raises(lab):
    lab.widgets["b"].value = 0
    with pytest.raises(ZeroDivisionError):
        lab.wait()
    assert "ZeroDivisionError" in lab.view.error.value
    assert lab.set(b=1).view.error.value == ""


def test_an_error_in_the_loop_stops_it_shows_as_text_and_raises(lab):
    lab.set(b=2).play()
    until(lambda: not loops())
    assert not lab.playing and "&lt;planted&gt;" in lab.view.error.value
    with pytest.raises(KeyError):
        lab.wait()


def test_an_error_in_the_loop_fails_a_papermill_run(tmp_path):
    planted = (
        "from mossae_lab.labs.sparse import SparseLab\n"
        "SparseLab.training = lambda self: (1 / 0 for _ in range(9))\n"
        "SparseLab('digits')"
    )
    lesson = write_notebook(tmp_path / "planted.ipynb", "seed = 0", planted)
    assert main(["run", str(lesson), "--out", str(tmp_path)]) == 1


def test_a_second_run_of_the_cell_closes_the_first(lab):
    lab.play()
    second = Counter(n_train=20)
    second.play()
    until(lambda: len(loops()) == 1)
    assert not lab.playing and lab.view.comm is None and lab.widgets["a"].comm is None
    second.close()


def test_a_wrong_path_is_reported_and_loses_nothing(lab):
    lab.advance(4).view.path.value = "no/such/<folder>"
    with pytest.raises((OSError, ValueError)):
        lab.wait()
    assert "&lt;folder&gt;" in lab.view.error.value
    assert (lab.advance(1).steps_taken, lab.view.picker.value) == (5, "digits")


def test_slow_stale_work_gives_way_and_results_are_remembered():
    finished, started = [], threading.Event()

    class Slow(Counter):
        @remembered
        def work(self, a):
            for _ in progress(range(6000 if a == 2 else 0), "Working", 6000):
                started.set()
                time.sleep(0.01)
            finished.append(a)

        def draw(self):
            self.work(self.values.a)
            return {}

    lab = Slow(n_train=20)
    lab.widgets["a"].value = 2
    assert started.wait(60)
    for a in range(3, 50):
        lab.widgets["a"].value = a
    lab.wait().set(a=1)
    assert finished == [1, 49]
    lab.close()


def test_a_slow_button_shows_that_it_works_and_no_control_cuts_it_short():
    release, saved = threading.Event(), []

    class Saver(Counter):
        def controls(self):
            return super().controls() | {"save": w.Button()}

        def save(self):
            release.wait(60)
            saved.extend(progress(range(3), "Saving", 3))

    lab = Saver(n_train=20)
    lab.widgets["save"].click()
    until(lambda: "<progress>" in lab.view.status.value)
    lab.widgets["a"].value = 2
    release.set()
    assert "<progress" not in lab.wait().view.status.value and saved == [0, 1, 2]
    lab.close()


def test_divergence_names_the_rate_and_offers_reset():
    lab = TrainingLab("digits", n_train=200)
    with pytest.raises(ValueError, match="learning_rate=1"):
        lab.set(activation="linear", solver="sgd", learning_rate=1.0).advance(200)
    assert "diverged" in lab.view.error.value and "Reset" in lab.view.error.value
    lab.view.reset.click()
    assert lab.wait().view.error.value == ""
    lab.close()


def test_show_as_code_replays_the_readers_moves_exactly():
    lab = SparseLab("digits", n_train=200)
    lab.set(sparsity_target=0.3).advance(7).set(noise=0.25, weight_decay=0.0).advance(5)
    names = {}
    exec(lab.as_code(), names)
    assert_array_equal(names["model"].coefs_[0], lab.model.coefs_[0])
    assert np.ptp(lab.model.coefs_[0]) > 0
    lab.close()
