import html
import re
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import ipywidgets as w
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import mossae_lab as ml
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
def photos(tmp_path):
    for i in range(4):
        Image.new("L", (40, 40), i).save(tmp_path / f"{i}.png")
    return tmp_path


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


def test_play_after_the_end_keeps_the_model_and_reset_starts_again(lab):
    assert "finished" in lab.advance(2000).view.status.value and lab.view.play.disabled
    lab.play()
    until(lambda: not loops())
    assert lab.steps_taken == 1000 and not lab.playing
    lab.reset()
    assert lab.wait().steps_taken == 0 and not lab.view.play.disabled


@pytest.mark.parametrize("undo", [Lab.reset, lambda lab: lab.apply("Two")])
def test_what_a_preset_sets_aside_comes_back(undo, photos):
    class Borrower(Counter):
        keeps = ("b",)
        presets = Counter.presets | {"Other": {"dataset": "digits", "b": 1}}

    with closing(Borrower(photos, n_train=20)) as lab:
        assert lab.set(b=2).apply("Two").values.b == 2
        lab.apply("Other").apply("Other")
        assert (lab.dataset, lab.values.b) == ("digits", 1)
        assert str(photos) in lab.view.picker.options
        undo(lab)
        assert (lab.wait().dataset, lab.values.b) == (str(photos), 2)

        lab.apply("Other").set(dataset=photos).set(dataset="digits")  # now the reader's choice
        undo(lab)
        assert lab.wait().dataset == "digits"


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


def test_only_a_second_run_of_the_same_cell_closes_a_lab(monkeypatch):
    def made_by(metadata, run):
        shell = SimpleNamespace(parent_header={"metadata": metadata, "header": {"msg_id": run}})
        monkeypatch.setattr("mossae_lab.labs.frame.get_ipython", lambda: shell)
        return Counter(n_train=20)

    runs = [({}, "1"), ({}, "2"), ({"cellId": "b"}, "3"), ({"cellId": "b"}, "3")]
    survivors = [made_by(*run) for run in runs]  # papermill's have no cell
    lab = made_by({"colab": {"cell_id": "a"}}, "4")
    lab.play()
    second = made_by({"colab": {"cell_id": "a"}}, "5")
    for other in survivors:
        assert other.view.comm is not None
        other.close()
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
    assert lab.view.path.value == "no/such/<folder>" not in lab.view.picker.options


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_a_path_is_read_each_time_and_omissions_are_said(lab, photos, quote):
    lab.view.path.value = f" {quote}{photos}{quote} "
    assert len(lab.wait().data) == 4 and lab.view.path.value == ""
    Image.new("L", (40, 40), 200).save(photos / "new.png")
    (photos / "broken.png").write_bytes(b"")
    lab.view.path.value = str(photos)
    assert len(lab.wait().data) == 5
    summary = lab.view.about.value.partition("</summary>")[0]
    assert "broken.png" in summary and "shrunk to 32×32" in summary


def test_the_cap_on_training_images_is_said(lab):
    assert "keeps 20 of 1,3" in lab.view.about.value


def test_a_dataset_opens_and_the_code_names_its_variable(photos, monkeypatch):
    names = {"data": (data := ml.load_dataset(photos)), "train": "the lesson's"}
    shell = SimpleNamespace(user_ns=names)
    monkeypatch.setattr("mossae_lab.labs.parts.listing.get_ipython", lambda: shell)
    with closing(Counter(data)) as lab:
        lab.view.show_code.value = True
        exec(html.unescape(re.sub("<.*?>", "", lab.wait().view.code.value)), names)
        assert_array_equal(names["lab_train"].images, lab.train.images)
        assert names["data"] is data and names["train"] == "the lesson's"
        assert len(lab.set(dataset=data[:3]).data) == 3


def test_data_that_a_lab_cannot_use_gets_a_message_until_other_data_comes(photos):
    with closing(Counter(photos / "0.png")) as lab:
        lab.reset()
        assert "only one" in lab.apply("Two").screens["count"].content and lab.view.play.disabled
        assert lab.set(dataset=photos).advance(2).steps_taken == 2
        assert lab.screens["count"].title == "Count" and not lab.view.play.disabled


def test_a_readers_move_counts_while_another_thread_moves_controls(lab):
    def meanwhile(_):
        reader = threading.Thread(target=setattr, args=(lab.widgets["b"], "value", 2))
        reader.start()
        until(lambda: moves)
        threads.append(reader)

    moves, threads = [], []
    lab.widgets["b"].unobserve_all("value")  # the lab's own answer would wait for the move
    lab.view.on_move(lambda: moves.append(1))
    lab.widgets["a"].observe(meanwhile, "value")
    lab.view.move({"a": 7})
    threads[0].join()
    assert moves == [1]


def test_the_page_is_sent_what_it_missed_and_nothing_else(lab, monkeypatch):
    link, sent = lab.view.link, []
    seen = lab.set(a=2).view.link.revision
    lab.set(a=3)
    monkeypatch.setattr(w.Widget, "send_state", lambda widget, key: sent.append((widget, key)))
    link._receive(link, {"seen": seen}, [])
    assert (lab.screens["count"], "content") in sent and sent[-1] == (link, "working")
    assert {widget for widget, _ in sent} <= {lab.screens["count"], lab.view.status, link}
    sent.clear()
    link._receive(link, {"seen": link.revision}, [])
    assert {widget for widget, _ in sent} == {link}


def test_a_lab_needs_no_code_and_may_draw_an_array():
    class Plain(ml.Lab):
        title, panels = "Plain", {"some": "Some images"}

        def draw(self):
            return {"some": self.train.images[:4]}

    with closing(Plain("digits")) as lab:
        assert 'data-count="4"' in lab.screens["some"].content
        assert not any(lab.view.show_code in getattr(b, "children", ()) for b in lab.view.children)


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


def test_a_default_that_is_no_option_names_its_control():
    with pytest.raises(ValueError, match=r"control 't'.*0.30000000000000004, so round"):
        ml.slider("t", np.linspace(0, 1, 11), 0.3)
    with pytest.raises(ValueError, match=r"control 'f'. Use one of \['x', 'y'\]"):
        ml.choice("f", ["x", "y"], "z")


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda lab: lab.set(a=5, b=7), r"7 is not among the options of the control 'b'"),
        (lambda lab: lab.set(a=5, c=1), r"control 'c'.*\['a', 'b'\]"),
        (lambda lab: lab.apply("Three"), r"preset 'Three'.*\['Two'\]"),
        (lambda lab: lab.click("cout"), r"panel 'cout'.*\['count'\]"),
    ],
)
def test_a_slip_in_a_call_is_named_and_moves_nothing(lab, slip, words):
    with pytest.raises(ValueError, match=words):
        slip(lab)
    assert lab.view.values() == {"a": 1, "b": 1}


@pytest.mark.parametrize("preset", [{"b": 7}, {"c": 1}])
def test_a_slip_in_a_preset_is_raised_or_shown(lab, preset):
    lab.presets = {"Two": preset}
    with pytest.raises(ValueError, match="control '[bc]'"):
        lab.apply("Two")
    lab.view.presets["Two"].click()
    assert "ValueError" in lab.view.error.value


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ({"controls": lambda _: {"steps": ml.tick("s", True)}}, "'steps'.*another name"),
        ({"controls": lambda _: {"dataset": ml.tick("d", True)}}, "'dataset'.*another name"),
        ({"restart_on": ("c",)}, "restart_on names the control 'c'"),
        ({"keeps": ("c",)}, "keeps names the control 'c'"),
        ({"listens": {"cout": "click"}}, "listens names the panel 'cout'"),
    ],
)
def test_a_slip_in_a_declaration_is_named(declared, words):
    with pytest.raises(ValueError, match=words):
        type("Slip", (Counter,), declared)()


@pytest.mark.parametrize(
    ("drawn", "words"),
    [
        ({"cout": "1"}, r"draw\(\) names the panel 'cout'"),
        ({"count": np.zeros((4, 64))}, r"\(4, 64\).*as_images"),
        ({"count": 0.5}, "'count' cannot show a float"),
        ({"count": pd.DataFrame()}, "'count' cannot show a DataFrame"),
        (0.5, "must give a dict"),
        (pd.DataFrame(), "must give a dict"),
    ],
)
def test_what_cannot_be_drawn_is_named(lab, drawn, words):
    lab.draw = lambda: drawn
    with pytest.raises((TypeError, ValueError), match=words):
        lab.set(a=2)
