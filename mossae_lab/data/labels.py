"""What a label is, which rows have none, and when two labels name one class.

``None``, NaN and empty text are no label. Among numbers so is −1, unless the labels are exactly −1
and 1. Any other text is a class name, "-1" included. Classes are matched by name.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np

from mossae_lab.data.naming import composed, natural_key

UNLABELLED = -1  # the class number of a row with no label


def class_name(label: Any) -> str:
    """A label as text, or "" for a missing one.

    >>> [class_name(label) for label in (2.0, -1, b"oak", None)]
    ['2', '-1', 'oak', '']
    """
    if isinstance(label, float | np.floating):
        return "" if np.isnan(label) else f"{label:z.15g}"
    if isinstance(label, bytes):
        label = label.decode()
    if isinstance(label, str):
        return composed(label) if label.strip() else ""
    return "" if label is None or str(label) in ("<NA>", "NaT") else str(label)


def has_label(labels: Iterable[Any], classes: Iterable[Any] | None = None) -> np.ndarray:
    """A mask of the rows that have a label. A fitted model's ``classes`` settle what −1 is.

    >>> has_label([3, -1, 1]).tolist(), has_label([1, -1]).tolist(), has_label(["-1", ""]).tolist()
    ([True, False, True], [True, True], [True, False])
    """
    values = _as_list(labels)
    present = {value for value in set(values) if class_name(value)}
    minus_one_is_a_class = present == {-1, 1} if classes is None else -1 in _as_list(classes)
    if not minus_one_is_a_class:
        present.discard(-1)
    return np.array([value in present for value in values], bool)


def labels_in_cells(cells: Sequence[str]) -> list[str | None]:
    """The labels in a table's column. Where every cell is a number, −1 is read as a number.

    >>> labels_in_cells(["2", "-1", ""]), labels_in_cells(["oak", "-1"])
    (['2', None, None], ['oak', '-1'])
    """
    are_numbers = all(_is_numeral(cell) for cell in set(cells) if cell)
    values = [float(cell) if cell else None for cell in cells] if are_numbers else cells
    return [cell if known else None for cell, known in zip(cells, has_label(values), strict=True)]


def number_classes(labels: Iterable[Any]) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the sorted class names, or ``UNLABELLED``; and those names.

    >>> number_classes([10.0, 2.0, -1.0])
    (array([ 1,  0, -1]), ['2', '10'])
    """
    values = _as_list(labels)
    name_of = {value: class_name(value) for value in set(compress(values, has_label(values)))}
    names = sorted(set(name_of.values()), key=natural_key)
    if all(map(_is_numeral, names)):
        names.sort(key=float)
    numbers = {name: number for number, name in enumerate(names)}
    y = [numbers[name_of[value]] if value in name_of else UNLABELLED for value in values]
    return np.array(y, np.int64), names


def match_classes(
    labels: Iterable[Any], classes: Iterable[Any], class_names: Sequence[str] | None = None
) -> np.ndarray:
    """Each label's index into ``classes``: ``UNLABELLED`` for none, ``len(classes)`` for another.

    Numbers meet names only where the names are "0", "1", …, because a number could be a name or a
    place in a list. ``class_names`` is the whole list that the labels come from, if there is one.

    >>> match_classes(["elm", None, "yew"], ["ash", "elm"]).tolist()
    [1, -1, 2]
    """
    values, classes = _as_list(labels), _as_list(classes)
    given = set(compress(values, has_label(values, classes)))
    if given and _are_numbers(given) != _are_numbers(classes):
        text = classes if _are_numbers(given) else class_names or given
        if set(map(class_name, text)) != set(map(str, range(len(text)))):
            raise ValueError(
                f"The labels, such as {_examples(given)}, cannot be matched with the classes "
                f"{_examples(classes)}: one side has numbers and the other names. Give both as "
                "names (data.labels, or the Dataset itself), or both as numbers."
            )
    if -1 not in classes and given == {1} and -1 in set(values):
        raise ValueError(
            f"The labels are -1 and 1, but the classes are {_examples(classes)}. Use the same "
            "labels as in training, with None for a row that has no label."
        )
    places = {class_name(label): place for place, label in enumerate(classes)}
    place_of = {value: places.get(class_name(value), len(classes)) for value in given}
    return np.array([place_of.get(value, UNLABELLED) for value in values], np.int64)


def _as_list(labels: Iterable[Any]) -> list[Any]:
    return labels.tolist() if isinstance(labels, np.ndarray) else list(labels)


def _are_numbers(labels: Iterable[Any]) -> bool:
    return all(isinstance(label, Real) and not isinstance(label, bool) for label in labels)


def _is_numeral(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text))


def _examples(labels: Iterable[Any]) -> list[Any]:
    return sorted(labels, key=class_name)[:3]
