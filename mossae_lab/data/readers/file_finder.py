"""From a file's name as a table gives it to the image that it means."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from mossae_lab.data.naming import composed
from mossae_lab.data.readers.tables import unescape

UPLOAD_PREFIX = re.compile(r"(^.*/upload/\d+/|(?<![^/]))[0-9a-f]{8}-(?=[^/]+$)")  # Label Studio's
ELSEWHERE = re.compile(r"/|\w+:/")  # a full path, or an address


class FileFinder:
    """The images that a cell may mean. People leave out folders and suffixes, or add a path."""

    def __init__(self, names: Sequence[str]) -> None:
        shared = os.path.commonprefix(list(names)).rfind("/") + 1
        self.exact = {name[shared:]: name for name in names} | {name: name for name in names}
        self.whole = set(map(_plain, self.exact))
        self.folders = {folder for name in names for folder in _folders(name)}
        self.by_tail: dict[str, list[str]] = defaultdict(list)
        for name in names:
            for tail in _tails(_plain(name)):
                stem = re.sub(r"\.\w+$", "", tail)
                for key in {tail, stem, _without_zeros(stem)}:
                    self.by_tail[key].append(name)

    def __call__(self, cell: str) -> list[str]:
        cell = unescape(cell).replace("\\", "/").removeprefix("./")
        if cell in self.exact:
            return [self.exact[cell]]
        address = unquote(cell).split("?d=")[-1].split("?")[0]
        for spelling in dict.fromkeys([cell, address, UPLOAD_PREFIX.sub("", address)]):
            # A full path may start anywhere, but /old/spring/1.jpg does not mean autumn/1.jpg.
            within = self.folders.intersection(_folders(spelling)[-1:])
            for depth, tail in enumerate(_tails(_plain(spelling))):
                # test/1.jpg does not mean train/1.jpg.
                fits = not depth or tail in self.whole or ELSEWHERE.match(cell)
                if fits and tail in self.by_tail:
                    return [name for name in self.by_tail[tail] if within <= set(_folders(name))]
        return self.by_tail.get(_without_zeros(cell), [])


def _plain(name: str) -> str:
    return composed(name).casefold().replace(" ", "_").strip()


def _folders(path: str) -> list[str]:
    return _plain(path).split("/")[:-1]


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _without_zeros(stem: str) -> str:
    """A spreadsheet saves 007 as 7, and pandas may save it as 7.0."""
    return re.sub(r"^0*([0-9]+)(\.0)?$", r"\1", stem)
