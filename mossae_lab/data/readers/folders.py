"""What the layout of a folder says about its images' labels and split."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mossae_lab.data import limits
from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import SUFFIXES
from mossae_lab.data.naming import is_clutter, natural_key, part_of_split
from mossae_lab.data.pixels import Size
from mossae_lab.data.readers.idx import IMAGES_FILE, idx_files, read_idx
from mossae_lab.data.readers.images import read_photos
from mossae_lab.data.readers.label_table import read_labels

UNLABELLED_FOLDERS = {"unlabelled", "unlabeled"}
UNSUPPORTED = {".arw", ".cr2", ".cr3", ".dcm", ".dng", ".jxl", ".nef", ".psd", ".raf", ".svg"}
CUB_SPLIT = "train_test_split.txt"
COREL_CLASSES = (
    *("people", "beach", "buildings", "buses", "dinosaurs"),
    *("elephants", "flowers", "horses", "mountains", "food"),
)


def read_folder(folder: Path, size: Size | None, color: bool | None) -> Dataset:
    """A folder of IDX files, of CUB-200-2011, or of images."""
    folder, files = _unwrap(folder, _list_files(folder))
    if found := idx_files(folder):
        return read_idx(found).resized(size, color)
    if {CUB_SPLIT, "images.txt"} <= set(files):
        return _read_cub(folder, size, color)
    names = _images_among(files, folder)
    labels, is_test = _labels_and_split(names)
    skipped = {
        name: "this format is not read. Export it as JPEG or PNG."
        for name in files
        if _suffix(name) in UNSUPPORTED
    }
    for table in filter(_is_label_table, files):
        prefix = table[: -len("labels.csv")]
        if not any(name.startswith(prefix) for name in names):  # such as annotations/labels.csv
            prefix = ""
        rows = {name[len(prefix) :]: i for i, name in enumerate(names) if name.startswith(prefix)}
        listed, missing = read_labels(folder / table, list(rows))
        for name, row in rows.items():
            labels[row] = listed.get(name)
        skipped |= dict.fromkeys(missing, f"{table} lists it, but there is no such image.")
    return read_photos(folder, names, labels, is_test, size, color, skipped)


def read_corel(folder: Path, size: Size | None, color: bool | None) -> Dataset:
    """Corel's ``0.jpg`` … ``999.jpg``, whose class is the number divided by 100."""
    folder, files = _unwrap(folder, _list_files(folder))
    names = sorted(_images_among(files, folder), key=lambda name: natural_key(Path(name).name))
    for name in names:
        if not re.fullmatch(r"[0-9]{1,3}", Path(name).stem):
            raise ValueError(f"Corel's files are 0.jpg to 999.jpg, but {folder} holds {name}.")
    numbers = [str(int(Path(name).stem) // 100) for name in names]
    data = read_photos(folder, names, numbers, [False] * len(names), size, color)
    data.class_names = [COREL_CLASSES[int(number)] for number in data.class_names]
    return data


def _read_cub(folder: Path, size: Size | None, color: bool | None) -> Dataset:
    def by_id(file: str) -> dict[str, str]:
        return dict(re.findall(r"(\d+) +(.*\S)", (folder / file).read_text("utf-8-sig")))

    files, trains = by_id("images.txt"), by_id(CUB_SPLIT)
    if lost := [name for number, name in files.items() if number not in trains]:
        raise ValueError(f"{folder / CUB_SPLIT} has no line for {lost[0]}. Unpack the set again.")
    ids = sorted(files, key=lambda number: natural_key(files[number]))
    names = [files[number] for number in ids]
    species = [name.split("/")[0] for name in names]
    is_test = [trains[number] == "0" for number in ids]
    return read_photos(folder / "images", names, species, is_test, size, color)


def _labels_and_split(names: list[str]) -> tuple[list[str | None], list[bool]]:
    folders = [name.split("/")[:-1] for name in names]
    tops = {path[0] for path in folders if path and path[0].lower() not in UNLABELLED_FOLDERS}
    parts = {part_of_split(top) for top in tops}
    is_test = [False] * len(names)
    # Beside "bus" and "car", "train" is a class.
    if None not in parts or {"train", "test"} <= parts or {"train", "validation"} <= parts:
        held_out = "test" if "test" in parts else "validation"
        is_test = [bool(path) and part_of_split(path[0]) == held_out for path in folders]
        folders = [path[1:] if path and part_of_split(path[0]) else [] for path in folders]
    labels = [
        path[0] if path and UNLABELLED_FOLDERS.isdisjoint(map(str.lower, path)) else None
        for path in folders
    ]
    return labels, is_test


def _list_files(folder: Path) -> list[str]:
    """Every file below ``folder``, relative to it, leaving out what systems and editors add."""

    def walk(path: str, prefix: str, above: set[str]) -> Iterator[str]:
        if (real := os.path.realpath(path)) in above:  # a link back to an enclosing folder
            return
        for entry in list(os.scandir(path)):
            if is_clutter(entry.name):
                continue
            if entry.is_dir():
                yield from walk(entry.path, f"{prefix}{entry.name}/", above | {real})
            else:
                yield prefix + entry.name

    files = []
    for name in walk(str(folder), "", set()):
        files.append(name)
        limits.check_file_count(len(files), folder)
    return sorted(files, key=natural_key)


def _unwrap(folder: Path, files: list[str]) -> tuple[Path, list[str]]:
    """Go down through folders that hold only one other. The last around images is a class."""
    while True:
        wanted = [name for name in files if _suffix(name) in SUFFIXES or _describes_images(name)]
        tops = {name.split("/")[0] if "/" in name else "" for name in wanted}
        if len(tops) != 1 or not (top := tops.pop()) or top.lower() in UNLABELLED_FOLDERS:
            return folder, files
        if all(name.count("/") == 1 and _suffix(name) in SUFFIXES for name in wanted):
            return folder, files
        folder = folder / top
        files = [name.removeprefix(f"{top}/") for name in files if name.startswith(f"{top}/")]


def _images_among(files: list[str], folder: Path) -> list[str]:
    if names := [name for name in files if _suffix(name) in SUFFIXES]:
        return names
    held = f"only files such as {', '.join(files[:3])}" if files else "no files"
    raise ValueError(
        f"There are no images in {folder}: it holds {held}. Give a folder of JPEG, PNG, TIFF or "
        "HEIC files, or the path of the one file that holds the set."
    )


def _describes_images(name: str) -> bool:
    base = name.rpartition("/")[2]
    return _is_label_table(name) or base == CUB_SPLIT or bool(IMAGES_FILE.fullmatch(base))


def _is_label_table(name: str) -> bool:
    return name.rpartition("/")[2].lower() == "labels.csv"


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
