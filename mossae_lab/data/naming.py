"""What names of files, folders and classes mean, and their order."""

import re
import unicodedata
from typing import Any

SPLIT_WORDS = {
    "train": "train|training",
    "validation": "val|valid|validation",
    "test": "test|testing",
}


def is_clutter(name: str) -> bool:
    """Whether a file or folder was put there by a system or an editor."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def part_of_split(name: str) -> str | None:
    """Which of "train", "test" and "validation" a name means, if any."""
    for part, words in SPLIT_WORDS.items():
        if re.fullmatch(f"({words})([-_ ]?(set|data|images))?", name.lower()):
            return part
    return None


def is_label_heading(heading: str) -> bool:
    """Whether a table's column is headed as labels usually are."""
    return bool(re.fullmatch(r"(label|class|category|target|digit|y)([ _]?name)?", heading.lower()))


def composed(name: str) -> str:
    """One spelling for each accent: macOS stores é as two characters."""
    return unicodedata.normalize("NFC", name)


def natural_key(name: str) -> tuple[list[Any], str]:
    """Sorts as people do.

    >>> sorted(["10.jpg", "B.jpg", "2.jpg", "a.jpg"], key=natural_key)
    ['2.jpg', '10.jpg', 'a.jpg', 'B.jpg']
    """
    parts = re.split(r"(\d+)", composed(name).casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name
