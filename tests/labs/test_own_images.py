import threading

import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.labs.own_images import LabellingLab
from mossae_lab.labs.parts.panel import Pointer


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


def test_minus_one_is_a_class_like_any_other(lab):
    lab.set(new_class="-1").click("page", index=0)
    assert lab.labelled.labels[lab.queue[0]] == "-1"


def test_the_lab_says_how_its_data_was_read_as_plain_text(lab, tmp_path):
    for name, image in zip("abb", lab.data.images, strict=False):
        (tmp_path / "set" / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "set" / name / f"{image.sum()}.png")
    (tmp_path / "set" / "R&D.doc").touch()
    lab.set(dataset="set", show="labelled").set(new_class="c").click("page", index=0)
    assert "a (1), b (2)" in lab.view.about.value
    assert "Left out: R&amp;D.doc" in lab.view.about.value
    (tmp_path / "set" / next(iter(lab.book.read()))).unlink()
    assert "1 of your labels have lost their image" in lab.status()
