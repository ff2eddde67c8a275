"""One set of labels and one split from a folder's subfolders and tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mossae_lab.data.naming import part_of_split, respell, split_word
from mossae_lab.data.readers.label_table import TABLES, LabelTable, NoLabelsError, read_label_table
from mossae_lab.data.readers.layout import Layout, folder_labels

FOLDER_CHOICES = ("folders", "subfolders", "none")
UNREAD_TABLES = {".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".xml", ".mat", ".npy", ".pkl"}
PAPERS = re.compile(r"licen[cs]e|readme|copying|credits|citation|notice", re.I)
GUESSES = re.compile(r"submission|predict", re.I)
NOT_READ = "it is no image, and no labels were taken from it."


@dataclass
class Labelling:
    """Labels and parts by image, and the files left unread; ``doubtful`` ones deserve a warning."""

    labels: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)
    origin: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    doubtful: dict[str, str] = field(default_factory=dict)


def find_labels(
    root: Path,
    layout: Layout,
    files: Sequence[str],
    choices: Sequence[str],
    column: str | int | None,
    encoding: str | None,
) -> Labelling:
    """The labels that ``choices`` name, or else those that the folders and ``files`` settle."""
    found = Labelling(parts=dict(layout.parts))
    chosen = [choice for choice in choices if choice not in FOLDER_CHOICES]
    tables = {}
    for file in chosen if choices else _candidates(files, layout, found):
        is_meant = bool(choices) or Path(file).name.lower() == "labels.csv"
        try:
            table = read_label_table(root / file, _scope(file, layout), column, encoding, is_meant)
        except ValueError as error:
            if is_meant or not isinstance(error, NoLabelsError):
                advice = 'To load without it, give labels="folders" or labels="none".'
                raise ValueError(f"Cannot read {root / file}. {error} {advice}") from error
            names_no_image = str(error).startswith("No column")
            (found.unread if names_no_image else found.doubtful)[file] = str(error)
            continue
        if table.labels or table.parts:
            tables[file] = table
            for heading in table.unread_columns:
                found.unread[f"{file}, column {heading}"] = "this column is not the label."
        else:
            found.unread[file] = "it has no column of classes. To choose one, give label=."
        found.doubtful |= dict.fromkeys(table.missing, f"{file} lists it, but it is not there.")
    if choices:
        _take_chosen(found, layout, tables, choices)
    elif column is not None and not any(table.labels for table in tables.values()):
        reasons = [f" {n}: {why}" for n, why in (found.doubtful | found.unread).items()]
        raise ValueError(f"No table in {root} gives label={column!r}.{''.join(reasons[:3])}")
    else:
        _take_settled(found, layout, tables)
        if not found.labels:
            found.doubtful |= {n: why for n, why in found.unread.items() if not PAPERS.search(n)}
    _take_split(found, tables)
    for file in set(files) - {*tables, *found.doubtful, *found.unread}:
        found.unread[file] = NOT_READ
    return found


def _candidates(files: Sequence[str], layout: Layout, found: Labelling) -> list[str]:
    bases = {name.rpartition("/")[2] for name in layout.folders} if files else set()
    stems = bases | {base.rpartition(".")[0] for base in bases}
    candidates = []
    for file, path in ((file, Path(file)) for file in files):
        if path.suffix.lower() not in TABLES | UNREAD_TABLES or PAPERS.search(path.name):
            continue
        if GUESSES.search(path.name):
            found.unread[file] = "by its name, it holds guesses. To use it, give labels=."
        elif not stems.isdisjoint([path.stem, Path(path.stem).stem]) and not (
            "label" in path.stem.lower() or part_of_split(path.stem)
        ):
            found.unread[file] = "notes on a single image, such as boxes, are not read."
        elif path.suffix.lower() in UNREAD_TABLES:
            found.unread[file] = "this format is not read. Save any labels in it as CSV."
        else:
            candidates.append(file)
    return candidates


def _scope(table: str, layout: Layout) -> list[str]:
    """The images that a table speaks of: those below it, and for train.csv those in train/."""
    prefix = table[: table.rfind("/") + 1]
    names = [name for name in layout.folders if name.startswith(prefix)] or list(layout.folders)
    word = split_word(Path(table).stem) or split_word(Path(table).parent.name)
    return [name for name in names if word and layout.parts.get(name) == word[0]] or names


def _take_chosen(
    found: Labelling, layout: Layout, tables: dict[str, LabelTable], choices: Sequence[str]
) -> None:
    for choice in choices:
        if choice in tables:
            found.labels |= respell(tables[choice].labels, set(found.labels.values()))
        elif choice in ("folders", "subfolders"):
            found.labels |= folder_labels(layout, choice)[0]
    found.origin["labels"] = f"{', '.join(choices)}, as asked"


def _take_settled(found: Labelling, layout: Layout, tables: dict[str, LabelTable]) -> None:
    tables = {file: table for file, table in tables.items() if table.labels}
    listed: dict[str, str] = {}
    for table in tables.values():
        for name, label in respell(table.labels, set(listed.values())).items():
            if listed.setdefault(name, label) != label:
                raise ValueError(
                    f"The tables {list(tables)} disagree on {name}. Choose one with labels=."
                )
    sources, is_explicit = ", ".join(tables), all(t.is_explicit for t in tables.values())
    if not is_explicit and len(set(listed.values())) == 1:
        found.unread |= dict.fromkeys(tables, "it gives a single class. To use it, give labels=.")
        listed = {}
    if listed and is_explicit and len(listed) == len(layout.folders):
        found.labels, found.origin["labels"] = listed, sources
        return
    own, found.origin["labels"] = folder_labels(layout)
    listed = respell(listed, set(own.values()))
    pairs = {(own[name], label) for name, label in listed.items() if name in own}
    folders, labels = {folder for folder, _ in pairs}, set(listed.values())
    are_numbers = all(map(str.isdigit, labels)) and not all(map(str.isdigit, own.values()))
    is_foreign = len(labels) > 1 and labels.isdisjoint(own.values()) and (pairs or are_numbers)
    is_one_to_one = len(pairs) == len(folders) == len(labels) == len({y for _, y in pairs})
    if are_numbers and is_one_to_one and not is_explicit:
        folder_of = {label: folder for folder, label in pairs}  # the table numbers the folders
        listed = {name: folder_of[label] for name, label in listed.items()}
    elif (is_foreign and own.keys() - listed.keys()) or (
        not is_explicit and any(folder != label for folder, label in pairs)
    ):
        raise ValueError(
            f"The folders say {sorted(set(own.values()))[:3]} "
            f"where {sources} says {sorted(labels)[:3]}. "
            f'Choose with labels="folders" or labels={next(iter(tables))!r}, or list both.'
        )
    found.labels = own | listed
    if listed:
        rest = len(own.keys() - listed.keys())
        found.origin["labels"] = sources + (f"; folders' names for {rest:,} more" if rest else "")


def _take_split(found: Labelling, tables: dict[str, LabelTable]) -> None:
    """A table may hold out more images than the folders do, but never fewer."""
    sources = ["the folders' names"] if found.parts else []
    for file, table in tables.items():
        held_out = {name: part for name, part in table.parts.items() if part != "train"}
        if new := {n: part for n, part in held_out.items() if found.parts.get(n) != "test"}:
            found.parts |= new
            sources.append(file)
    found.origin["split"] = ", ".join(sources)
