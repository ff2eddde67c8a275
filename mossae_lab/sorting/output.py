"""The folder that images are sorted into. Nothing of the user's in it is changed or moved."""

import itertools
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mossae_lab.data.label_book import fingerprint
from mossae_lab.data.naming import SORT_RECORD, UNSURE, composed, is_clutter, respell
from mossae_lab.data.writing import replacing
from mossae_lab.progress import in_parallel, progress
from mossae_lab.sorting.names import FreeNames, folded
from mossae_lab.sorting.record import Copy, Record, files_below, stamp

TABLE, MODEL, REPORT = "predictions.csv", "model.mossae", "report.html"
PARTIAL = ".mossae-sort.part"
SPARE_BYTES = 50_000_000  # for the model, the table and the report
BLOCK_BYTES = 4096  # the least that a file takes on a disk


def check_place(out: Path, source: Path | None) -> None:
    """Refuse an output that would mix copies with the user's own files."""
    if source is not None and source.resolve().is_relative_to(out.resolve()):
        raise ValueError(
            f"The images to sort are inside the output, {out}. To feed back changes that you made "
            "there, sort the original folder into it again. Or choose another output."
        )
    if not out.exists() or (out / SORT_RECORD).exists():
        return
    if not out.is_dir() or not all(is_clutter(path.name) for path in out.iterdir()):
        raise ValueError(f"{out} holds files that no sort wrote. Choose a new or empty folder.")


class Output:
    """The folder ``out``, as it stands, and the copy that each of the ``sources`` has in it.

    A copy that is unedited, and still where a sort put it, is ours to move. Any other file is the
    user's. No file is ever deleted, and a copy that is missing is made again.
    """

    def __init__(self, out: Path, sources: Sequence[Path]) -> None:
        self.out, self.sources, self.record = out, sources, Record.read(out)
        files = files_below(out)
        self.places = self.record.locate(out, files)
        self.copies = self._match(files)

    def moved(self) -> dict[int, str | None]:
        """The class of each row whose copy the user has put in another folder, or ``None``."""
        labels = {}
        for row, copy in enumerate(self.copies):
            folder, slash, _ = self.places.get(copy.name, "").partition("/")
            if folder and composed(folder) not in map(composed, copy.folders):
                labels[row] = self._class_of(folder) if slash else None
        return labels

    def in_groups(self) -> dict[int, str]:
        """The proposed group of each row whose copy was left in it."""
        groups, moved = set(self.record.groups), self.moved()
        found = {row: self.places.get(copy.name, "") for row, copy in enumerate(self.copies)}
        classes = {row: self.record.classes.get(path.split("/")[0]) for row, path in found.items()}
        return {row: y for row, y in classes.items() if y and y in groups and row not in moved}

    def renamed_groups(self) -> set[str]:
        """The proposed groups whose copies are all in other folders now."""
        left = {self.record.classes.get(self.copies[row].folders[-1], "") for row in self.moved()}
        return left.intersection(self.record.groups) - set(self.in_groups().values())

    def check_space(self) -> None:
        missing = (copy for copy in self.copies if copy.name not in self.places)
        needed = SPARE_BYTES + sum(int(copy.stamp.split()[0]) + BLOCK_BYTES for copy in missing)
        disk = next(path for path in (self.out, *self.out.absolute().parents) if path.exists())
        if needed > (free := shutil.disk_usage(disk).free):
            raise OSError(
                f"The copies need {needed / 1e6:,.0f} MB, but the disk of {self.out} has "
                f"{free / 1e6:,.0f} MB free. Make room, or sort into a folder on another disk."
            )

    def arrange(self, classes: Sequence[str | None], groups: Sequence[str]) -> list[str]:
        """Put each row's copy in its class's folder, or with ``None`` in ``unsure``.

        Returns where each copy is, since the user's own moves and edits stay as they are. The plan
        is recorded first, so that a sort that was interrupted can go on.
        """
        self.out.mkdir(parents=True, exist_ok=True)
        (self.out / PARTIAL).unlink(missing_ok=True)
        folder_of, steps = self._folders(classes), []
        for row, (copy, name) in enumerate(zip(self.copies, classes, strict=True)):
            folder, place = folder_of[name], self.places.get(copy.name)
            if place is None:
                copy.folders = [folder]
                steps.append(row)
            elif place == f"{folder}/{copy.name}":
                copy.folders = [folder] if folder in copy.folders else copy.folders
            elif self._is_ours(copy, place):
                copy.folders = [place.partition("/")[0], folder]
                steps.append(row)
        self.record.groups = sorted({*self.record.groups, *groups})
        self.record.write(self.out)
        for row in progress(steps, "Copying", len(steps)):
            self._put(self.copies[row], self.sources[row])
        if steps:
            self.record.write(self.out)
        return [self.places[copy.name] for copy in self.copies]

    def write(self, name: str, writer: Callable[[Path], object]) -> Path:
        """Write a result over the last sort's, or under a numbered name if that was edited."""
        stem, suffix = name.split(".")
        for number in itertools.count(1):
            path = self.out / (name if number == 1 else f"{stem}-{number}.{suffix}")
            if not os.path.lexists(path) or fingerprint(self.out, path.name) in self.record.results:
                break
        with replacing(path) as new:
            writer(new)
            self.record.results = [*self.record.results[-50:], fingerprint(new.parent, new.name)]
            self.record.write(self.out)
        return path

    def _match(self, files: list[str]) -> list[Copy]:
        """Each source's copy, by its bytes, so that it follows the source's moves. Or a new one."""
        copies = self.record.copies
        paths, stamps = [str(path) for path in self.sources], [*map(stamp, self.sources)]
        known = {(copy.source, copy.stamp): copy.fingerprint for copy in copies}
        new = [row for row, key in enumerate(zip(paths, stamps, strict=True)) if key not in known]
        taken = in_parallel(lambda row: fingerprint(Path(), paths[row]), new, "Checking files")
        known |= {(paths[row], stamps[row]): value for row, value in zip(new, taken, strict=True)}
        prints = [known[key] for key in zip(paths, stamps, strict=True)]

        unmoved = {(copy.source, copy.fingerprint): copy for copy in copies}
        matched = [unmoved.pop(key, None) for key in zip(paths, prints, strict=True)]
        spare = defaultdict(list)
        for copy in unmoved.values():
            spare[copy.fingerprint].append(copy)
        names = FreeNames([*(c.name for c in copies), *(PurePosixPath(f).name for f in files)])
        result = []
        for row, (source, found) in enumerate(zip(self.sources, matched, strict=True)):
            if found is None and spare.get(prints[row]):
                found = spare[prints[row]].pop(0)
            if found is None:
                found = Copy(names.take(source.stem, source.suffix), [], prints[row], "", "")
                copies.append(found)
            found.source, found.stamp = paths[row], stamps[row]
            result.append(found)
        return result

    def _class_of(self, folder: str) -> str | None:
        if folded(folder) == UNSURE:
            return None
        return self.record.classes.get(folder, " ".join(composed(folder).split()))

    def _folders(self, classes: Sequence[str | None]) -> dict[str | None, str]:
        """Each class's folder: the one that it has, or else a new one."""
        entries = sorted(self.out.iterdir())
        there = [p.name for p in entries if p.is_dir() and not p.is_symlink()]
        there = [name for name in there if not is_clutter(name)]
        wanted = set(filter(None, classes))
        named = respell({name: y for name in there if (y := self._class_of(name))}, wanted)
        folder_of: dict[str | None, str] = {y: name for name, y in named.items()}
        folder_of[None] = next((name for name in there if name not in named), UNSURE)
        names = FreeNames([UNSURE, TABLE, MODEL, REPORT, *(path.name for path in entries)])
        for name in sorted(wanted - folder_of.keys()):
            folder_of[name] = names.take(name)
            self.record.classes[folder_of[name]] = name
        return folder_of

    def _is_ours(self, copy: Copy, place: str) -> bool:
        is_home = any(place == f"{folder}/{copy.name}" for folder in copy.folders)
        return is_home and fingerprint(self.out, place) == copy.fingerprint

    def _put(self, copy: Copy, source: Path) -> None:
        place, target = self.places.get(copy.name), self.out / copy.folders[-1] / copy.name
        whole = self.out / (place or PARTIAL)
        if place is None:
            status = source.stat()
            shutil.copyfile(source, whole)
            os.utime(whole, ns=(status.st_atime_ns, status.st_mtime_ns))
        target.parent.mkdir(exist_ok=True)
        if os.path.lexists(target):
            raise FileExistsError(f"{target} is in the way. Move it, and sort again.")
        whole.rename(target)
        if place is not None:
            with suppress(OSError):  # unless it was the last file there
                whole.parent.rmdir()
        copy.folders = copy.folders[-1:]
        self.places[copy.name] = f"{copy.folders[0]}/{copy.name}"
