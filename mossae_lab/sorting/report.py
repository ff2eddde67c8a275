"""A sort's report: one page, with its thumbnails inside, that needs no network and no script."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import PurePosixPath
from string import Template
from urllib.parse import quote

import numpy as np
import pandas as pd
from PIL import Image

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import upright_size
from mossae_lab.data.naming import UNSURE, natural_key
from mossae_lab.models.images.audit import ODD
from mossae_lab.sorting.decisions import DOUBTED, GIVEN, GUESSED, MOVED, UNFAMILIAR, Decisions
from mossae_lab.sorting.estimate import in_words

SHOWN, SHOWN_OF_A_CLASS, FOLDERS_SHOWN, UNREAD_LISTED = 48, 8, 100, 1000
AGAIN = "Then run the same sort again."


def summary(decisions: Decisions) -> list[str]:
    """What a sort did and what to do next, in a few sentences."""
    table = decisions.table
    classes = [name for name in decisions.classes if name is not None]
    unsure = f"{len(table) - len(classes):,} in “{UNSURE}”"
    folders = "one folder" if len(set(classes)) == 1 else f"{len(set(classes)):,} folders"
    done = f"{len(classes):,} images are in {folders}, and {unsure}."
    rename = "Rename each group's folder to what it shows, and move any strays."
    if decisions.model is None:
        why = "It takes labels of two classes to learn from, so the images are grouped by likeness."
        return [done, why, f"{rename} {AGAIN}"]
    given, moved = (table["why"] == GIVEN).sum(), (table["why"] == MOVED).sum()
    lines = [done, f"It learned from {given:,} labels, and {moved:,} copies that you placed."]
    if not moved:
        lines[1] = f"It learned from {given:,} labels."
    elif not given:
        lines[1] = f"It learned from {moved:,} copies that you placed."
    if len(decisions.checked):
        lines.append(f"Accuracy when a label is hidden: {in_words(decisions.checked)}.")
    if decisions.groups:
        lines.append(f"Groups that have no name yet are kept as classes. {rename} {AGAIN}")
    else:
        lines.append(f"To correct it, move copies to the right folders, or to new ones. {AGAIN}")
    return lines


def report(data: Dataset, decisions: Decisions, written: Sequence[str], model: str) -> bytes:
    """The page. Its links lead to the copies and to the files ``written`` beside it."""
    page, table = _Page(data, decisions.table), decisions.table
    why, label = table["why"], table["label"]
    guess = [
        f"{name}?" if np.isnan(p) else f"{name}? {p:.0%}"
        for name, p in zip(label, table["confidence"], strict=True)
    ]
    copies, row_of = table["copy_of"].dropna(), {name: i for i, name in enumerate(data.names)}
    doubtful = table["label_doubt"][table["label_doubt"] > 0.5].sort_values(ascending=False).index
    odd = table["oddness"][table["oddness"] > ODD].sort_values(ascending=False).index
    findings = {
        "Worth labelling next": (
            "Each stands for many others. Move any that is in the wrong folder, or label them all.",
            (page.tile(row, guess[row]) for row in decisions.to_label),
            len(decisions.to_label),
        ),
        "Unsure": (
            f"No class is clearly the likeliest. They are in “{UNSURE}”.",
            (page.tile(row, guess[row]) for row in table.index[why == DOUBTED]),
            (why == DOUBTED).sum(),
        ),
        "None of these": (
            f"These are far from all that the model learned from. They are in “{UNSURE}”.",
            (page.tile(row, guess[row]) for row in table.index[why == UNFAMILIAR]),
            (why == UNFAMILIAR).sum(),
        ),
        "Doubtful labels": (
            "The other labels point to another class. Each is still in the folder of its label.",
            (page.tile(row, f"{label[row]} → {table['suggested'][row]}?") for row in doubtful),
            len(doubtful),
        ),
        "Odd images": (
            "These are unlike the rest, and may not belong in the set.",
            (page.tile(row, f"in {_folder(table['copy'][row])}") for row in odd),
            len(odd),
        ),
        "Copies": (
            "Each pair is one picture, perhaps resized, recompressed or cropped. Both were kept.",
            (page.pair(row_of[first], row) for row, first in copies.items()),
            len(copies),
        ),
    }
    sections = {title: _section(title, *parts) for title, parts in findings.items()}
    counts = {title: count for title, (*_, count) in findings.items()}
    sections["Left unread"], counts["Left unread"] = _unread(data), len(data.skipped)
    links = [
        f'<a href="#{_anchor(title)}">{title} <b>{n:,}</b></a>' if n else f"<span>{title} 0</span>"
        for title, n in counts.items()
    ]
    template = Template((files(__package__) / "report.html").read_text(encoding="utf-8"))
    text = template.substitute(
        title=f"{len(data):,} images, {'grouped' if decisions.model is None else 'sorted'}",
        summary="".join(f"<p>{escape(line)}</p>" for line in summary(decisions)),
        links="".join(links),
        folders=page.folders(),
        sections="".join(section for title, section in sections.items() if counts[title]),
        written=", ".join(f'<a href="{_address(name)}">{escape(name)}</a>' for name in written),
        facts=escape(f"{data.describe()}\n{model}"),
    )
    return text.encode(errors="replace")


class _Page:
    def __init__(self, data: Dataset, table: pd.DataFrame) -> None:
        self.data, self.table = data, table

    def tile(self, row: int, caption: str = "") -> str:
        """A thumbnail in its photo's own proportions, which links to the copy."""
        data, copy, jpeg = self.data, self.table["copy"][row], io.BytesIO()
        Image.fromarray(data.images[row]).save(jpeg, "JPEG", quality=85)
        shape = upright_size(data.folder / data.names[row]) if data.folder else data.image_shape
        height, width = (100 * side / max(shape[:2]) for side in shape[:2])
        name = escape(PurePosixPath(copy).name)
        words = f"<b>{escape(caption)}</b><small>{name}</small>" if caption else ""
        return (
            f'<a class="tile" href="{_address(copy)}" title="{escape(data.names[row])}"><span>'
            f'<img alt="{name}" style="width:{width:.0f}%;height:{height:.0f}%" '
            f'src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}">'
            f"</span>{words}</a>"
        )

    def pair(self, first: int, copy: int) -> str:
        return f'<div class="pair">{self.tile(first, "first")}{self.tile(copy, "copy")}</div>'

    def folders(self) -> str:
        """Each class's folder, with a random few of its images, and guesses before labels."""
        table = self.table.sample(frac=1, random_state=0)
        table = table.sort_values("why", key=lambda why: why != GUESSED, kind="stable")
        rows = table.groupby(table["copy"].map(_folder), sort=False).groups
        names = sorted(rows.keys() - {UNSURE, ""}, key=natural_key)
        strips = [
            f'<div class="folder"><h3><a href="{_address(name)}/">{escape(name)}</a> '
            f'<small>{len(rows[name]):,}</small></h3><div class="strip">'
            f"{''.join(map(self.tile, rows[name][:SHOWN_OF_A_CLASS]))}</div></div>"
            for name in names[:FOLDERS_SHOWN]
        ]
        return "".join(strips) + _more(len(names), FOLDERS_SHOWN)


def _section(title: str, about: str, tiles: Iterable[str], count: int) -> str:
    shown = "".join(tile for _, tile in zip(range(SHOWN), tiles, strict=False))
    return (
        f'<h2 id="{_anchor(title)}">{title} <small>{count:,}</small></h2><p>{about}</p>'
        f'<div class="tiles">{shown}</div>{_more(count, SHOWN)}'
    )


def _unread(data: Dataset) -> str:
    items = list(data.skipped.items())
    lines = (f"<li><b>{escape(n)}</b>: {escape(why)}</li>" for n, why in items[:UNREAD_LISTED])
    more = f"<p>And {len(items) - UNREAD_LISTED:,} more.</p>" if len(items) > UNREAD_LISTED else ""
    heading = f'<h2 id="left-unread">Left unread <small>{len(items):,}</small></h2>'
    return f"{heading}<p>These were not copied.</p><ul>{''.join(lines)}</ul>{more}"


def _more(count: int, shown: int) -> str:
    return f"<p>And {count - shown:,} more, which the table has.</p>" if count > shown else ""


def _folder(copy: str) -> str:
    return copy.partition("/")[0] if "/" in copy else ""


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _address(path: str) -> str:
    return "./" + quote(path, errors="surrogateescape")
