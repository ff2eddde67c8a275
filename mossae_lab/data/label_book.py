"""Labels given by clicking. They are on disk at once, and never among the user's images."""

import functools
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import Path

import numpy as np
from filelock import FileLock

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import BUNDLED
from mossae_lab.data.naming import respell
from mossae_lab.data.readers.file_finder import FileFinder
from mossae_lab.data.readers.tables import (
    Row,
    escape,
    read_rows,
    tidy_labels,
    unescape,
    write_table,
)

HEADER = ["file", "label", "fingerprint"]
BOOK, SOURCE = "my-labels.csv", "source.txt"
LEFT_OUT = "(left out)"  # in place of a label: the image is neither learned from nor sorted

Entries = dict[str, tuple[str, str]]  # each file's label and fingerprint


class LabelBook:
    """The labels given to the images of ``source``, in a folder of its own under ``mossae-work``.

    The file is the only copy, so that a new kernel, or a second lab, starts where the last ended.
    It holds a fingerprint of each image's file, by which a label follows a move or a new name.
    ``home`` is the folder of the notebook in which they are clicked.
    """

    def __init__(self, source: str | os.PathLike[str], home: str | os.PathLike[str] = ".") -> None:
        name, self.source = os.fspath(source), None
        if name not in BUNDLED and (path := Path(name).expanduser()).exists():
            self.source = path = path.resolve()  # two folders may both be called "photos"
            name = f"{path.name}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"
        self.folder = Path(home, "mossae-work", re.sub(r"[^\w-]+", "-", name)[-60:]).resolve()
        self.file = self.folder / BOOK

    def read(self) -> dict[str, str]:
        """Each labelled file's label, oldest first."""
        return {name: label for name, (label, _) in _read(self.file).items()}

    def toggle(self, name: str, label: str, data: Dataset | None = None) -> None:
        """Give an image of ``data`` this label, or take the label back if it was given already."""
        self._change(lambda old: {name: None if old.get(name) == label else label}, data)

    def assign(self, labels: Mapping[str, str | None], data: Dataset) -> None:
        """Give these images of ``data`` these labels. ``None`` takes one back."""
        self._change(lambda old: labels, data)

    def apply(self, data: Dataset) -> Dataset:
        """``data`` with these labels, and with its own where there is none here."""
        entries, lost = self._follow(data)
        given = {name: label for name, (label, _) in entries.items() if name not in lost}
        given = respell(given, set(data.class_names))
        labels = map(given.get, data.names, data.labels)
        labelled = data.labelled([None if label == LEFT_OUT else label for label in labels])
        labelled.origin = dict(data.origin)
        if entries:
            note = f", and {len(lost):,} whose image is not here" if lost else ""
            own = f"{data.origin.get('labels', 'given')}; " if data.class_names else ""
            labelled.origin["labels"] = f"{own}{len(given):,} from {BOOK}{note}"
        return labelled

    def left_out(self, data: Dataset) -> np.ndarray:
        """A mask of the images that were set aside. ``apply`` gives them no label."""
        names = {name for name, (label, _) in self._follow(data)[0].items() if label == LEFT_OUT}
        return np.array([name in names for name in data.names], bool)

    def lost(self, data: Dataset) -> list[str]:
        """The files that have a label here, but are gone from ``data`` or have changed."""
        return sorted(self._follow(data)[1])

    def _change(
        self, changes: Callable[[dict[str, str]], Mapping[str, str | None]], data: Dataset | None
    ) -> None:
        """Write the ``changes``, which may depend on the labels that the file has now."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.with_name(".lock")):  # another kernel may be clicking too
            entries = _read(self.file) if data is None else self._follow(data)[0]
            new = changes({name: label for name, (label, _) in entries.items()})
            for label in filter(None, set(new.values())):
                if tidy_labels([(0, escape(label))], literal=True) != [label]:
                    raise ValueError(f"A table would not read {label!r} back. Use another name.")
            entries = {name: entry for name, entry in entries.items() if name not in new}
            entries |= {name: (label, "") for name, label in new.items() if label}
            tidy_labels([(0, label) for label, _ in entries.values()], literal=True)
            folder = self.source if data is None else data.folder
            if self.source:
                (self.folder / SOURCE).write_bytes(bytes(self.source))
            rows = [
                (file, label, known or fingerprint(folder, file))
                for file, (label, known) in entries.items()
            ]
            write_table(self.file, HEADER, rows)

    def _follow(self, data: Dataset) -> tuple[Entries, set[str]]:
        """The entries under their images' present names, and those that have no image."""
        if self.file.exists():
            return _follow(_read(self.file), data)
        for note in sorted(self.folder.parent.glob(f"*/{SOURCE}")):
            if not Path(os.fsdecode(note.read_bytes())).exists():  # it may have moved here
                old = {name: e for name, e in _read(note.with_name(BOOK)).items() if e[1]}
                entries, lost = _follow(old, data)
                if len(lost) < len(entries):
                    return entries, lost
        return {}, set()


def _read(file: Path) -> Entries:
    try:
        rows = read_rows(file) if file.exists() else []
        return _entries(rows) if rows else {}
    except ValueError as error:
        raise ValueError(f"Cannot read {file}. {error} Or move it away to start afresh.") from error


def _entries(rows: list[Row]) -> Entries:
    """Refuses other columns than the book's own, which the next click would erase."""
    header = next((row for _, row in rows if {*map(str.lower, row)} >= {"file", "label"}), [])
    start = next((line for line, row in rows if row == header), 0)
    records = {}
    for line, row in rows:
        if line > start and row != header:
            record = list(zip_longest(map(str.lower, header), row, fillvalue=""))
            if any(cell and heading not in HEADER for heading, cell in record):
                raise ValueError(f"Give it just the columns {', '.join(HEADER)}.")
            records[line] = dict(record)
    entries: Entries = {}
    labels = tidy_labels([(line, r["label"]) for line, r in records.items()], literal=True)
    for (line, cells), label in zip(records.items(), labels, strict=True):
        name = unescape(cells["file"]).removeprefix("./")
        if label and entries.setdefault(name, (label, cells.get("fingerprint", "")))[0] != label:
            raise ValueError(f"Line {line} gives {name} a second label. Keep one.")
    return entries


def _follow(entries: Entries, data: Dataset) -> tuple[Entries, set[str]]:
    names = set(data.names)
    in_place = {
        name
        for name, (_, known) in entries.items()
        if name in names and known in ("", fingerprint(data.folder, name))
    }
    if len(in_place) == len(entries):
        return entries, set()
    free = [name for name in data.names if name not in in_place]
    find, by_size = FileFinder(free), defaultdict(list)
    for name in free if data.folder else ():
        by_size[_size_and_time(data.folder, name)[0]].append(name)
    followed: Entries = {}
    lost: Entries = {}
    for name, (label, known) in entries.items():
        if name in in_place:
            found = [name]
        elif known:
            alike = by_size[known.partition("-")[0]]
            found = [n for n in alike if n not in followed and fingerprint(data.folder, n) == known]
            found = sorted(found, key=lambda n: Path(n).name != Path(name).name)[:1]
        else:
            found = find(name) if data.folder else []
        if len(found) == 1 and found[0] not in followed:
            followed[found[0]] = label, known
        else:
            lost[name] = label, known
    # A lost label is kept for its image's return, under a name that no other image has.
    lost = {f"{name} (gone)" if name in names else name: entry for name, entry in lost.items()}
    return lost | followed, set(lost)


def fingerprint(folder: Path | None, name: str) -> str:
    """A file's size and a hash of its bytes, or "" where there is no such file."""
    size, time = _size_and_time(folder, name)
    return f"{size}-{_hash(folder / name, size, time)}" if folder and size else ""


def _size_and_time(folder: Path | None, name: str) -> tuple[str, int]:
    if folder is None or not (folder / name).is_file():
        return "", 0
    status = (folder / name).stat()
    return str(status.st_size), status.st_ctime_ns


@functools.lru_cache(2**16)
def _hash(path: Path, *_version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
