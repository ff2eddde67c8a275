"""What the names of folders say about their images' classes and split."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mossae_lab.data.naming import part_of_split, respell, split_word

Folders = tuple[str, ...]  # those around an image, outermost first

UNLABELLED_FOLDER = re.compile(r"unlabell?ed([-_ ](images|data))?|no_label", re.I)
IMAGE_FOLDER = re.compile(r"(jpeg)?(images?|imgs?)|data|dcim", re.I)
MASK_FOLDER = re.compile(r"masks?|labels?|annotations?|segmentation\w*|thumb(nail)?s", re.I)
YEAR = r"(19|20)\d\d"
MONTH = r"(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
CAMERA_OR_DATE = re.compile(
    rf"[1-9]\d\d(?!\d{{5}})[A-Z0-9_]{{5}}|{YEAR}[-_.]?[01]\d([-_.]?[0-3]\d)?(\D.*)?"
    rf"|\d\d?[-_.]\d\d?[-_.]{YEAR}|(\d\d? )?{MONTH} (\d\d?, )?{YEAR}|Photos from {YEAR}"
)
ADVICE = (
    'Give labels="folders" for the outer folders, "subfolders" for the innermost, "none", or the '
    "path of a table; or load one folder alone."
)


@dataclass
class Layout:
    """Each image's part of the split and its folders within that part, and the images left out."""

    folders: dict[str, Folders]
    parts: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    no_class: set[str] = field(default_factory=set)  # folders whose names are passed over

    def leave_out(self, names: Iterable[str], reason: str) -> None:
        for name in list(names):
            self.left_out[name] = reason
            del self.folders[name]

    def below(self, top: str) -> list[str]:
        """The images in one outermost folder."""
        return [name for name, path in self.folders.items() if path[:1] == (top,)]


def read_layout(names: Iterable[str]) -> Layout:
    """Find the split, past any wrapping folders, masks and nested copies of the set."""
    layout = Layout({name: tuple(name.split("/")[:-1]) for name in names})
    _leave_out_masks(layout)
    layout.folders = _unwrapped(layout.folders)
    _leave_out_nested_copies(layout)
    inner = _subfolders(layout.folders.values())
    if len(inner) > 1 and all(len(s) > 1 and all(map(part_of_split, s)) for s in inner.values()):
        # cat/train/ means train/cat/
        layout.folders = {name: (*p[1::-1], *p[2:]) for name, p in layout.folders.items()}
        inner = _subfolders(layout.folders.values())
    parts = _parts(inner)
    classes = {name for top in parts if len(inner[top]) > 1 for name in inner[top]}
    has_training_part = "train" in parts.values()
    for top, names_below in [(top, layout.below(top)) for top in parts]:
        within = {name: layout.folders[name][1:] for name in names_below}
        if not inner[top] <= classes or len(inner[top]) != 1:
            within = _unwrapped(within)
        layout.folders |= within
        if has_training_part or inner[top]:
            layout.parts |= dict.fromkeys(within, parts[top])
        else:
            layout.no_class.add(top)
    if has_training_part:
        classes = {
            path[0] for name, path in layout.folders.items() if path and name in layout.parts
        }
        outside = {n: p for n, p in layout.folders.items() if p and n not in layout.parts}
        layout.folders |= dict.fromkeys(outside, ())
        layout.no_class |= {path[0] for path in outside.values() if not _is_unlabelled(path)}
        layout.leave_out(
            (n for n, p in outside.items() if classes & set(p) and not _is_unlabelled(p)),
            "it is in neither the training nor the test folder. Move it into one.",
        )
    return layout


def folder_labels(layout: Layout, choice: str | None = None) -> tuple[dict[str, str], str]:
    """Each image's class by its folder, and how that was read. ``choice`` is ``labels=``."""
    named = {path for path in set(layout.folders.values()) if path and not _is_unlabelled(path)}
    folders = {name: path for name, path in layout.folders.items() if path in named}
    if choice == "subfolders":
        return {name: path[-1] for name, path in folders.items()}, "the innermost folders' names"
    labels = {name: path[0] for name, path in folders.items()}
    if choice == "folders":
        return labels, "the folders' names"
    tops = set(labels.values())
    passed = {top for top in tops if CAMERA_OR_DATE.fullmatch(top) or IMAGE_FOLDER.fullmatch(top)}
    if all(re.fullmatch(YEAR, top) for top in tops - passed):
        passed = tops
    labels = {name: top for name, top in labels.items() if top not in passed}
    _refuse_two_levels(folders[name] for name in labels)
    tested = {n: top for n, top in labels.items() if layout.parts.get(n, "train") != "train"}
    trained = {top for name, top in labels.items() if name not in tested}
    labels |= respell(tested, trained)
    for part in ("validation", "test"):
        found = {labels[name] for name in tested if layout.parts[name] == part}
        if trained and found and not found & trained:
            if len(found) > 1:
                raise ValueError(
                    f"The {part} folder has no class of the training folder: {_some(found)} "
                    f"against {_some(trained)}. {ADVICE}"
                )
            labels = {name: top for name, top in labels.items() if top not in found}
            passed |= found  # such as test/unknown/
    is_arranged = layout.parts or any(map(_is_unlabelled, layout.folders.values()))
    if len(set(labels.values())) == 1 and not is_arranged:
        labels, passed = {}, tops
    passed |= layout.no_class
    note = f"; {_some(passed)} taken for no class" if passed else ""
    return labels, ("the folders' names" if labels else "none found") + note


def _parts(inner: Mapping[str, set[str]]) -> dict[str, str]:
    """The folders that are parts of a split. Beside "bus", "train" is a class."""
    inner = {top: below for top, below in inner.items() if not _is_unlabelled((top,))}
    words = {top: found for top in inner if (found := split_word(top))}
    holds = {top: {name.casefold() for name in below} for top, below in inner.items()}
    parts = {}
    for top, (part, rest) in words.items():
        others = [other for other in words if words[other][0] != part]
        if (
            any(words[other][1] == rest or holds[top] & holds[other] for other in others)
            or holds[top] & {other.casefold() for other in inner if other != top}
            or (part_of_split(top) and (part != "train" or len(inner) == 1))
        ):
            parts[top] = part
    if parts and any(inner[top] for top in words) and len(words) == len(inner):
        parts = {top: part for top, (part, _) in words.items()}
    flat = [top for top in parts if not inner[top]]
    if len({words[top][1] for top in flat if parts[top] == "train"}) > 1:
        return {}  # train_cats/ and train_dogs/: _refuse_two_levels asks
    return parts


def _refuse_two_levels(paths: Iterable[Folders]) -> None:
    """Refuse folders that could as well be parts or batches as classes."""
    inner = _subfolders(paths)
    named = [
        {name for name in below if not re.fullmatch(f"{YEAR}|{CAMERA_OR_DATE.pattern}", name)}
        for below in inner.values()
    ]
    if len(named) > 1 and len(shared := set.intersection(*named)) > 1:
        raise ValueError(f"The classes could be {_some(inner)}, or {_some(shared)}. {ADVICE}")
    words = {top: found for top in inner if (found := split_word(top))}
    for top, (part, rest) in words.items():
        has_twin = any(other != part and same == rest for other, same in words.values())
        if has_twin or (part_of_split(top) and len(inner[top]) > 1):
            raise ValueError(f"{top}/ could be a class or a part of a split. {ADVICE}")
    for top, below in inner.items():
        if len({word[0] for name in below if (word := split_word(name))}) > 1:
            raise ValueError(f"{top}/ holds a split of its own. Load it alone, or move it away.")
        if len(repeated := (below - {top}) & inner.keys()) > 1:
            raise ValueError(f"{_some(repeated)} are both beside and inside {top}/. {ADVICE}")


def _leave_out_masks(layout: Layout) -> None:
    holders = {
        path[:depth]
        for path in set(layout.folders.values())
        for depth, name in enumerate(path)
        if IMAGE_FOLDER.fullmatch(name)
    }
    masks = {
        path
        for path in set(layout.folders.values())
        if any(path[:i] in holders and MASK_FOLDER.fullmatch(name) for i, name in enumerate(path))
    }
    names = (name for name, path in layout.folders.items() if path in masks)
    layout.leave_out(names, "its folder holds masks or thumbnails of the images beside it.")


def _leave_out_nested_copies(layout: Layout) -> None:
    """A folder is a copy if most paths in it, across several folders, are also found outside it."""
    groups: dict[str, dict[str, Folders]] = defaultdict(dict)
    for name, path in layout.folders.items():
        if len(path) > 1 and not split_word(path[0]):
            groups[path[0]][name] = path[1:]
    files = {(path, name.rpartition("/")[2]) for name, path in layout.folders.items()}
    for top, group in groups.items():
        group = _unwrapped(group)
        again = [p for n, p in group.items() if p and (p, n.rpartition("/")[2]) in files]
        if len(again) > len(group) / 2 and len({path[0] for path in again} - {top}) > 1:
            layout.leave_out(group, f"{top}/ is a second copy of the set.")


def _unwrapped(folders: dict[str, Folders]) -> dict[str, Folders]:
    """Without outer folders that all share. The last is kept, if it may be a class."""
    paths, depth = set(folders.values()), 0
    while len({path[depth : depth + 1] for path in paths}) == 1 and len(min(paths)) > depth:
        top = min(paths)[depth]
        is_last = all(len(path) == depth + 1 for path in paths)
        if _is_unlabelled((top,)) or (is_last and not split_word(top)):
            break
        depth += 1
    return {name: path[depth:] for name, path in folders.items()}


def _subfolders(paths: Iterable[Folders]) -> dict[str, set[str]]:
    """Each outermost folder's own folders."""
    inner: dict[str, set[str]] = defaultdict(set)
    for path in set(paths) - {()}:
        inner[path[0]].update(path[1:2])
    return dict(sorted(inner.items()))


def _is_unlabelled(path: Folders) -> bool:
    return any(map(UNLABELLED_FOLDER.fullmatch, path))


def _some(names: Iterable[str]) -> str:
    return ", ".join(f"{name}/" for name in sorted(names)[:3])
