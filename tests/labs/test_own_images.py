import threading

import pytest

import mossae_lab as ml
from mossae_lab.labs.own_images import LabellingLab
from mossae_lab.labs.panel import Pointer


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = LabellingLab("digits", n_train=80, features=ml.ColorTextureFeatures())
    yield lab
    lab.close()


def test_a_click_labels_and_a_second_takes_it_back(lab):
    assert lab.click("page", index=2).book.read() == {}  # no class is chosen yet
    lab.set(new_class="Odd  one").click("page", index=2).reset()
    assert list(lab.wait().book.read().values()) == ["Odd one"]
    lab.set(show="labelled", new_class="odd ONE").click("page", index=0)
    assert lab.book.read() == {}


def test_a_queued_click_keeps_its_image_and_its_class(lab):
    name, release = lab.set(brush="1").given.names[lab.queue[0]], threading.Event()
    lab.engine.submit(release.wait)
    lab.widgets["turn_page"].click()
    lab.on_point("page", Pointer(index=0))
    lab.brush.value = "2"
    release.set()
    assert lab.wait().book.read() == {name: "1"}


def test_saving_again_keeps_the_first_files(lab):
    lab.save()
    first = {path: path.read_bytes() for path in lab.book.folder.iterdir()}
    lab.set(practice="all").save()
    assert len(list(lab.book.folder.iterdir())) == 4
    assert all(path.read_bytes() == content for path, content in first.items())
