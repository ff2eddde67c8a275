"""What names of files, folders and classes mean, and their order."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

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


def number_classes(labels: Iterable[Any]) -> tuple[np.ndarray, list[str]]:
    """Each label's index into the sorted class names. ``None``, NaN, "" and -1 are no label.

    >>> number_classes([10.0, 2.0, -1.0])
    (array([ 1,  0, -1]), ['2', '10'])
    """
    values = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    text = {value: _as_name(value) for value in set(values)}
    class_names = sorted(set(text.values()) - {"", "-1"}, key=natural_key)
    index = {name: number for number, name in enumerate(class_names)}
    return np.array([index.get(text[value], -1) for value in values], np.int64), class_names


def _as_name(label: Any) -> str:
    if isinstance(label, float | np.floating):
        return "" if np.isnan(label) else f"{label:.15g}"
    if isinstance(label, bytes):
        return label.decode()
    return "" if label is None or str(label) == "<NA>" else composed(str(label))
