import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

import mossae_lab as ml
from mossae_lab.data.naming import SORT_RECORD
from mossae_lab.sorting import output
from mossae_lab.sorting.sort import sort_images

OUT = Path("out")
THREE = {"r0.png": "red", "g0.png": "green", "b0.png": "blue"}


def mean_colour():
    return FunctionTransformer(np.mean, kw_args={"axis": (1, 2)})


@pytest.fixture(autouse=True)
def _a_model_that_is_not_stored(monkeypatch):
    """tests/commands/test_sort.py saves a real one."""
    monkeypatch.setattr("mossae_lab.sorting.sort.save", lambda _, path: path.write_text("model"))


def sort(folder, labels=None, out=OUT, **options):
    data = ml.load_dataset(folder)
    if labels:
        data = data.labelled([labels.get(name) for name in data.names])
    options.setdefault("confidence", 0)
    return sort_images(data, out, ml.ImageClassifier(mean_colour()), **options).decisions.table


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def letters(out=OUT):
    """The first letters of each folder's files. An outlier or two may be unsure."""
    folders = [path for path in out.iterdir() if path.is_dir() and path.name != "unsure"]
    return {f.name: "".join(sorted({p.name[0] for p in f.iterdir()})) for f in folders}


def folder_of(name):
    [path] = OUT.glob(f"*/{name}")
    return path.parent


def test_every_image_is_copied_once_and_the_originals_are_only_read(photos):
    before = contents(photos)
    table = sort(photos, THREE)
    assert letters() == {"red": "r", "green": "g", "blue": "b"}
    assert dict(zip(table["file"], map(contents(OUT).get, table["copy"]), strict=True)) == before
    assert contents(photos) == before and len(list(OUT.glob("*/*"))) == 24
    assert pd.read_csv(OUT / "predictions.csv")["copy"].tolist() == table["copy"].tolist()
    first = contents(OUT)
    sort(photos, THREE)
    assert contents(OUT).keys() == first.keys()


def test_a_guess_under_the_confidence_is_unsure_and_moves_when_it_no_longer_is(photos):
    sort(photos, THREE, confidence=1)
    assert len(list(OUT.glob("unsure/*"))) == 21
    sort(photos, THREE)
    assert len(list(OUT.glob("red/*"))) > 5 and len(list(OUT.glob("*/*"))) == 24


def test_renamed_groups_become_labels_and_the_others_stay(photos):
    sort(photos, n_groups=3)
    assert sorted(letters().values()) == ["b", "g", "r"] and not (OUT / "model.mossae").exists()
    folder_of("r0.png").rename(OUT / "red")
    (folder_of("g1.png") / "g1.png").rename(OUT / "red/mine.png")
    before = letters()
    shutil.copy(photos / "r0.png", photos / "r9.png")
    table = sort(photos).set_index("file")
    assert letters() == before and (OUT / "model.mossae").exists()
    assert table.loc["g1.png", ["label", "copy"]].tolist() == ["red", "red/mine.png"]
    assert table.loc["g1.png", "suggested"] == folder_of("g0.png").name
    assert table.loc["r9.png", ["why", "copy"]].tolist() == ["guessed", "red/r9.png"]
    assert re.search(r"learned from \d+ copies that", (OUT / "report.html").read_text("utf-8"))


def test_a_few_copies_dragged_to_new_folders_replace_the_groups(photos):
    sort(photos, n_groups=2)
    for name, label in THREE.items():
        (OUT / label).mkdir()
        (folder_of(name) / name).rename(OUT / label / name)
    sort(photos)
    assert letters() == {"red": "r", "green": "g", "blue": "b"}


def test_an_output_can_be_fed_back_as_a_folder_of_classes(photos):
    sort(photos, THREE, confidence=1)
    assert ml.load_dataset(OUT).class_names == ["blue", "green", "red"]
    sort(OUT, out="again")
    assert letters(Path("again")) == {"red": "r", "green": "g", "blue": "b"}


def test_nothing_of_the_users_in_a_former_output_is_touched(photos):
    sort(photos, THREE, confidence=1)
    (OUT / "unsure/r1.png").write_bytes(b"retouched")
    (OUT / "unsure/g1.png").rename(OUT / "g1.png")
    (OUT / "red/R8.PNG").write_bytes(b"another photo")
    (OUT / "predictions.csv").write_text("my notes")
    (OUT / "report.html").write_text("my page")
    (photos / "b1.png").unlink()  # so its copy is now the only one
    shutil.copy(photos / "r0.png", photos / "r8.png")
    shutil.copy(photos / "b0.png", photos / "b2.png")  # another photo under an old name
    mine = ["unsure/r1.png", "g1.png", "red/R8.PNG", "predictions.csv", "report.html"]
    mine = {name: contents(OUT)[name] for name in [*mine, "unsure/b1.png", "unsure/b2.png"]}
    for _ in range(2):
        sort(photos, THREE)
        assert mine.items() <= contents(OUT).items()
    assert {"red/r8-2.png", "blue/b2-2.png", "predictions-2.csv"} <= contents(OUT).keys()
    assert not (OUT / "report-3.html").exists()


def test_a_copy_follows_its_original_into_a_class_folder(photos):
    sort(photos, n_groups=2)
    for name, label in THREE.items():
        (photos / label).mkdir()
        (photos / name).rename(photos / label / "1.png")
    sort(photos)
    assert letters() == {"red": "r", "green": "g", "blue": "b"}
    assert len(list(OUT.glob("*/*"))) == 24


def test_any_class_gets_a_folder_of_its_own_and_stays_text(photos):
    classes = ["..", "a/b", "a_b", "CON", "unsure", "Cat", "cat", "report.html", "猫" * 99]
    classes += ["<img src=x onerror=alert(1)>", "=1+1", ".git"]
    labels = dict(zip(sorted(path.name for path in photos.iterdir()), classes * 2, strict=True))
    for _ in range(2):
        table = sort(photos, labels)
        assert dict(zip(table["file"], table["label"], strict=True)) == labels
    folders = {copy.split("/")[0].casefold() for copy in table["copy"]}
    assert len(folders) == len(classes) and not folders & {"con", "unsure", "..", "report.html"}
    assert len(list(OUT.glob("*/*"))) == 24 and sorted(Path().iterdir()) == [OUT, Path("photos")]
    page = (OUT / "report.html").read_text("utf-8")
    assert "<img src=x" not in page and "&lt;img src=x" in page
    assert all(link.startswith(("./", "#", "data:")) for link in re.findall('href="(.*?)"', page))
    assert ",'=1+1," in (OUT / "predictions.csv").read_text("utf-8")


def test_equal_file_names_are_all_kept(photos):
    for name, place in {"r0": "x/1.png", "r1": "x/deep/1.PNG", "g0": "y/1.png"}.items():
        (photos / place).parent.mkdir(parents=True, exist_ok=True)
        (photos / f"{name}.png").rename(photos / place)
    table = sort(photos)
    assert len({Path(copy).name.lower() for copy in table["copy"]}) == 24


def test_an_output_inside_the_photos_is_never_read_as_photos(photos):
    for _ in range(2):
        assert len(sort(photos, THREE, photos / "deep/sorted")) == 24
    assert "a sort's copies" in ml.load_dataset(photos).skipped["deep/sorted"]


def test_places_that_are_refused(photos):
    (mine := Path("mine")).mkdir()
    (mine / "report.html").write_text("mine")
    for out, why in {photos: "inside", Path(): "inside", mine: "no sort wrote"}.items():
        with pytest.raises(ValueError, match=why):
            sort(photos, THREE, out)
    assert not list(Path().rglob(SORT_RECORD))


def test_too_little_space_is_found_before_any_work(photos, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=output.SPARE_BYTES))
    with pytest.raises(OSError, match="MB free"):
        sort_images(ml.load_dataset(photos), OUT, model=None)
    assert not OUT.exists()


@pytest.mark.parametrize("has_earlier_sort", [False, True])
def test_an_interrupted_sort_ends_as_a_whole_one_does(photos, monkeypatch, has_earlier_sort):
    whole = sort(photos, THREE, "whole")
    if has_earlier_sort:
        sort(photos, THREE, confidence=1)

    def stopping(items, *_):
        yield from items[:7]
        (OUT / output.PARTIAL).write_bytes(b"half a fi")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output, "progress", stopping)
        sort(photos, THREE)
    pd.testing.assert_frame_equal(sort(photos, THREE), whole)
    assert contents(OUT).keys() == contents(Path("whole")).keys()


def test_the_report_lists_what_needs_a_look(photos):
    shutil.copy(photos / "g3.png", photos / "g3 again.png")
    (photos / "notes.doc").touch()
    colours = {"r": "red", "g": "green", "b": "blue"}
    sort(photos, {p.name: colours[p.name[0]] for p in photos.glob("*.png")} | {"r5.png": "blue"})
    parts = (OUT / "report.html").read_text("utf-8").split('<h2 id="')[1:]
    titles = {part.split('"')[0]: re.findall('title="(.*?)"', part) for part in parts}
    assert titles["doubtful-labels"] == ["r5.png"]
    assert sorted(titles["copies"]) == ["g3 again.png", "g3.png"]
    assert "notes.doc" in parts[-1]
