"""``labels.csv``: a file name and a label on each row."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from mossae_lab.data.images import SUFFIXES
from mossae_lab.data.naming import composed, is_label_heading
from mossae_lab.data.readers.tables import DELIMITERS, cells, read_lines, tidy_labels, unescape

Row = tuple[int, list[str]]


def read_labels(path: Path, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The label of each of ``names`` that the table lists, and the files it lists in vain."""
    try:
        return _read(read_lines(path), _Finder(names))
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {error}") from error


class _Finder:
    """The images that a cell may mean. People leave out folders and suffixes, or add a path."""

    def __init__(self, names: Sequence[str]) -> None:
        self.exact = {composed(name): name for name in names}
        self.loose = defaultdict(list)
        for name in names:
            parts = composed(name).casefold().split("/")
            for tail in ("/".join(parts[start:]) for start in range(len(parts))):
                self.loose[tail].append(name)
                self.loose[re.sub(r"\.\w+$", "", tail)].append(name)
        self.whole = {composed(name).casefold() for name in names}

    def __call__(self, cell: str) -> list[str]:
        cell = composed(unescape(cell)).replace("\\", "/").removeprefix("./")
        if cell in self.exact:
            return [self.exact[cell]]
        parts = cell.casefold().split("/")
        longer = ("/".join(parts[start:]) for start in range(1, len(parts)))
        key = next((tail for tail in longer if tail in self.whole), None)
        return self.loose.get(cell.casefold()) or self.loose.get(key or "", [])


def _read(lines: list[str], find: _Finder) -> tuple[dict[str, str], list[str]]:
    rows, file_column = max(
        (_with_file_column(lines, delimiter, find) for delimiter in DELIMITERS),
        key=lambda choice: choice[0],
    )[1:]
    rows = [(line, row + [""] * (file_column + 1 - len(row))) for line, row in rows]
    listed = [(n, row) for n, row in rows if find(row[file_column]) or _is_file(row[file_column])]
    if not listed and len(rows) <= 1:
        return {}, []
    if not any(find(row[file_column]) for _, row in listed):
        raise ValueError(
            f"No column names an image of this folder, such as {next(iter(find.exact), None)!r}. "
            "Write a file name and a label on each row."
        )
    above = [row for line, row in rows if line < listed[0][0]]
    label_column = _label_column(above, listed, file_column)
    labels: dict[str, str] = {}
    missing = []
    body = [(line, row) for line, row in rows[len(above) :] if row not in above]
    column = tidy_labels((line, "".join(row[label_column:][:1])) for line, row in body)
    for (line, row), label in zip(body, column, strict=True):
        if not label:
            continue
        if not (cell := row[file_column]):
            raise ValueError(f"Line {line} has the label {label!r} but no file name.")
        found = find(cell)
        if len(found) > 1:
            raise ValueError(f"Line {line}: {cell!r} could be any of {found}. Give its whole path.")
        if not found:
            missing.append(cell)
        elif (earlier := labels.setdefault(found[0], label)) != label:
            raise ValueError(f"Line {line} labels {cell} {label!r}, after {earlier!r}. Keep one.")
    return labels, missing


def _with_file_column(
    lines: list[str], delimiter: str, find: _Finder
) -> tuple[int, list[Row], int]:
    """The column that names most images, a name with its suffix counting for more."""
    rows = list(cells(lines, delimiter))
    named = {(i, cell) for _, row in rows[:1000] for i, cell in enumerate(row) if find(cell)}
    scores: Counter[int] = Counter()
    for column, cell in sorted(named):
        scores[column] += 1 + _is_file(cell)
    column, score = (scores.most_common(1) or [(0, 0)])[0]
    return score, rows, column


def _label_column(above: list[list[str]], listed: list[Row], file_column: int) -> int:
    for header in above[::-1]:
        named = [i for i, heading in enumerate(header) if is_label_heading(heading)]
        if len(named := [i for i in named if i != file_column]) == 1:
            for line, row in listed:
                if any(row[len(header) :]):
                    raise ValueError(
                        f"Line {line} has more cells than the header. Quote the label."
                    )
            return named[0]
    others = {i for _, row in listed for i, cell in enumerate(row) if cell} - {file_column}
    if len(others) > 1:
        raise ValueError(
            f"There are {len(others)} columns beside the file names. Head the one that holds the "
            'labels "label", and no other.'
        )
    return min(others, default=file_column + 1)


def _is_file(cell: str) -> bool:
    return cell[cell.rfind(".") :].lower() in SUFFIXES
