"""Text tables as spreadsheets save them, and as spreadsheets may safely open them."""

import csv
import functools
import gzip
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from mossae_lab.data import limits
from mossae_lab.data.labels import labels_in_cells
from mossae_lab.data.naming import composed
from mossae_lab.data.writing import replacing

DELIMITERS = "\t;|, "
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|SPILL!|VALUE!)")
# A spreadsheet would run a cell that starts so as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*\s*[=+\-@]")


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, gzipped or not."""
    lines, size = [], 0
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            while size <= limits.MAX_TABLE_BYTES and (line := file.readline(2**26)):
                lines.append(line)
                size += len(line)
    except (UnicodeDecodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(
            f'{path.name} is not UTF-8 text ({error}). In a spreadsheet, save it as "CSV UTF-8".'
        ) from error
    limits.refuse_past(limits.MAX_TABLE_BYTES, size, "bytes of text", "Save it as .npz instead.")
    return lines


def find_delimiter(lines: Iterable[str]) -> str:
    """The one of ``DELIMITERS`` that cuts most of the first lines into the same number of cells.

    >>> find_delimiter(["Trees, 2024", "file;height", "1.jpg;2,5", "2.jpg;3,0"])
    ';'
    >>> find_delimiter(["a b.jpg,red oak"]), find_delimiter(["3 0,5 0,25 1,0"])
    (',', ' ')
    """
    top = [re.sub(r'"[^"]*"', "x", line).strip() for line in islice(filter(str.strip, lines), 40)]
    if top and re.fullmatch(r"(\S+ +)?(-?\d+(,\d+)? +){2,}-?\d+(,\d+)?", top[-1]):
        return " "  # any commas are decimal marks

    def rows_that_agree(delimiter: str) -> float:
        widths = Counter(line.count(delimiter) for line in top if delimiter in line)
        if delimiter == " ":  # names and labels have spaces too
            return widths.total() / 3
        return max(widths.values(), default=0)

    return max(DELIMITERS, key=rows_that_agree)


def cells(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not empty."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(row := [cell.strip() for cell in row]):
                yield reader.line_num, row
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num}: {error}. Is a quotation left open?") from error


def as_number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def tidy_labels(column: Iterable[tuple[int, str]]) -> list[str]:
    """The label in each (line number, cell), or "". A cell that looks like a slip is an error."""
    labels = []
    first_line: dict[str, int] = {}
    tidy = functools.cache(_tidy)
    for line, cell in column:
        if "\n" in cell or SPREADSHEET_ERROR.fullmatch(cell):
            raise ValueError(f"Line {line} has {cell[:40]!r} where a label belongs. Correct it.")
        labels.append(tidy(cell))
        first_line.setdefault(labels[-1], line)
    words = [label for label in first_line if len(label) > 1 and as_number(label) is None]
    if len(words) == 1 and sum(as_number(label) is not None for label in first_line) > 1:
        if words[0].lower() in ("na", "null", "none"):
            labels = ["" if label == words[0] else label for label in labels]
        elif labels.count(words[0]) == 1:
            raise ValueError(
                f"Line {first_line[words[0]]} has the label {words[0]!r}, but all the others are "
                "numbers. Correct it or remove the row."
            )
    spelling: dict[str, str] = {}
    for word in words:
        key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        if (other := spelling.setdefault(key, word)) != word:
            raise ValueError(
                f"Line {first_line[word]} has the label {word!r}, and line {first_line[other]} "
                f"has {other!r}. Spell each class one way."
            )
    return [label or "" for label in labels_in_cells(labels)]


def _tidy(cell: str) -> str:
    label = " ".join(composed(unescape(cell)).replace("\0", "").split())
    number = as_number(label)
    if number is not None and number.is_integer() and not re.fullmatch(r"[-+−]?[0-9]+", label):
        return str(int(number))  # 1.0 and 1e0 are the class 1
    return "" if label.lower() in ("#n/a", "n/a", "nan", "<na>") else label


def unescape(cell: str) -> str:
    """The text that ``write_table`` was given."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def write_table(
    path: str | PathLike[str], header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Write a CSV file, all or nothing, in which text stays text in a spreadsheet."""
    with replacing(path) as new, new.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
            for row in (header, *rows)
        )
