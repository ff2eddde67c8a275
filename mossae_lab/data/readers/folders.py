"""A folder of images: every file in it is read, or listed with the reason."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mossae_lab.data import limits
from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import SUFFIXES, is_image
from mossae_lab.data.naming import SORT_RECORD, UNSURE, is_clutter, natural_key
from mossae_lab.data.pixels import Range, Size
from mossae_lab.data.readers.folder_labels import FOLDER_CHOICES, NOT_READ, Labelling, find_labels
from mossae_lab.data.readers.idx import IMAGES_FILE, idx_files, read_idx
from mossae_lab.data.readers.images import read_photos
from mossae_lab.data.readers.label_table import TABLES
from mossae_lab.data.readers.layout import UNLABELLED_FOLDER, read_layout

UNSUPPORTED = {".arw", ".cr2", ".cr3", ".dcm", ".dng", ".jxl", ".nef", ".psd", ".raf", ".svg"}
CUB_SPLIT = "train_test_split.txt"
COREL_CLASSES = (
    *("people", "beach", "buildings", "buses", "dinosaurs"),
    *("elephants", "flowers", "horses", "mountains", "food"),
)


@dataclass
class Options:
    """The arguments of ``load_dataset`` that concern a folder."""

    size: Size | None = None
    color: bool | None = None
    pixel_range: Range | None = None
    labels: Sequence[str] = ()
    label: str | int | None = None
    encoding: str | None = None


def read_folder(root: Path, options: Options) -> Dataset:
    """A folder of images, of IDX files, or of CUB-200-2011."""
    images, others, clutter = _list_files(root)
    prefix = _wrapper(images, others)
    if found := idx_files(root / prefix):
        data = read_idx(found, options.pixel_range).resized(options.size, options.color)
        unread = [name for name in images + others if not re.search(r"idx[13]-ubyte", name)]
        data.skipped |= clutter | dict.fromkeys(unread, "the IDX files were read instead.")
        return data
    _require_images(root, images, others)
    if {prefix + CUB_SPLIT, f"{prefix}images.txt"} <= set(others) and not options.labels:
        labelling = _cub_labels(root, prefix, images, others)
        return _read(root, f"{prefix}images/", list(labelling.labels), labelling, clutter, options)
    layout = read_layout(images)
    choices = [c if c in FOLDER_CHOICES else _table_named(c, root, prefix) for c in options.labels]
    labelling = find_labels(root, layout, others, choices, options.label, options.encoding)
    labelling.doubtful |= layout.left_out
    if SORT_RECORD in clutter:
        labelling.labels = {name: y for name, y in labelling.labels.items() if y != UNSURE}
    for name in (name for name in others if _suffix(name) in UNSUPPORTED):
        labelling.doubtful[name] = "this format is not read. Export it as JPEG or PNG."
    return _read(root, prefix, list(layout.folders), labelling, clutter, options)


def read_corel(root: Path, options: Options) -> Dataset:
    """Corel's ``0.jpg`` … ``999.jpg``, whose class is the number divided by 100."""
    images, others, clutter = _list_files(root)
    _require_images(root, images, others)
    images.sort(key=lambda name: natural_key(Path(name).name))
    for name in images:
        if not re.fullmatch(r"[0-9]{1,3}", Path(name).stem):
            raise ValueError(f"Corel's files are 0.jpg to 999.jpg, but {root} holds {name}.")
    labelling = Labelling(
        labels={name: str(int(Path(name).stem) // 100) for name in images},
        origin={"labels": "the hundreds of each file's number"},
        unread=dict.fromkeys(others, NOT_READ),
    )
    data = _read(root, _wrapper(images, others), images, labelling, clutter, options)
    data.class_names = [COREL_CLASSES[int(number)] for number in data.class_names]
    return data


def _read(
    root: Path,
    prefix: str,
    images: list[str],
    found: Labelling,
    clutter: dict[str, str],
    options: Options,
) -> Dataset:
    """Decode the images. Validation images train only where the test images have labels."""
    is_scored = any(found.parts.get(name) == "test" for name in found.labels or images)
    held_out = {"test"} if is_scored else {"test", "validation"}
    is_test = [found.parts.get(name) in held_out for name in images]
    if all(is_test):
        is_test = [False] * len(images)
    data = read_photos(
        root / prefix,
        [name.removeprefix(prefix) for name in images],
        [found.labels.get(name) for name in images],
        is_test,
        options.size,
        options.color,
        {name.removeprefix(prefix): why for name, why in found.doubtful.items()},
        pixel_range=options.pixel_range,
    )
    if found.doubtful:
        listing = "".join(f"\n  {name}: {why}" for name, why in list(found.doubtful.items())[:10])
        message = f"Did not use {len(found.doubtful):,} of the files; data.skipped lists them all:"
        warnings.warn(message + listing, stacklevel=5)
    for name, why in sorted((found.unread | clutter).items()):
        data.skipped.setdefault(name.removeprefix(prefix), why)
    data.origin = found.origin | ({} if any(is_test) else {"split": "none found"})
    return data


def _cub_labels(root: Path, prefix: str, images: list[str], others: list[str]) -> Labelling:
    def by_id(file: str) -> dict[str, str]:
        return dict(re.findall(r"(\d+) +(.*\S)", (root / prefix / file).read_text("utf-8-sig")))

    files, trains = by_id("images.txt"), by_id(CUB_SPLIT)
    found = Labelling(origin={"labels": "the folders' names", "split": CUB_SPLIT})
    for number, file in sorted(files.items(), key=lambda item: natural_key(item[1])):
        if number not in trains:
            raise ValueError(f"{CUB_SPLIT} has no line for {file}. Unpack the set again.")
        found.labels[name := f"{prefix}images/{file}"] = file.split("/")[0]
        found.parts[name] = "test" if trains[number] == "0" else "train"
    used = {*found.labels, prefix + CUB_SPLIT, f"{prefix}images.txt"}
    found.unread = {n: "CUB's own lists were followed." for n in images + others if n not in used}
    return found


def _list_files(root: Path) -> tuple[list[str], list[str], dict[str, str]]:
    """The images below ``root``, the other files, and what systems and editors have added."""
    clutter = {}

    def walk(path: str, prefix: str, above: set[str]) -> Iterator[str]:
        if (real := os.path.realpath(path)) in above:
            clutter[prefix] = "it is a link back to a folder around it."
            return
        for entry in list(os.scandir(path)):
            if is_clutter(entry.name):
                clutter[prefix + entry.name] = "it is hidden, or belongs to a system or a program."
            elif entry.is_dir() and Path(entry.path, SORT_RECORD).exists():
                clutter[prefix + entry.name] = (
                    "it holds a sort's copies. To read it, load it alone."
                )
            elif entry.is_dir():
                yield from walk(entry.path, f"{prefix}{entry.name}/", above | {real})
            else:
                yield prefix + entry.name

    files = []
    for name in walk(str(root), "", set()):
        files.append(name)
        limits.check_file_count(len(files), root)
    images, others = [], []
    for name in sorted(files, key=natural_key):
        is_unknown = _suffix(name) not in SUFFIXES and _suffix(name) not in UNSUPPORTED | TABLES
        if _suffix(name) in SUFFIXES or (
            is_unknown and (root / name).is_file() and is_image(root / name)
        ):
            images.append(name)
        else:
            others.append(name)
    return images, others, clutter


def _wrapper(images: list[str], others: list[str]) -> str:
    """The outer folders that every name shares, and so leaves out. An image keeps its last."""
    describing = [
        name
        for name in others
        if (base := Path(name).name).lower() in ("labels.csv", CUB_SPLIT)
        or IMAGES_FILE.fullmatch(base)
    ]
    shared = os.path.commonprefix(images + describing).split("/")[:-1]
    if not describing and all(name.count("/") == len(shared) for name in images):
        shared = shared[:-1]
    stop = next((i for i, name in enumerate(shared) if UNLABELLED_FOLDER.fullmatch(name)), None)
    return "".join(f"{name}/" for name in shared[:stop])


def _table_named(choice: str, root: Path, prefix: str) -> str:
    """A table's path from ``root`` if it lies inside, else in full."""
    for path in (root / choice, root / prefix / choice, Path(choice).expanduser()):
        if path.is_file():
            path, root = path.parent.resolve() / path.name, root.resolve()
            return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    raise FileNotFoundError(
        f"labels={choice!r} is no file in {root} or {Path.cwd()}. "
        f"Give the path of a table, or one of {FOLDER_CHOICES}."
    )


def _require_images(root: Path, images: list[str], others: list[str]) -> None:
    if not images:
        held = f"only files such as {', '.join(others[:3])}" if others else "no files"
        raise ValueError(
            f"There are no images in {root}: it holds {held}. Give a folder of JPEG, PNG, TIFF or "
            "HEIC files, or the path of the one file that holds the set."
        )


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
