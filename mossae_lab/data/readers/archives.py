"""Zip and tar files, unpacked into the cache and nowhere else."""

import hashlib
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from mossae_lab.data import limits
from mossae_lab.data.naming import is_clutter
from mossae_lab.folders import cache_folder
from mossae_lab.progress import progress

Member = tuple[str, Callable[[], Any]]  # a name, and how to open it
DAMAGE = (EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def unpack(path: Path) -> Path:
    """The folder that holds an archive's files, less a folder that wraps them all."""
    status = path.stat()
    home = cache_folder("archives") / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    folder = home / f"{status.st_size}-{status.st_mtime_ns}"
    if not folder.is_dir():
        home.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            try:
                _extract(path, Path(scratch) / "files")
            except (*DAMAGE, UnicodeDecodeError, NotImplementedError) as error:
                raise ValueError(
                    f"Cannot unpack {path} ({error}). Unpack it yourself and give the folder."
                ) from error
            with suppress(OSError):  # another process finished first
                (Path(scratch) / "files").rename(folder)
        for stale in set(home.iterdir()) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    inside = list(folder.iterdir())
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _extract(path: Path, folder: Path) -> None:
    folder.mkdir()
    with ExitStack() as stack:
        members = _members(path, stack)
        for name, open_member in progress(members, "Unpacking", len(members)):
            place = PureWindowsPath(name)  # knows both kinds of slash, and drives
            if place.anchor or ".." in place.parts:
                raise ValueError(f"{path} would write {name} outside its folder. Pack it again.")
            if not any(map(is_clutter, place.parts)):
                target = folder.joinpath(*place.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with open_member() as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)


def _members(path: Path, stack: ExitStack) -> list[Member]:
    members: list[Member] = []
    total = 0

    def add(name: str, size: int, open_member: Callable[[], Any]) -> None:
        nonlocal total
        members.append((name, open_member))
        total += size
        limits.check_file_count(len(members), path)
        limits.refuse_past(limits.MAX_UNPACKED_BYTES, total, "unpacked bytes", "Load a part.")

    if path.suffix.lower() == ".zip":
        zipped = stack.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
        for info in zipped.infolist():
            if info.flag_bits & 1:
                raise NotImplementedError("it has a password")
            if not info.filename.endswith(("/", "\\")):
                add(info.filename, info.file_size, partial(zipped.open, info))
        return members
    tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
    files: dict[str, tarfile.TarInfo] = {}
    for entry in tar:
        content = files.get(entry.linkname) if entry.islnk() else entry if entry.isfile() else None
        if content:
            files[entry.name] = content
            add(entry.name, content.size, partial(tar.extractfile, content))
        elif not entry.isdir():  # a link is never followed: an empty file gets it reported
            add(entry.name, 0, io.BytesIO)
    return members
