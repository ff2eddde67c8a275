"""A wide text table of numbers, whatever its delimiter, decimal mark, title and header."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mossae_lab.data.naming import is_label_heading
from mossae_lab.data.tables import DELIMITERS, as_number, cells, read_lines, tidy_labels

LINES_SURVEYED = 40


@dataclass
class Table:
    """``values`` is NaN wherever a cell is no number; ``text[column][row]`` holds that cell."""

    header: list[str] | None
    values: np.ndarray
    text: dict[int, dict[int, str]]
    line_numbers: list[int]

    def numbers(self, columns: list[int]) -> np.ndarray:
        """Columns that must hold only numbers."""
        values = self.values[:, columns]
        for row, place in np.argwhere(~np.isfinite(values))[:1]:
            cell = self.text.get(columns[place], {}).get(row, str(values[row, place]))
            raise ValueError(
                f"Line {self.line_numbers[row]}, column {columns[place] + 1} holds {cell!r} where "
                "a pixel's value belongs. Correct the cell or remove the row."
            )
        return values

    def labels(self, column: int) -> np.ndarray:
        """A column of numbers or words."""
        words = self.text.get(column, {})
        found = (words.get(row, f"{x:.15g}") for row, x in enumerate(self.values[:, column]))
        return np.array(tidy_labels(zip(self.line_numbers, found, strict=True)), object)


def read_number_table(path: Path) -> Table:
    """Rows with few cells above the numbers are titles, and a full one of words is the header."""
    numbered = [
        (number, line.strip(" \n"))
        for number, line in enumerate(read_lines(path), 1)
        if line.strip(DELIMITERS + '\n"')
    ]
    delimiter = _delimiter([line for _, line in numbered[:LINES_SURVEYED]])

    def split(line: str) -> list[str]:
        return next(cells([line], delimiter), (0, []))[1]

    top = [split(line) for _, line in numbered[:LINES_SURVEYED]]
    most = max((sum(map(bool, row)) for row in top), default=0)
    full = [i for i, row in enumerate(top) if sum(map(bool, row)) > most / 2]
    start = next((i for i in full if not _is_header(top[i])), None)
    if start is None or most < 4:
        raise ValueError(
            "It holds no rows of pixels. Give a table with an image on each row, a folder of "
            "images, a zip or tar, or a .mat, .h5 or .npz file."
        )
    header = next((top[i] for i in reversed(full) if i < start), None)
    body = [
        (n, line) for n, line in numbered[start:] if line != numbered[start - 1][1] or not header
    ]
    filled = [i for row in top[start:] + [header or []] for i, cell in enumerate(row) if cell]
    first, width = min(filled), max(filled) + 1
    values = np.full((len(body), width - first), np.nan)
    text: dict[int, dict[int, str]] = {}
    number_in = functools.lru_cache(2**16)(as_number)
    for row, (number, line) in enumerate(body):
        try:  # plain rows, quickly
            values[row] = np.loadtxt([line], delimiter=delimiter.strip(" ") or None, comments=None)
            if delimiter in line and not first:
                continue
        except ValueError:
            pass
        found = split(line)
        if any(found[:first] + found[width:]) or len(found) < width:
            raise ValueError(
                f"Line {number} has {len(found)} cells, but other lines have {width}. "
                "Correct the row or remove it."
            )
        for column, cell in enumerate(found[first:width]):
            values[row, column] = value = number_in(cell)
            if value is None:
                text.setdefault(column, {})[row] = cell
    if header:
        header = ([""] * (width - len(header)) + header)[first:width]  # R leaves out the first
    return Table(header, values, text, [number for number, _ in body])


def _delimiter(lines: list[str]) -> str:
    """The one that gives most numbers. A comma comes last, as it may be a decimal mark."""
    longest = sorted(lines, key=len)[len(lines) // 2 :][:3] + lines[-1:]

    def count_numbers(delimiter: str) -> int:
        rows = (line.split(delimiter) for line in longest)
        return sum(as_number(cell.strip(' "')) is not None for row in rows for cell in row)

    return max("\t;| ,", key=count_numbers)


def _is_header(row: list[str]) -> bool:
    """Mostly words, or the column numbers that pandas writes."""
    numbers = [cell for cell in row if as_number(cell) is not None]
    counting = any(numbers == list(map(str, range(i, i + len(numbers)))) for i in (0, 1))
    return counting or len(numbers) < sum(map(bool, row)) / 2 or any(map(is_label_heading, row))
