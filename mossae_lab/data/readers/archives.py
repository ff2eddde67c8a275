"""Zip and tar files, unpacked into the cache and nowhere else."""

import codecs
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
UTF8_FLAG, UNIX = 0x800, 3
DAMAGE = (EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def unpack(path: Path, encoding: str | None = None) -> Path:
    """The folder that holds an archive's files, less a folder that wraps them all."""
    status = path.stat()
    home = cache_folder("archives") / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    folder = (
        home
        / f"{status.st_size}-{status.st_mtime_ns}-{codecs.lookup(encoding).name if encoding else 0}"
    )
    if not folder.is_dir():
        home.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            try:
                _extract(path, Path(scratch) / "files", encoding)
            except (*DAMAGE, UnicodeDecodeError, NotImplementedError) as error:
                raise ValueError(
                    f"Cannot unpack {path} ({error}). Unpack it yourself and give the folder."
                ) from error
            with suppress(OSError):  # another process finished first
                (Path(scratch) / "files").rename(folder)
        for stale in set(home.iterdir()) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    inside = [entry for entry in folder.iterdir() if not is_clutter(entry.name)]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _extract(path: Path, folder: Path, encoding: str | None) -> None:
    folder.mkdir()
    with ExitStack() as stack:
        members = _members(path, stack, encoding)
        for name, open_member in progress(members, "Unpacking", len(members)):
            place = PureWindowsPath(name)  # knows both kinds of slash, and drives
            # On Windows, joining "D:x.png" anywhere in a path goes to that drive.
            if any(PureWindowsPath(part).anchor or not part.strip(". ") for part in place.parts):
                raise ValueError(f"{path} would write {name} outside its folder. Pack it again.")
            target = folder.joinpath(*place.parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with open_member() as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)


def _members(path: Path, stack: ExitStack, encoding: str | None) -> list[Member]:
    members: list[Member] = []
    total = 0

    def add(name: str, size: int, open_member: Callable[[], Any]) -> None:
        nonlocal total
        members.append((name, open_member))
        total += size
        limits.check_file_count(len(members), path)
        limits.refuse_past(limits.MAX_UNPACKED_BYTES, total, "unpacked bytes", "Load a part.")

    if path.suffix.lower() == ".zip":
        zipped = stack.enter_context(zipfile.ZipFile(path))
        for info in zipped.infolist():
            if info.flag_bits & 1:
                raise NotImplementedError("it has a password")
            if not (name := _zip_name(info, path, encoding)).endswith(("/", "\\")):
                add(name, info.file_size, partial(zipped.open, info))
        return members
    tar = stack.enter_context(tarfile.open(path, encoding=encoding or "utf-8"))  # noqa: SIM115
    files: dict[str, tarfile.TarInfo] = {}
    for entry in tar:
        content = files.get(entry.linkname) if entry.islnk() else entry if entry.isfile() else None
        if content:
            files[entry.name] = content
            add(entry.name, content.size, partial(tar.extractfile, content))
        elif not entry.isdir():  # a link is never followed: an empty file gets it reported
            add(entry.name, 0, io.BytesIO)
    return members


def _zip_name(info: zipfile.ZipInfo, path: Path, encoding: str | None) -> str:
    """A zip marks its names as UTF-8, or leaves them in the packer's own unnamed encoding."""
    if info.flag_bits & UTF8_FLAG or info.orig_filename.isascii():
        return info.filename
    # The zip programs of macOS and Linux write UTF-8 unmarked, and add fields of their own.
    if encoding := encoding or ("utf-8" if info.create_system == UNIX and info.extra else None):
        with suppress(UnicodeDecodeError):
            return info.orig_filename.encode("cp437").decode(encoding)
    raise ValueError(
        f"{path} does not name the encoding of {info.orig_filename.encode('cp437')!r}. "
        'Give encoding="utf-8", or that of the Windows that packed it, such as "gbk" (Chinese), '
        '"cp932" (Japanese) or "cp850" (Western).'
    )
