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

Row = tuple[int, list[str]]  # a line number and its cells

DELIMITERS = "\t;|, "
PATH_HEADINGS = ("file", "copy", "copy_of")
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
SPREADSHEET_ERROR = re.compile(r"#[^\sa-z]+[!?]")  # such as #REF! and #NAME?, in any language
NOT_AVAILABLE = re.compile(r"#n/[abd]|#nv|n/a|nan|<na>", re.I)
# A spreadsheet would run a cell that starts so as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*\s*[=+\-@]")


def read_lines(path: Path, encoding: str | None = None, errors: str = "strict") -> list[str]:
    """The lines of a text file, gzipped or not. It is UTF-8 unless ``encoding`` says otherwise."""
    lines, size = [], 0
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(
            path, "rt", encoding=encoding or "utf-8-sig", errors=errors
        ) as file:
            while size <= limits.MAX_TABLE_BYTES and (line := file.readline(2**26)):
                lines.append(line)
                size += len(line)
    except (UnicodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(
            f'{path.name} is not UTF-8 text ({error}). In a spreadsheet, save it as "CSV UTF-8".'
        ) from error
    limits.refuse_past(limits.MAX_TABLE_BYTES, size, "bytes of text", "Save it as .npz instead.")
    return lines


def read_rows(path: Path, encoding: str | None = None) -> list[Row]:
    """The rows of a table of files. A name that is not UTF-8 keeps its bytes, as on disk."""
    lines = read_lines(path, encoding, errors="surrogateescape")
    if lines and "\0" in lines[0][:4]:
        raise ValueError(f'{path.name} seems to be UTF-16. Give encoding="utf-16".')
    if (delimiter := find_delimiter(lines)) == " ":  # a file's name may have spaces of its own
        lines = [re.sub(r'^([^"]+?\.[A-Za-z]{3,4})(?=\s|$)', r'"\1"', line) for line in lines]
    return list(cells(lines, delimiter))


def check_text(cell: str) -> None:
    """Refuse a cell that was saved in another encoding than it was read in."""
    if re.search("[\udc80-\udcff]", cell):
        raise ValueError(
            f'{cell!r} is not UTF-8. Save the table as "CSV UTF-8", or give encoding="cp1252" or '
            "whichever it has."
        )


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


def cells(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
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


def tidy_labels(column: Iterable[tuple[int, str]], literal: bool = False) -> list[str]:
    """The label in each (line number, cell), or "". A cell that looks like a slip is an error.

    With ``literal``, a word among numbers is a class like any other.
    """
    labels = []
    first_line: dict[str, int] = {}
    tidy = functools.cache(_tidy)
    for line, cell in column:
        if "\n" in cell or SPREADSHEET_ERROR.fullmatch(cell):
            raise ValueError(f"Line {line} has {cell[:40]!r} where a label belongs. Correct it.")
        labels.append(tidy(cell))
        first_line.setdefault(labels[-1], line)
    words = [label for label in first_line if len(label) > 1 and as_number(unescape(label)) is None]
    n_numbers = sum(as_number(unescape(label)) is not None for label in first_line)
    if len(words) == 1 and n_numbers > 1 and not literal:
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
    # An apostrophe marks text, so '-1 is a class.
    return [unescape(label or "") for label in labels_in_cells(labels)]


def _tidy(cell: str) -> str:
    check_text(cell)
    label = " ".join(composed(cell).replace("\0", "").split())
    number = as_number(label)
    if number is not None and number.is_integer() and not re.fullmatch(r"[-+−]?[0-9]+", label):
        return str(int(number))  # 1.0 and 1e0 are the class 1
    return "" if NOT_AVAILABLE.fullmatch(label) else label


def escape(text: str) -> str:
    """Text that no spreadsheet runs as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unescape(cell: str) -> str:
    """The text that ``write_table`` was given."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def write_table(
    path: str | PathLike[str], header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Write a CSV file, all or nothing, in which text stays text in a spreadsheet.

    Columns of files hold paths that a program can open: ``=1.jpg`` becomes ``./=1.jpg``.
    """

    def safe(heading: str, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        is_odd_path = heading in PATH_HEADINGS and (FORMULA.match(cell) or cell[:1].isspace())
        return f"./{cell}" if is_odd_path else escape(cell)

    with (
        replacing(path) as new,
        new.open("w", encoding="utf-8-sig", errors="surrogateescape", newline="") as file,
    ):
        csv.writer(file).writerows(map(safe, header, row) for row in (header, *rows))
