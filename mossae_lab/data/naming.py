"""What names of files, folders and classes mean, and their order."""

import functools
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

SPLIT_WORDS = {
    "train": "train|training",
    "validation": "val|valid|validation|validate|dev",
    "test": "test|testing|eval|evaluation|holdout",
}
CLUTTER = {
    *("__macosx", "__pycache__", "mossae-work", "thumbs.db", "desktop.ini", "lost+found"),
    *("$recycle.bin", "recycler", "system volume information", "network trash folder"),
    *("#recycle", "#snapshot", "@eadir", "@recycle", "@recently-snapshot", "@__thumb"),
    *("@transcode", "@sharebin", "@tmp", "~snapshot"),
}
# The file that marks an output of ``mossae-lab sort``, and that output's folder of no class.
SORT_RECORD, UNSURE = ".mossae-sort.json", "unsure"


def is_clutter(name: str) -> bool:
    """Whether a file or folder was put there by a system or an editor."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def part_of_split(name: str) -> str | None:
    """Which of "train", "test" and "validation" a name means, if any."""
    for part, words in SPLIT_WORDS.items():
        if re.fullmatch(f"({words})([-_ ]?(set|data|images))?", name.lower()):
            return part
    return None


@functools.lru_cache(2**12)
def split_word(name: str) -> tuple[str, str] | None:
    """The part of a split that one word of a name means, and the name's other words.

    >>> split_word("seg_train"), split_word("TestImages2"), split_word("contest")
    (('train', 'seg'), ('test', 'images'), None)
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    parts = {part for word in words if (part := part_of_split(word))}
    rest = " ".join(word for word in words if not part_of_split(word) and word != "set")
    return (parts.pop(), rest) if len(parts) == 1 else None


def is_label_heading(heading: str) -> bool:
    """Whether a table's column is headed as labels usually are."""
    pattern = r"(labels?|class|category|target|digit|choice|y)([ _]?(name|id))?"
    return bool(re.fullmatch(pattern, heading.lower()))


def respell(labels: Mapping[str, str], classes: set[str]) -> dict[str, str]:
    """``labels`` in the spelling of ``classes``, where only case or punctuation differs.

    >>> respell({"1.jpg": "Red_oak", "2.jpg": "elm"}, {"red oak"})
    {'1.jpg': 'red oak', '2.jpg': 'elm'}
    """

    def key(label: str) -> str:
        return re.sub(r"(?<=\w)[-_ ]+(?=\w)", " ", composed(label).casefold())

    used = set(labels.values())
    unused = {key(name): name for name in sorted(classes - used)}  # "A" beside "a" is two classes
    spelling = {label: unused.get(key(label), label) for label in used - classes}
    return {name: spelling.get(label, label) for name, label in labels.items()}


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
