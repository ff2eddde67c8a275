import unicodedata

import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.data import limits
from mossae_lab.progress import reporting_to


def test_names_come_in_natural_order_with_their_images(folder_of):
    data = ml.load_dataset(folder_of("猫/10.JPG", "猫/2.jpg", "=1+1/é x.png", "$a$/1.png"))
    assert data.names == ["$a$/1.png", "=1+1/é x.png", "猫/2.jpg", "猫/10.JPG"]
    assert data.images[:, 0, 0].tolist() == [30, 20, 10, 0]
    assert (data.class_names, data.y.tolist()) == (["$a$", "=1+1", "猫"], [0, 1, 2, 2])


def test_a_messy_copy_is_the_same_set(folder_of, assert_same):
    names = ["café/1.png", "café/2.png", "dog/1.png"]
    clutter = [".ipynb_checkpoints/1.png", "__MACOSX/dog/1.png", "dog/._1.png", ".DS_Store"]
    as_on_macos = [unicodedata.normalize("NFD", name) for name in names]
    messy = folder_of(*as_on_macos, *clutter, "dog/Thumbs.db", "LICENSE.txt", at="messy/inner")
    (messy / "empty").mkdir()
    (messy / "dog" / "loop").symlink_to(messy)
    Image.new("RGBA", (6, 4), (20, 20, 20, 255)).save(messy / "dog" / "1.png")
    found = ml.load_dataset(messy.parent)
    assert_same(found, ml.load_dataset(folder_of(*names)))
    assert found.names == as_on_macos
    assert set(found.skipped) == {
        *(".ipynb_checkpoints", "__MACOSX", "dog/._1.png", ".DS_Store"),
        *("dog/Thumbs.db", "LICENSE.txt", "dog/loop/"),
    }


@pytest.mark.parametrize(
    "layout",
    [
        {"0.jpg": (None, False), "100.jpg": (None, False)},
        {"Holiday/1.png": (None, False)},
        {"cat/a/1.png": ("cat", False), "dog/1.png": ("dog", False), "loose.png": (None, False)},
        {"cat/1.png": ("cat", False), "Unlabeled/1.png": (None, False)},
        {"bus/1.png": ("bus", False), "train/1.png": ("train", False)},
        {"train/a/1.png": ("a", False), "Test/a/1.png": ("a", True), "val/a/1.png": ("a", False)},
        {"train/a/1.png": ("a", False), "val/a/1.png": ("a", True)},
        {"train/a/1.png": ("a", False), "test/1.png": (None, True)},
        {"train/a/1.png": ("a", False), "unlabelled/1.png": (None, False)},
        {"train/unlabelled/1.png": (None, False), "test/a/1.png": ("a", True)},
    ],
)
def test_the_layout_gives_labels_and_split(folder_of, layout):
    data = ml.load_dataset(folder_of(*layout))
    assert dict(zip(data.names, zip(data.labels, data.is_test, strict=True), strict=True)) == layout


def test_unreadable_files_are_named_and_labels_stay_aligned(folder_of):
    folder = folder_of("a/1.png", "b/1.png", "c/1.png", "c/2.png", "c/3.NEF")
    (folder / "b/1.png").write_bytes((folder / "b/1.png").read_bytes()[:45])
    (folder / "c/1.png").write_text("<html>")
    with pytest.warns(UserWarning) as caught:
        data = ml.load_dataset(folder)
    assert all(name in "".join(str(w.message) for w in caught) for name in data.skipped)
    assert set(data.skipped) == {"b/1.png", "c/1.png", "c/3.NEF"}
    assert (data.images[:, 0, 0].tolist(), data.labels.tolist()) == ([0, 30], ["a", "c"])


@pytest.mark.parametrize(
    ("sizes", "shape"),
    [
        ([(112, 92)] * 2, (112, 92)),
        ([(300, 400)] * 2, (72, 96)),
        ([(300, 400), (400, 300)], (96, 96)),
        ([(28, 28), (30, 20), (500, 500)], (30, 30)),
    ],
)
def test_the_default_size_and_colour(tmp_path, sizes, shape):
    for number, size in enumerate(sizes):
        Image.new("RGB" if number else "L", size[::-1], "red").save(tmp_path / f"{number}.jpg")
    assert ml.load_dataset(tmp_path).image_shape == (*shape, 3)
    assert ml.load_dataset(tmp_path, size=(5, 7), color=False).image_shape == (5, 7)


def test_many_files_keep_their_order_and_report_progress(tmp_path):
    for number in range(100):
        Image.new("L", (2, 2), number).save(tmp_path / f"{number}.png")
    seen = []
    with reporting_to(lambda _, fraction: seen.append(fraction)):
        assert ml.load_dataset(tmp_path).images[:, 0, 0].tolist() == list(range(100))
    assert len(seen) > 2
    assert (np.diff(seen) > 0).all()


def test_corel_only_when_asked_for(folder_of):
    folder = folder_of("99.jpg", "100.jpg", "999.jpg", "300.jpg")
    assert ml.load_dataset(f"corel:{folder}").labels.tolist() == [
        "people",
        "beach",
        "buses",
        "food",
    ]
    with pytest.raises(ValueError, match="holds 1000.jpg"):
        ml.load_dataset(f"corel:{folder_of('1000.jpg')}")


def test_cub_has_its_official_split(folder_of):
    folder = folder_of("images/001.Auk/b.jpg", "images/001.Auk/a.jpg", "images/007.Jay/c.jpg")
    (folder / "images.txt").write_text("1 001.Auk/b.jpg\n2 001.Auk/a.jpg\n9 007.Jay/c.jpg\n")
    (folder / "train_test_split.txt").write_text("9 1\n2 1\n1 0\n")
    train, test = ml.load_dataset(folder.parent).split()
    assert (train.labels.tolist(), test.names) == (["001.Auk", "007.Jay"], ["001.Auk/b.jpg"])


def test_refusals_name_their_cause(folder_of, monkeypatch):
    with pytest.raises(ValueError, match="no images .* such as notes.txt"):
        ml.load_dataset(folder_of("notes.txt"))
    folder = folder_of("1.png", "2.png")
    with pytest.raises(ValueError, match="limit of 2,000,000,000"):
        ml.load_dataset(folder, size=20_000)
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(ValueError, match="limit of 2 files"):
        ml.load_dataset(folder)
