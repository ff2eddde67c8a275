"""Names for files and folders that every system accepts, and that no disk confuses."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from mossae_lab.data.naming import composed, is_clutter

MOST_BYTES = 200
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.I)


def safe_name(name: str) -> str:
    """``name`` as one visible part of a path.

    >>> [safe_name(name) for name in ("red oak", "a/b", "..", "CON", ".git")]
    ['red oak', 'a_b', '__', '_CON', '_git']
    """
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[. ]', "_", name)
    while len(os.fsencode(name)) > MOST_BYTES:
        name = name[:-1]
    name = re.sub(r"[. ]$", "_", name)
    return f"_{name}" if WINDOWS_DEVICE.fullmatch(name) or is_clutter(name) or not name else name


def folded(name: str) -> str:
    """The form in which the disks of macOS and Windows compare names."""
    return composed(name).casefold()


class FreeNames:
    """Hands out safe names, which differ from those ``taken`` and each other in more than case.

    >>> names = FreeNames(["a.JPG"])
    >>> names.take("A", ".jpg"), names.take("a", ".jpg"), names.take("b")
    ('A-2.jpg', 'a-3.jpg', 'b')
    """

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = set(map(folded, taken))
        self.tried: Counter[str] = Counter()

    def take(self, stem: str, suffix: str = "") -> str:
        stem = safe_name(stem)
        suffix = suffix and f".{safe_name(suffix[1:21])}"
        wanted = folded(name := stem + suffix)
        while folded(name) in self.taken:
            self.tried[wanted] += 1
            name = f"{stem}-{self.tried[wanted] + 1}{suffix}"
        self.taken.add(folded(name))
        return name
