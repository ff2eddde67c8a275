"""A table that names images, and gives each a label or a part of the split."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mossae_lab.data.images import SUFFIXES
from mossae_lab.data.naming import is_label_heading, part_of_split, split_word
from mossae_lab.data.readers.file_finder import FileFinder
from mossae_lab.data.readers.tables import Row, as_number, check_text, read_rows, tidy_labels

TABLES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson"}
ROWS_SURVEYED = 1000
ONE_HOT = {"0", "1", "0.0", "1.0"}
NESTED = re.compile(r"\[.*\]|\{.*\}", re.S)
FILE_HEADING = re.compile(r"file|image|img|path|photo|pic|url|^name$", re.I)
ID_HEADING = re.compile(r"(.*[_ ])?id(_code)?|n(o\.?|r|um(ber)?)", re.I)
INDEX_HEADING = re.compile(r"(unnamed: \d+|index|level_0)?", re.I)
BOX_HEADING = re.compile(r"[xy]_?(min|max|1|2|center)|bbox.*|encodedpixels|region_shape.*", re.I)
OTHER_HEADING = re.compile(
    r"text|caption|prompt|description|notes?|comments?|width|height|size|date|time|licen[cs]e"
    r"|author|photographer|source|url|fold|fingerprint"
    r"|annotator|annotation_id|created_at|updated_at|lead_time",
    re.I,
)


class NoLabelsError(ValueError):
    """The file is no table of classes, which is an error only if it was meant as one."""


@dataclass
class LabelTable:
    """``is_explicit`` says that the table calls its column labels, so that it outranks folders."""

    labels: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)
    is_explicit: bool = False


def read_label_table(
    path: Path,
    names: Sequence[str],
    column: str | int | None = None,
    encoding: str | None = None,
    is_chosen: bool = False,
) -> LabelTable:
    """What a table says of the images ``names``. ``column`` is ``load_dataset``'s ``label``."""
    rows, find = _rows(path, encoding), _finder(tuple(names))
    if is_chosen and len(rows) <= 1 and not any(find(cell) for _, row in rows for cell in row):
        return LabelTable()
    header, body, files = _header_and_body(rows, find)
    columns = {i: [row[i] for _, row in body] for i in range(len(header)) if i != files}
    columns = {i: cells for i, cells in columns.items() if any(cells)}
    table = LabelTable(is_explicit=is_chosen or any(map(is_label_heading, header)))
    split = next((i for i in columns if _is_split(header[i], columns[i])), None)
    named = split_word(path.stem)
    parts = [named and named[0]] * len(body)
    if split is not None and column not in (split, header[split]):
        parts = list(map(part_of_split, columns.pop(split)))
    used, cells = _label_cells(header, columns, column)
    if nested := next(filter(NESTED.fullmatch, cells), None):
        raise NoLabelsError(
            f"Its labels are lists or regions: {nested[:40]}. Export CSV with one class an image."
        )
    labels = tidy_labels(zip((line for line, _ in body), cells or [""] * len(body), strict=True))
    if column is None and len(used) == 1:
        _check_one_class_each(set(labels))
    if not is_chosen:
        _check_classes(labels, table.is_explicit, [row[files] for _, row in body], len(names))
    table.unread_columns = [header[i] or str(i) for i in columns if i not in used]
    for (line, row), label, part in zip(body, labels, parts, strict=True):
        found = find(cell := row[files])
        if not label and (not part or len(found) != 1):
            continue
        if not cell:
            raise ValueError(f"Line {line} has the label {label!r} but no file name.")
        if len(found) > 1:
            raise ValueError(
                f"Line {line}: {cell!r} could be any of {found[:3]}. Give its whole path."
            )
        if not found:
            check_text(cell)
            table.missing.append(cell)
            continue
        if label and (earlier := table.labels.setdefault(found[0], label)) != label:
            raise ValueError(f"Line {line} labels {cell} {label!r}, after {earlier!r}. Keep one.")
        if part and (earlier := table.parts.setdefault(found[0], part)) != part:
            raise ValueError(f"Line {line} puts {cell} in {part}, after {earlier}. Keep one.")
    return table


@functools.lru_cache(1)
def _finder(names: tuple[str, ...]) -> FileFinder:
    """A folder may hold many text files, and an index of its names is slow to make."""
    return FileFinder(names)


def _rows(path: Path, encoding: str | None) -> list[Row]:
    """Text tables, JSON records and a JSON mapping from file to label, as rows of cells."""
    if (suffix := path.suffix.lower()) not in TABLES:
        raise NoLabelsError("Its format is not read. Save the labels as CSV.")
    if "json" not in suffix:
        return read_rows(path, encoding)
    try:
        text = path.read_text(encoding or "utf-8-sig")
        lines = [text] if suffix == ".json" else filter(str.strip, text.split("\n"))
        records = [json.loads(line) for line in lines]
        records = records[0] if suffix == ".json" else records
        if isinstance(records, dict):
            records = [{"file": file, "value": value} for file, value in records.items()]
        header = list({key: None for record in records for key in record})
        values = [header, *([record.get(key) for key in header] for record in records)]
    except (ValueError, TypeError, AttributeError) as error:
        raise NoLabelsError(f"It is no list of JSON records ({error}).") from error
    return [(i, ["" if v is None else str(v) for v in row]) for i, row in enumerate(values)]


def _header_and_body(rows: list[Row], find: FileFinder) -> tuple[list[str], list[Row], int]:
    """The headings ("" where there are none), the rows below them, and the column of files."""

    def lists_a_file(row: list[str]) -> bool:
        return any(_has_suffix(cell) or find(cell) for cell in row)

    if (
        len(rows) > 1
        and rows[0][1] in (["0", "1"], ["", "0", "1"])
        and any(map(_has_suffix, rows[1][1]))
    ):
        rows = [(0, [cell and f"column {cell}" for cell in rows[0][1]]), *rows[1:]]  # from pandas
    top = [row for _, row in rows[:ROWS_SURVEYED]]
    start = next((i for i, row in enumerate(top) if lists_a_file(row)), None)
    if start is None:
        raise NoLabelsError("No column names an image of this folder.")
    headed = (i for i, row in enumerate(top[: start + 1]) if _is_header(row, top[start]))
    at = max(headed, default=start - 1)
    if at == start and find(top[at][0]) and not any(map(is_label_heading, top[at])):
        at -= 1  # "photo_a,cat" is a record
    header = top[at] if at >= 0 and sum(map(bool, top[at])) >= min(2, len(top[start]) - 1) else []
    body = [(line, row) for line, row in rows[at + 1 :] if row not in top[: at + 1]]
    if header and all(len(row) == len(header) + 1 and row[0].isdigit() for _, row in body):
        header = ["", *header]  # R gives its row numbers no heading
    for line, row in body if header else []:
        if any(row[len(header) :]):
            raise NoLabelsError(f"Line {line} has more cells than the header. Quote the label.")
    width = max(len(row) for row in [header, *(row for _, row in body)])
    body = [(line, row + [""] * (width - len(row))) for line, row in body]
    files = _file_column(header, [row for _, row in body[:ROWS_SURVEYED]], find)
    return header + [""] * (width - len(header)), body, files


def _is_header(row: list[str], record: list[str]) -> bool:
    """Whether a row heads files or labels. Its other headings may be numbers, as 0.png's are."""
    return not any(map(_has_suffix, row)) and any(
        (is_label_heading(cell) or ID_HEADING.fullmatch(cell) or FILE_HEADING.search(cell))
        and not re.search(r"\d", cell)
        and sum(map(bool, row)) >= min(2, len(record) - 1)
        and (row is not record or as_number(row[0]) is None and cell == row[0])
        for cell in row
    )


def _file_column(header: list[str], rows: list[list[str]], find: FileFinder) -> int:
    """File names outrank bare numbers, and among those the heading decides."""
    ranks, found = {}, {}
    for i, cells in enumerate(zip(*rows, strict=True)):
        heading = header[i] if i < len(header) else ""
        found[i] = [tuple(find(cell)) for cell in cells]
        hits = [cell for cell, images in zip(cells, found[i], strict=True) if images]
        if any(map(_has_suffix, cells)):
            ranks[i] = 5 if hits else 3
        elif is_label_heading(heading):
            continue
        elif any(as_number(cell) is None for cell in hits):
            ranks[i] = 4
        elif re.search("size|width|height", heading, re.I) or len(set(cells)) <= len(cells) / 2:
            continue  # numbers that measure or repeat name no files
        elif FILE_HEADING.search(heading):
            ranks[i] = 2
        elif ID_HEADING.fullmatch(heading):
            ranks[i] = 1
        elif INDEX_HEADING.fullmatch(heading):
            if not header or len(header) == 2:  # beside other columns, it only numbers the rows
                ranks[i] = 0
        elif len(set(hits)) == len(hits) > len(rows) / 2 and not OTHER_HEADING.fullmatch(heading):
            ranks[i] = 1 if len(header) > 2 else 0
    counts = {i: len(set(found[i]) - {()}) for i in ranks if ranks[i] == max(ranks.values())}
    if not any(counts.values()):
        raise NoLabelsError("No column names an image of this folder.")
    best = max(counts, key=counts.__getitem__)
    for other in (i for i in counts if counts[i] > 0.9 * counts[best]):
        pairs = zip(found[best], found[other], strict=True)
        if any(a and b and not set(a) & set(b) for a, b in pairs):
            raise ValueError(
                f"Columns {best + 1} and {other + 1} both name images, and disagree. Remove one."
            )
    return min(counts, key=lambda i: (-counts[i], sum(map(len, found[i]))))


def _label_cells(
    header: list[str], columns: dict[int, list[str]], chosen: str | int | None
) -> tuple[list[int], list[str]]:
    """The columns that hold the labels, and each row's label. A list of files has neither."""
    if chosen is not None:
        for i in columns:
            if chosen in (header[i] or str(i), i, i - len(header)):
                return [i], columns[i]
        raise NoLabelsError(f"It has no column label={chosen!r}, only {header}.")
    if any(map(BOX_HEADING.fullmatch, header)):
        raise NoLabelsError("It marks regions within images. To use a column, give label=.")
    block = [i for i in columns if not _is_id(header, i)]
    if len(block) > 1 and all(header[i] and set(columns[i]) <= ONE_HOT for i in block):
        marked = [
            [header[i] for i, cell in zip(block, row, strict=True) if float(cell)]
            for row in zip(*(columns[i] for i in block), strict=True)
        ]
        has_heading = any(is_label_heading(header[i]) for i in block)  # Y may be a class
        if set(map(len, marked)) <= ({1} if has_heading else {0, 1}):
            if not has_heading or len(block) > 2:
                return block, ["".join(set(row) - {"Unlabeled"}) for row in marked]
        elif not has_heading:
            raise NoLabelsError("An image has several classes. Choose one column with label=.")
    named = [i for i in columns if is_label_heading(header[i])]
    others = [i for i in columns if i in block and not OTHER_HEADING.fullmatch(header[i])]
    if not named and any(map(is_label_heading, header)):
        return [], []  # the column of labels is still empty, and no other stands in for it
    rows = list(zip(*(columns[i] for i in named or others), strict=True))
    if len(named) > 1 and all(len(set(columns[i])) == len(set(rows)) for i in named):
        named = [min(named, key=lambda i: max(columns[i]).isdigit())]  # names beside their numbers
    if len(candidates := named or others) <= 1:
        return candidates, columns[candidates[0]] if candidates else []
    raise NoLabelsError(
        f"There are {len(candidates)} columns beside the file names: "
        f"{[header[i] or i for i in candidates[:8]]}. Choose one with label=."
    )


def _check_one_class_each(labels: set[str]) -> None:
    """Refuse "scab rust" beside "scab" and "rust", which is how tables list several classes."""
    for label in sorted(labels):
        if len(words := re.split(r" *[,;|] *| ", label)) > 1 and set(words) <= labels - {""}:
            raise NoLabelsError(
                f"{label!r} seems to be several classes. If it is one, name its column with label=."
            )


def _check_classes(labels: list[str], is_explicit: bool, files: list[str], n_images: int) -> None:
    """Refuse, in a table that nobody asked for, captions, measurements and lists of classes."""
    given = [label for label in labels if label]
    all_differ = len(set(given)) == len(given) > 1
    if all_differ and len(given) < n_images and all(map(str.isdigit, files)):
        raise NoLabelsError("It seems to number the classes. To use it, give labels=.")
    are_measured = any(not (as_number(label) or 0.0).is_integer() for label in set(given))
    group_images = len(set(given)) <= max(3, 0.75 * len(given))
    if given and not is_explicit and (are_measured or not group_images):
        raise NoLabelsError("Its values seem to be no classes. To use it, give labels=.")


def _is_split(heading: str, cells: list[str]) -> bool:
    values = {cell for cell in cells if cell.lower() not in ("", "unassigned")}
    return not is_label_heading(heading) and all(map(part_of_split, values))


def _is_id(header: list[str], i: int) -> bool:
    return any(header) and (header[i].lower() == "id" or bool(INDEX_HEADING.fullmatch(header[i])))


def _has_suffix(cell: str) -> bool:
    return cell[cell.rfind(".") :].lower() in SUFFIXES
