"""What earlier sorts wrote into a folder, and what has become of it since."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Self

from mossae_lab.data.label_book import fingerprint
from mossae_lab.data.naming import SORT_RECORD, is_clutter
from mossae_lab.data.writing import replacing

FORMAT = 1


@dataclass
class Copy:
    """A file that a sort made. Its ``name`` is the only one of its kind in the whole output."""

    name: str
    folders: list[str]  # where it was put; two, while it is on its way from one to the other
    fingerprint: str
    source: str
    stamp: str  # of the source, whose fingerprint need not be taken again while this holds


@dataclass
class Record:
    """Kept in the output as a hidden file, so that the user's work there can be told from ours."""

    copies: list[Copy] = field(default_factory=list)
    classes: dict[str, str] = field(default_factory=dict)  # by folder
    groups: list[str] = field(default_factory=list)  # the classes that were only proposed
    results: list[str] = field(default_factory=list)  # fingerprints of tables, models and reports

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (path := folder / SORT_RECORD).exists():
            return cls()
        try:
            parts = json.loads(path.read_bytes())
            if parts.pop("format") != FORMAT:
                raise ValueError("it comes from a newer version")
            return cls(**parts | {"copies": [Copy(**copy) for copy in parts["copies"]]})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"Cannot read {path} ({error}). Sort into a new folder.") from error

    def write(self, folder: Path) -> None:
        parts = {"format": FORMAT, **vars(self)}
        with replacing(folder / SORT_RECORD) as new:
            new.write_text(json.dumps(parts, default=vars), encoding="ascii")

    def locate(self, folder: Path, files: list[str]) -> dict[str, str]:
        """Where among ``files`` each copy is now, by its name. Those that are gone are left out.

        A copy is known by its name, even if it was edited, or else by its bytes.
        """
        by_name = defaultdict(list)
        for file in files:
            by_name[PurePosixPath(file).name].append(file)
        places = {}
        for copy in self.copies:
            homes = [f"{home}/{copy.name}" for home in copy.folders]
            if len(found := by_name[copy.name]) > 1:
                # Beside one that the user has duplicated, the duplicate says where it belongs.
                same = [file for file in found if fingerprint(folder, file) == copy.fingerprint]
                found = sorted(same or found, key=lambda file: (file in homes) == bool(same))
            if found:
                places[copy.name] = found[0]
        gone = defaultdict(list)
        for copy in self.copies:
            if copy.name not in places:
                gone[copy.fingerprint].append(copy.name)
        for file in sorted(set(files) - set(places.values())) if gone else ():
            if names := gone.get(fingerprint(folder, file)):
                places[names.pop()] = file
        return places


def files_below(folder: Path) -> list[str]:
    """The paths within ``folder``, without what is hidden or in a recycle bin."""
    files = []
    for place, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if not is_clutter(name)]
        prefix = PurePosixPath(*Path(place).relative_to(folder).parts)
        files += [str(prefix / name) for name in names if not is_clutter(name)]
    return sorted(files)


def stamp(path: Path) -> str:
    """Text that changes when the file does."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
