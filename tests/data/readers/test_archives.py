import shutil
import tarfile
import zipfile

import pytest

import mossae_lab as ml
from mossae_lab.data import limits


@pytest.mark.parametrize("format", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("wrapper", [".", "photos"])
@pytest.mark.parametrize("names", [("猫/1.png", "dog/1.png", "__MACOSX/a.png"), ("1.png", "2.png")])
def test_an_archive_is_the_same_as_its_folder(
    tmp_path, folder_of, assert_same, format, wrapper, names
):
    folder = folder_of(*names)
    root = folder if wrapper == "." else tmp_path
    found = ml.load_dataset(shutil.make_archive(tmp_path / "set", format, root, wrapper))
    assert_same(found, expected := ml.load_dataset(folder))
    assert found.names == expected.names


def test_a_changed_archive_is_read_again(tmp_path, folder_of):
    for names in (["1.png"], ["1.png", "2.png"]):
        archive = shutil.make_archive(tmp_path / "set", "zip", folder_of(*names))
        assert ml.load_dataset(archive).names == names


@pytest.mark.parametrize(
    "name", ["../../../../out.png", "..\\..\\..\\..\\out.png", "{}/out.png", "cat/D:out.png"]
)
def test_nothing_is_written_outside_the_cache(tmp_path, monkeypatch, name):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr(name.format(tmp_path), b"x")
    with pytest.raises(ValueError, match="outside its folder"):
        ml.load_dataset(tmp_path / "set.zip")
    assert not list(tmp_path.rglob("out.png"))


def test_a_link_out_of_a_tar_is_reported_and_not_followed(tmp_path, folder_of):
    folder = folder_of("1.png")
    (folder / "2.png").hardlink_to(folder / "1.png")
    (folder / "3.png").symlink_to(folder / "1.png")
    with tarfile.open(tmp_path / "set.tar", "w") as archive:
        archive.add(folder, "photos")
    with pytest.warns(UserWarning, match="3.png"):
        assert ml.load_dataset(tmp_path / "set.tar").names == ["1.png", "2.png"]


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_oversized_and_cut_archives_are_refused(tmp_path, folder_of, monkeypatch, format):
    path = tmp_path / shutil.make_archive(tmp_path / "set", format, folder_of("1.png", "2.png"))
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="limit of 100"):
        patch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
        ml.load_dataset(path)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(ValueError, match="Cannot unpack"):
        ml.load_dataset(path)


@pytest.mark.parametrize(
    ("classes", "encoding"), [(["牛", "猫"], "gbk"), (["café", "thés"], "cp850")]
)
def test_a_zip_of_unmarked_names_asks_for_their_encoding(tmp_path, folder_of, classes, encoding):
    names = [name.encode(encoding) for name in classes]
    folder = folder_of(*(f"{mark * len(names[0])}/1.png" for mark in "QZ"))
    path = tmp_path / shutil.make_archive(tmp_path / "set", "zip", folder)
    for mark, name in zip((b"Q", b"Z"), names, strict=True):
        path.write_bytes(path.read_bytes().replace(mark * len(name) + b"/", name + b"/"))
    with pytest.raises(ValueError, match="encoding="):
        ml.load_dataset(path)
    assert ml.load_dataset(path, encoding=encoding).class_names == classes
