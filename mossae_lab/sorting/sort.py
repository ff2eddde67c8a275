"""A whole sort: the labels, the decisions, the copies, and the table, model and report."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from PIL import Image

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.readers.tables import write_table
from mossae_lab.folders import cache_folder
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.models.images.image_input import files_of
from mossae_lab.models.storage.files import save
from mossae_lab.sorting.decisions import (
    LEAST_CONFIDENCE,
    Decisions,
    classify,
    gather_labels,
    group,
)
from mossae_lab.sorting.estimate import without_left_out_figures
from mossae_lab.sorting.names import FreeNames
from mossae_lab.sorting.output import MODEL, REPORT, TABLE, Output, check_place
from mossae_lab.sorting.report import report


@dataclass
class Sorted:
    """What was decided, and the files that say so, by their usual names."""

    decisions: Decisions
    files: dict[str, Path]


def sort_images(
    data: Dataset,
    out: str | os.PathLike[str],
    model: ImageClassifier,
    features: np.ndarray | None = None,
    *,
    left_out: np.ndarray | None = None,
    confidence: float = LEAST_CONFIDENCE,
    n_groups: int | None = None,
) -> Sorted:
    """Copy the images into a folder for each class under ``out``. See docs/sorting.md.

    Parameters
    ----------
    data : the images. With labels of fewer than two classes, groups are proposed.
    model : an ``ImageClassifier``, which is fitted here.
    features : its ``transform`` of ``data``, if ``fit_features`` is done already.
    left_out : a mask of images to put in ``unsure``, whatever they look like.
    confidence : guesses that are less confident go to ``unsure``.
    n_groups : how many groups to propose. By default the images decide.
    """
    out = Path(out).expanduser()
    check_place(out, data.folder)
    with _alone_in(out), _as_files(data) as sources:
        output = Output(out, sources)
        output.check_space()
        if features is None:
            features = model.fit_features(data).transform(data)
            output = Output(out, sources)  # the user may have tidied it meanwhile
        left_out = np.zeros(len(data), bool) if left_out is None else left_out
        labels, why = gather_labels(data, output, left_out)
        labelled = data.labelled(labels)
        if len(labelled.class_names) > 1:
            decisions = classify(labelled, why, model, features, confidence)
            decisions.groups = [y for y in labelled.class_names if y in output.record.groups]
        else:
            decisions = group(labelled, why, features, n_groups)
        decisions.table.insert(4, "copy", output.arrange(decisions.classes, decisions.groups))

        files = {TABLE: output.write(TABLE, partial(write_frame, decisions.table))}
        if decisions.model is not None:
            files[MODEL] = output.write(MODEL, partial(save, without_left_out_figures(model)))
        page = report(data, decisions, [path.name for path in files.values()], repr(model))
        files[REPORT] = output.write(REPORT, lambda path: path.write_bytes(page))
    return Sorted(decisions, files)


def write_frame(table: pd.DataFrame, path: Path) -> None:
    """A table as a CSV file, with empty cells for what is missing."""
    cells = table.round(4).astype(object)
    write_table(path, list(table), cells.where(cells.notna(), "").to_numpy())


@contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    name = hashlib.sha256(bytes(out.resolve())).hexdigest()[:16]
    try:
        with FileLock(cache_folder("locks") / name, timeout=0):
            yield
    except Timeout as error:
        raise OSError(f"Another sort is writing to {out}. Wait for it to end.") from error


@contextmanager
def _as_files(data: Dataset) -> Iterator[list[Path]]:
    """Each image's file. Images that came from arrays are written as PNG."""
    if data.folder is not None:
        yield files_of(data)
        return
    names = FreeNames([])
    with TemporaryDirectory() as folder:
        files = [Path(folder, names.take(Path(name).stem, ".png")) for name in data.names]
        for file, image in zip(files, data.images, strict=True):
            Image.fromarray(image).save(file)
        yield files
