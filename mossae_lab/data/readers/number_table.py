"""A wide text table of numbers, whatever its delimiter, decimal mark, title and header."""

import functools
import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mossae_lab.data import limits
from mossae_lab.data.readers.tables import (
    DELIMITERS,
    as_number,
    cells,
    find_delimiter,
    read_lines,
    tidy_labels,
)

LINES_SURVEYED = 40
TOTALS = re.compile(r"(sub|grand )?totals?:?|sum", re.IGNORECASE)


@dataclass
class Table:
    """``values`` holds ``frame``'s cells as numbers, with NaN for those that are none."""

    header: list[str] | None
    frame: pd.DataFrame
    values: np.ndarray
    line_numbers: list[int]
    skipped: dict[str, str]

    def name(self, column: int) -> str:
        """A column by its heading, else by its place."""
        return (
            f"column {self.header[column] if self.header and self.header[column] else column + 1}"
        )

    def numbers(self, columns: list[int]) -> np.ndarray:
        """Columns that must hold only numbers."""
        values = self.values[:, columns]
        if not np.isfinite(values).all():
            row, place = np.argwhere(~np.isfinite(values))[0]
            raise ValueError(
                f"Line {self.line_numbers[row]}, column {columns[place] + 1} holds "
                f"{str(self.frame.iat[row, columns[place]])!r} where a pixel's value belongs. "
                "Correct the cell or remove the row."
            )
        return values

    def labels(self, column: int) -> np.ndarray:
        """A column of numbers or words."""
        found = dict(zip(self.line_numbers, map(str, self.frame.iloc[:, column]), strict=True))
        for line in (line for line, cell in found.items() if TOTALS.fullmatch(cell.strip())):
            raise ValueError(f"Line {line} has the label {found[line]!r}. Remove rows of totals.")
        return np.array(tidy_labels(found.items()), object)


def read_number_table(path: Path) -> Table:
    """Rows with few cells above the numbers are titles, and a full one of words is the header."""
    lines = {
        number: line.strip(" \n")
        for number, line in enumerate(read_lines(path), 1)
        if line.strip(DELIMITERS + '\n"')
    }
    numbers = list(lines)
    surveyed = [lines[number] for number in numbers[:LINES_SURVEYED]]
    delimiter = find_delimiter(surveyed)
    top = [_split(line, delimiter) for line in surveyed]
    most = max((sum(map(bool, row)) for row in top), default=0)
    full = [i for i, row in enumerate(top) if sum(map(bool, row)) > most / 2]
    start = next((i for i in full if not _is_header(top[i])), None)
    if start is None or most < 4:
        raise ValueError(
            "It holds no rows of pixels. Give a table with an image on each row, a folder of "
            "images, a zip or tar, or a .mat, .h5 or .npz file."
        )
    headers = [i for i in full if i < start]
    # Under a header may stand a row of units, which repeat.
    at = max(headers, key=lambda i: (len(set(top[i])), i), default=None)
    header, skipped = None if at is None else top[at], {}
    for i in (i for i in range(start) if i != at):
        if sum(as_number(cell) is not None for cell in top[i]) > sum(map(bool, top[i])) / 2:
            raise ValueError(f"Line {numbers[i]} holds too few numbers. Join it up or remove it.")
        skipped[f"line {numbers[i]}"] = "it is a title or a note."
    headings = surveyed[:start]  # joined tables repeat them
    body = {number: lines[number] for number in numbers[start:] if lines[number] not in headings}
    filled = [i for row in [*top[start:], header or []] for i, cell in enumerate(row) if cell]
    first, width = min(filled), max(filled) + 1
    limits.check_set_bytes(4 * len(body) * width)
    frame = _parse(body, delimiter, range(first, width))
    if header and len(header) < width - 1:
        raise ValueError(f"The header has {len(header)} cells, but the rows have {width}.")
    if header:
        header = ([""] * (width - len(header)) + header)[first:width]  # R leaves out the first
    values = np.empty(frame.shape, np.float32, order="F")
    number_in = functools.lru_cache(2**16)(lambda cell: as_number(str(cell).strip()))
    for i, (_, column) in enumerate(frame.items()):
        values[:, i] = column if column.dtype.kind in "iuf" else list(map(number_in, column.values))
    return Table(header, frame, values, list(body), skipped)


def _parse(body: dict[int, str], delimiter: str, columns: range) -> pd.DataFrame:
    """pandas would pad a short row and drop the end of a long one, so those are checked first."""
    for number, line in body.items():
        if line.count(delimiter) + 1 == len(columns) and '"' not in line and delimiter != " ":
            continue
        found = _split(line, delimiter) if '"' in line else line.split(delimiter.strip(" ") or None)
        outside = "".join(found[: columns.start] + found[columns.stop :])
        if outside.strip() or len(found) < columns.stop or line.count('"') % 2:
            raise ValueError(
                f"Line {number} has {len(found)} cells, but other lines have {columns.stop}. "
                "Correct the row or remove it."
            )
    text = "\n".join(body.values()).encode()
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            io.BytesIO(text),
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal="," if delimiter != "," and b"." not in text else ".",
            header=None,
            usecols=columns,
            na_filter=False,
            skipinitialspace=True,
        )


def _split(line: str, delimiter: str) -> list[str]:
    return next(cells([line], delimiter), (0, []))[1]


def _is_header(row: list[str]) -> bool:
    """Mostly words, or the column numbers that pandas writes."""
    numbers = [cell for cell in row if as_number(cell) is not None]
    counting = any(numbers == list(map(str, range(i, i + len(numbers)))) for i in (0, 1))
    return counting or len(numbers) < sum(map(bool, row)) / 2
