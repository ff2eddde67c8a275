import threading

import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.labs.own_images import LabellingLab
from mossae_lab.labs.parts.panel import Pointer


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = LabellingLab("digits", n_train=60, features=ml.ColorTextureFeatures())
    yield lab
    lab.close()


@pytest.fixture
def colours(tmp_path):
    """Folders of red and green images. One is in the wrong folder, and one is there twice."""
    rng = np.random.default_rng(0)
    for i in range(16):
        pixels = rng.integers(0, 60, (16, 16, 3), np.uint8)
        pixels[..., i % 2] += 180
        folder = tmp_path / "set" / ("green" if i % 2 or i == 4 else "red")
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{i}.png")
    Image.fromarray(pixels).save(folder / "99.png")
    return tmp_path / "set"


def test_a_click_labels_and_a_second_takes_it_back(lab):
    assert lab.click("page", index=2).book.read() == {}  # no class is chosen yet
    lab.set(new_class="Odd  one").click("page", index=2).reset()
    assert list(lab.wait().book.read().values()) == ["Odd one"]
    lab.set(show="labelled", new_class="odd ONE").click("page", index=0)
    assert lab.book.read() == {}


def test_a_queued_click_keeps_its_image_and_its_class(lab):
    name, release = lab.set(brush="1").pool.names[lab.queue[0]], threading.Event()
    lab.engine.submit(release.wait)
    lab.widgets["turn_page"].click()
    lab.on_point("page", Pointer(index=0))
    lab.brush.value = "2"
    release.set()
    assert lab.wait().book.read() == {name: "1"}


def test_saving_again_keeps_the_first_files_and_no_biased_figure(lab):
    lab.save()
    first = {path: path.read_bytes() for path in lab.book.folder.iterdir()}
    lab.set(practice="all").save()
    assert len(list(lab.book.folder.iterdir())) == 4
    assert all(path.read_bytes() == content for path, content in first.items())
    assert not [name for name in vars(ml.load(lab.book.folder / "model-1.mossae")) if "loo" in name]


def test_only_a_random_page_gives_an_accuracy(lab):
    def label_the_page(view):
        for row in lab.set(show=view).queue[:12]:
            lab.clicks.toggle(row, lab.pool.labels[row])
        lab.learn()
        return lab.verdict().markup

    lab.set(practice=0)
    assert "To find out" in label_the_page("useful")
    before, verdict = lab.clicks.guesses, label_the_page("random")
    assert f"on {len(lab.clicks.checked)} random images" in verdict
    assert f"changed {np.mean(before != lab.clicks.guesses):.1%}" in verdict


def test_minus_one_is_a_class_like_any_other(lab):
    lab.set(new_class="-1").click("page", index=0)
    assert lab.clicks.labelled.labels[lab.queue[0]] == "-1"


def test_the_map_shows_the_images_around_a_click(lab):
    rows, points = lab.mapped(False)
    assert lab.click("map", *points[7]).queue[0] == rows[7]
    assert lab.values.show == "alike"


def test_findings_are_corrected_renamed_and_sorted_by_clicks(lab, colours):
    lab.set(dataset=colours, show="doubtful").click("page", index=0)
    assert lab.book.read() == {"green/4.png": "red"}
    lab.set(show="copies").click("page", index=1)
    assert "already" in lab.set(brush="red").set(new_name="GREEN").news
    lab.set(new_name="scarlet").sort()
    assert lab.brush.options == ("green", "scarlet")
    found = {f.name: sorted(int(p.stem) for p in f.iterdir()) for f in lab.book.folder.glob("*/*/")}
    assert found == {"scarlet": [*range(0, 16, 2)], "green": [*range(1, 16, 2)], "unsure": [99]}


def test_a_single_subfolder_is_no_class(lab, colours):
    (colours / "green").rename(colours / "red/green")
    (colours / "red").rename(colours / "Holiday")
    for path in colours.glob("Holiday/green/*"):
        path.rename(colours / "Holiday" / path.name)
    lab.set(dataset=colours).set(new_class="beach").click("page", index=0)
    assert lab.book.apply(lab.data).class_names == ["beach"]


def test_the_lab_says_what_was_left_out_and_which_labels_no_longer_apply(lab, colours):
    (colours / "R&D.doc").touch()
    lab.set(dataset="set", show="labelled").set(new_class="c").click("page", index=0)
    assert "green (10), red (7)" in lab.view.about.value
    assert "Left out: R&amp;D.doc" in lab.view.about.value
    (colours / next(iter(lab.book.read()))).unlink()
    assert "1 of your labels have lost their image" in lab.status()
