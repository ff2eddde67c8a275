"""Each layout lists folders as ``folder:label``, with ``!`` for the test and ``-`` for left out."""

import warnings

import pytest

import mossae_lab as ml

PARTS = "{0}/a:a {0}/b:b {1}/a:a! {1}/b:b!"


@pytest.mark.parametrize(
    "layout",
    [
        PARTS.format("seg_train/seg_train", "seg_test/seg_test") + " seg_pred/seg_pred:",
        PARTS.format("training_set", "test_set"),
        PARTS.format("set/Training-Data/images", "set/TestImages"),
        PARTS.format("train2017", "val2017"),
        *(PARTS.format("train", name) for name in ("eval", "evaluation", "dev", "holdout")),
        PARTS.format("train", "test") + " valid/a:a",
        PARTS.format("train", "val") + " test:!",
        "a/train:a a/test:a! b/train:b b/test:b!",
        "a:a b:b test/a:a! test/b:b!",
        "a:a b:b test:",
        "train/a:a train/b:b test/unknown:!",
        "train/a:a train/b:b test/a/deep:a!",
        "train/Cat:Cat train/red_fox:red_fox test/cat:Cat! test/Red-Fox:red_fox!",
        "train/A:A train/a:a test/a:a!",
        PARTS.format("train", "test") + " set/train/a:- set/train/b:- set/test/a:- set/test/b:-",
        "a:a b:b set/a:- set/b:-",
        "a:a b:b #recycle/a:- @Recycle:- @Recently-Snapshot/1:- mossae-work:-",
        "DCIM/100CANON: DCIM/101CANON:",
        "2024-05-01: 2024_05_02_Rome: 20240503:",
        "2023/05: 2023/06: 2024/05: 2024/06:",
        "a:a b:b 100APPLE:",
        "-1:-1 0:0 1:1",
        "bus:bus train:train freight_train:freight_train",
        "blood_test:blood_test freight_train:freight_train cat:cat",
        "images: masks:-",
        "train/images: valid/images:!",
        "images/train: images/val:!",
    ],
)
def test_folders_give_these_labels_and_this_split(folder_of, layout):
    wanted = dict(entry.split(":") for entry in layout.split())
    with warnings.catch_warnings(action="ignore"):
        data = ml.load_dataset(folder_of(*(f"{folder}/1.png" for folder in wanted)))
    found = dict.fromkeys(wanted, "-")
    for grey, label, is_test in zip(data.images[:, 0, 0], data.labels, data.is_test, strict=True):
        found[list(wanted)[grey // 10]] = (label or "") + ("!" if is_test else "")
    assert found == wanted
    assert bool(data.skipped) == ("-" in wanted.values())
    assert set(data.origin) == {"labels", "split"}


@pytest.mark.parametrize(
    "folders",
    [
        "train/a train/b test/c test/d",
        "day1/a day1/b day2/a day2/b",
        "train/a train/b final/a final/b",
        "train/a train/b new",
        "train_cats train_dogs test_cats test_dogs",
    ],
)
def test_a_layout_with_two_readings_is_refused(folder_of, folders):
    with pytest.raises(ValueError, match='labels="folders"'):
        ml.load_dataset(folder_of(*(f"{folder}/1.png" for folder in folders.split())))


def test_a_split_among_classes_is_no_class(folder_of):
    with pytest.raises(ValueError, match="split of its own"):
        ml.load_dataset(folder_of("a/1.png", "b/2.png", "x/train/a/1.png", "x/test/b/2.png"))


def test_the_labels_option_settles_it(folder_of):
    folder = folder_of("x/a/1.png", "x/b/1.png", "y/a/1.png", "y/b/1.png")
    assert ml.load_dataset(folder, labels="folders").labels.tolist() == list("xxyy")
    assert ml.load_dataset(folder, labels="subfolders").labels.tolist() == list("abab")
    assert ml.load_dataset(folder, labels="none").labels.tolist() == [None] * 4


def test_images_are_known_by_content_and_other_files_listed(folder_of):
    folder = folder_of("a/scan", "b/1.dat")
    (folder / "LICENSE").write_text("CC0")
    with warnings.catch_warnings(action="error"):
        data = ml.load_dataset(folder)
    assert (data.labels.tolist(), list(data.skipped)) == (["a", "b"], ["LICENSE"])
