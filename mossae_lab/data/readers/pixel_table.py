"""A text table with an image on each row, and perhaps its label."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.naming import is_label_heading
from mossae_lab.data.pixels import Range
from mossae_lab.data.readers.arrays import Shape, as_images, assemble, is_one_hot, is_square
from mossae_lab.data.readers.number_table import Table, read_number_table

ID_HEADING = re.compile(r"|id|index|unnamed: 0|(image|file)[ _]?(id|name)?")
ASK = 'Give label="first", "last", "one-hot", "none", or a column\'s name or index.'


def read_pixel_table(
    path: Path, shape: Shape | None, label: str | int | None, pixel_range: Range | None = None
) -> Dataset:
    """The label's column is told by its heading, by its text, or by the count of the others."""
    table = read_number_table(path)
    headed = enumerate(table.header or [])
    ids = [i for i, heading in headed if ID_HEADING.fullmatch(heading.lower()) and heading != label]
    columns = [i for i in range(table.values.shape[1]) if i not in ids]
    label_columns = _label_columns(table, columns, shape, label)
    if len(label_columns) > 1:
        labels = table.numbers(label_columns).argmax(axis=1)
    else:
        labels = table.labels(*label_columns) if label_columns else np.full(len(table.values), None)
    pixels = table.numbers(_pixel_columns(table, [i for i in columns if i not in label_columns]))
    return assemble(as_images(pixels, len(pixels), shape, matlab=False), labels)


def _pixel_columns(table: Table, columns: list[int]) -> list[int]:
    """Headings such as pixel0, pixel1, … give the order, and set apart a column of notes."""
    numbered = defaultdict(list)
    for i in columns:
        if match := re.fullmatch(r"(\D*)(\d+)", table.header[i] if table.header else ""):
            numbered[match[1]].append((int(match[2]), i))
    run = max(numbered.values(), key=len, default=[])
    return [i for _, i in sorted(run)] if len(run) > 0.9 * len(columns) else columns


def _label_columns(
    table: Table, columns: list[int], shape: Shape | None, label: str | int | None
) -> list[int]:
    header = table.header or []

    def is_image(n_pixels: int) -> bool:
        return n_pixels == math.prod(shape) if shape else is_square(n_pixels)

    def one_hot_ends() -> list[list[int]]:
        counts = [k for k in range(2, min(len(columns), 1001)) if is_image(len(columns) - k)]
        ends = (end for k in counts for end in (columns[-k:], columns[:k]))
        likely = (end for end in ends if is_one_hot(table.values[:5, end]))
        return [end for end in likely if is_one_hot(table.values[:, end])]

    if label in header:
        return [header.index(str(label))]
    if isinstance(label, int) and -table.values.shape[1] <= label < table.values.shape[1]:
        return [label % table.values.shape[1]]
    if label in ("first", "last", "none"):
        return {"first": columns[:1], "last": columns[-1:], "none": []}[str(label)]
    if label == "one-hot" and (ends := one_hot_ends()):
        return ends[0]
    if label is not None:
        raise ValueError(f"It has no labels at label={label!r}. {ASK}")

    named = [i for i in columns if header and is_label_heading(header[i])]
    worded = [i for i in columns if np.isnan(table.values[:, i]).all()]
    if len(found := named or worded) == 1:
        return found
    if not found:
        if ends := [end for end in one_hot_ends() if np.ptp(table.values[:, end], axis=0).any()]:
            return ends[0]
        end, oddness = _odd_end(table.values, columns)
        # 48 pixels and a label would pass for 7×7, so an odd end needs a word from the user.
        looks_plain = end is None and oddness < 0.75
        if is_image(len(columns)) and (shape or looks_plain or len(table.values) < 10):
            return []
        if is_image(len(columns) - 1) and end is not None:
            return [end]
    raise ValueError(
        f"Cannot tell which of its {len(columns)} columns hold labels. {ASK} "
        "For images that are not square, give image_shape=(height, width)."
    )


def _odd_end(values: np.ndarray, columns: list[int]) -> tuple[int | None, float]:
    """The end column, if just one is unlike a pixel in a corner; and how odd the odder is."""

    def oddness(column: int, neighbour: int) -> float:
        """The Kolmogorov–Smirnov distance: neighbouring pixels take like values."""
        a, b = np.sort(values[:, column]), np.sort(values[:, neighbour])
        both = np.concatenate([a, b])
        return np.abs(a.searchsorted(both, "right") - b.searchsorted(both, "right")).max() / len(a)

    ends = {columns[0]: columns[1], columns[-1]: columns[-2]}
    (less, _), (more, end) = sorted(
        (0 if np.modf(values[:, end])[0].any() else oddness(end, neighbour), end)
        for end, neighbour in ends.items()
    )
    counts_rows = len(values) > 62 and (np.diff(values[:, end]) == 1).all()  # an index
    return end if more > max(2 * less, less + 0.3) and not counts_rows else None, more
