"""The command's input: thumbnails that fit in memory, and the labels that were clicked."""

import re
from collections.abc import Sequence
from pathlib import Path

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.label_book import LabelBook
from mossae_lab.data.loading import load_dataset
from mossae_lab.data.readers.images import holding_at_most

THUMBNAIL_BYTES = 400_000_000


def load_photos(
    source: str, labels: Sequence[str] | None, label: str | None, encoding: str | None
) -> Dataset:
    """``load_dataset``, with smaller thumbnails for a large folder. Errors name the options."""
    where = labels[0] if labels and len(labels) == 1 else labels
    try:
        with holding_at_most(THUMBNAIL_BYTES):
            return load_dataset(source, labels=where, label=label, encoding=encoding)
    except ValueError as error:
        message = re.sub(r"\b(labels|label|encoding)=(?=\S\w)", r"--\1 ", str(error))
        raise ValueError(re.sub(r"\b(labels|label|encoding)=", r"--\1", message)) from error


def find_clicks(source: str, lessons: Path | None) -> LabelBook:
    """The labels that lesson 10's lab has for ``source``, if it ran in ``lessons`` or near here."""
    if (
        lessons is not None
        and not (lessons := lessons.expanduser()).joinpath("mossae-work").is_dir()
    ):
        raise FileNotFoundError(f"Nothing was clicked in {lessons}: it has no folder mossae-work.")
    homes = [lessons] if lessons else [Path("mossae-lessons"), Path()]
    books = [LabelBook(source, home) for home in homes if (home / "mossae-work").is_dir()]
    written = [book for book in books if book.file.exists()]
    if len(written) > 1:
        raise ValueError(
            f"Both {written[0].file} and {written[1].file} hold clicks. Choose with --lessons."
        )
    return next(iter(written + books), LabelBook(source))
