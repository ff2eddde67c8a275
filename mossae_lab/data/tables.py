"""Text tables as spreadsheets save them, and as spreadsheets may safely open them."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from mossae_lab.data import limits
from mossae_lab.data.writing import replacing

DELIMITERS = "\t;|, "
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


def cells(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not empty."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(row := [cell.strip() for cell in row]):
                yield reader.line_num, row
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num}: {error}. Is a quotation left open?") from error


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
