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
    every = range(table.values.shape[1])
    headed = enumerate(table.header or [])
    ids = [i for i, heading in headed if ID_HEADING.fullmatch(heading.lower()) and heading != label]
    columns = [i for i in every if i not in ids]
    label_columns = _label_columns(table, columns, shape, label)
    pixel_columns = _pixel_columns(table, [i for i in columns if i not in label_columns])
    pixels = table.numbers(pixel_columns)
    _refuse_totals(pixels, table.line_numbers)
    if len(label_columns) > 1:
        labels = table.numbers(label_columns).argmax(axis=1)
        source = f"one-hot, in {table.name(label_columns[0])} to {table.name(label_columns[-1])}"
    elif label_columns:
        labels, source = table.labels(*label_columns), table.name(*label_columns)
    else:
        labels, source = np.full(len(pixels), None), "none"
    unused = sorted(set(every) - {*label_columns, *pixel_columns})
    skipped = table.skipped | {table.name(i): "it holds neither pixels nor labels." for i in unused}
    images = as_images(pixels, len(pixels), shape, matlab=False)
    return assemble([images], labels, pixel_range, {"labels": source}, skipped=skipped)


def _pixel_columns(table: Table, columns: list[int]) -> list[int]:
    """Headings such as pixel0, pixel1, … give the order, and set the other columns apart."""
    numbered = defaultdict(list)
    for i in columns:
        if match := re.fullmatch(r"(\D*)(\d+)", table.header[i] if table.header else ""):
            numbered[match[1]].append((int(match[2]), i))
    run = max(numbered.values(), key=len, default=[])
    return [i for _, i in sorted(run)] if len(run) > 0.75 * len(columns) else columns


def _label_columns(
    table: Table, columns: list[int], shape: Shape | None, label: str | int | None
) -> list[int]:
    header, values = table.header or [], table.values

    def is_image(n_pixels: int) -> bool:
        return n_pixels == math.prod(shape) if shape else is_square(n_pixels)

    def one_hot_ends() -> list[list[int]]:
        counts = [k for k in range(2, min(len(columns), 1001)) if is_image(len(columns) - k)]
        ends = (end for k in counts for end in (columns[-k:], columns[:k]))
        likely = (end for end in ends if is_one_hot(values[:5, end]))
        return [end for end in likely if is_one_hot(values[:, end])]

    if label in header:
        return [header.index(str(label))]
    if isinstance(label, int) and -values.shape[1] <= label < values.shape[1]:
        return [label % values.shape[1]]
    if label in ("first", "last", "none"):
        return {"first": columns[:1], "last": columns[-1:], "none": []}[str(label)]
    if label == "one-hot" and (ends := one_hot_ends()):
        return ends[0]
    if label is not None:
        raise ValueError(f"It has no labels at label={label!r}. {ASK}")

    named = [i for i in columns if header and is_label_heading(header[i])]
    worded = [i for i in columns if np.isnan(values[:, i]).all()]
    others = sorted(set(columns) - set(_pixel_columns(table, columns)))
    if len(others) == 1 and not named and _holds_classes(values[:, others[0]]):
        return others
    if len(found := named or worded) == 1:
        return found
    if not found and (ends := [end for end in one_hot_ends() if np.ptp(values[:, end], 0).any()]):
        return ends[0]
    if not found and not others:
        pairs = {
            end: values[:, [end, columns[i]]].T for end, i in ((columns[0], 1), (columns[-1], -2))
        }
        classes = [
            end for end, (a, b) in pairs.items() if _holds_classes(a) and not _holds_classes(b)
        ]
        pixels = [end for end, (a, b) in pairs.items() if _holds_pixels(a, b)]
        # 48 pixels and a label would pass for 7×7, so a possible label needs a word from the user.
        if is_image(len(columns)) and (shape or set(classes) <= set(pixels)):
            return []
        if is_image(len(columns) - 1) and len(classes) == len(pixels) == 1 and classes != pixels:
            return classes
    raise ValueError(
        f"Cannot tell which of its {len(columns)} columns hold labels. {ASK} "
        "For images that are not square, give image_shape=(height, width)."
    )


def _holds_classes(column: np.ndarray) -> bool:
    """Whole numbers that repeat, are digits or leave no gap, and are not nearly all the same."""
    kinds, counts = np.unique(column, return_counts=True)
    are_small = kinds.min() >= -1 and kinds.max() <= max(9, len(kinds))
    return are_small and not (kinds % 1).any() and 1 < counts.max() <= 0.8 * len(column)


def _holds_pixels(column: np.ndarray, neighbour: np.ndarray) -> bool:
    """Fractions, a plain background, or many levels with gaps between."""
    kinds, counts = np.unique(column, return_counts=True)
    is_background = max(np.mean(column == neighbour), counts.max() / len(column)) > 0.8
    return (kinds % 1 > 0).any() or is_background or 20 < len(kinds) < np.ptp(kinds)


def _refuse_totals(pixels: np.ndarray, line_numbers: list[int]) -> None:
    """A spreadsheet's row of sums would be taken for an image, and make all the others dark."""
    sums, n = pixels.sum(axis=0, dtype=float), len(pixels)
    for row in [row for row in (0, -1) if n > 2 and np.ptp(pixels[row])]:
        rest, slack = sums - pixels[row], 0.01 * np.ptp(pixels[row])
        for what, summary in {"sums": rest, "means": rest / (n - 1)}.items():
            is_a_copy = np.abs(pixels[1] - pixels[row]).max() <= slack
            if np.abs(pixels[row] - summary).max() <= slack and not is_a_copy:
                raise ValueError(
                    f"Line {line_numbers[row]} holds the {what} of the other rows. Remove it."
                )
