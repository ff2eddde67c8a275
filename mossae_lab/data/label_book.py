"""Labels given by clicking. They are on disk at once, and never among the user's images."""

import hashlib
import os
import re
from pathlib import Path

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import BUNDLED
from mossae_lab.data.readers.tables import DELIMITERS, cells, read_lines, unescape, write_table

HEADER = ["file", "label"]


class LabelBook:
    """The labels given to the images of ``source``, in a folder of its own under ``mossae-work``.

    The file is the only copy, so that a new kernel, or a second lab, starts where the last ended.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        name = os.fspath(source)
        if name not in BUNDLED and (path := Path(name).expanduser()).exists():
            path = path.resolve()  # two folders may both be called "photos"
            name = f"{path.name}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"
        self.folder = Path("mossae-work", re.sub(r"[^\w-]+", "-", name)[-60:]).resolve()
        self.file = self.folder / "my-labels.csv"

    def read(self) -> dict[str, str]:
        """Each labelled file's label."""
        if not self.file.exists():
            return {}
        lines = read_lines(self.file)
        for delimiter in DELIMITERS:  # a spreadsheet may have saved it with another
            rows = [[*map(unescape, row), ""] for _, row in cells(lines, delimiter)]
            if rows and rows[0][:2] == HEADER and not any(any(row[2:]) for row in rows):
                return {row[0]: row[1] for row in rows[1:] if row[1]}
        raise ValueError(
            f'{self.file} should have just two columns, headed "file" and "label". '
            "Correct it, or move it away to start afresh."
        )

    def toggle(self, name: str, label: str) -> None:
        """Give a file this label, or take the label back if it was given already."""
        labels = self.read()
        if labels.pop(name.strip(), None) != label:
            labels[name.strip()] = label
        write_table(self.file, HEADER, labels.items())

    def apply(self, data: Dataset) -> Dataset:
        """``data`` with these labels, and with its own where there is none here."""
        labels = self.read()
        rows = zip(data.names, data.labels, strict=True)
        return data.labelled(labels.get(name.strip(), own) for name, own in rows)
