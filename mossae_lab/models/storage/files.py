"""``save`` and ``load``: a zip of one JSON document and plain arrays. See docs/saving.md."""

import json
import zipfile
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mossae_lab.data.writing import replacing
from mossae_lab.models.storage.upgrades import FORMAT
from mossae_lab.models.storage.values import decode, encode

DOCUMENT = "mossae-model.json"


def save(model: Any, path: str | PathLike[str]) -> None:
    """Write a model, an ``ImageIndex`` or a scikit-learn pipeline to ``path``, with no pickle.

    A file already there is replaced only once the new one is whole.
    """
    if not hasattr(model, "fit") or isinstance(model, type):
        raise TypeError(f"save(model, path) needs a model, but got a {type(model).__name__}.")
    arrays: dict[int, tuple[int, np.ndarray]] = {}

    def put(array: np.ndarray) -> int:
        return arrays.setdefault(id(array), (len(arrays), array))[0]

    document: dict[str, Any] = {
        "format": FORMAT,
        "written_by": {name: version(name) for name in ("mossae-lab", "scikit-learn")},
        "model": encode(model, put, type(model).__name__),
    }
    decode(document["model"], dict(arrays.values()).__getitem__)  # what cannot load fails now
    with replacing(path) as new, zipfile.ZipFile(new, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document, allow_nan=False))
        for number, array in arrays.values():
            with archive.open(f"{number}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def load(path: str | PathLike[str]) -> Any:
    """The model that ``save`` wrote. Loading runs no code from the file."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        if file.read(1) == b"\x80":
            raise ValueError(
                f"{path} is a pickle, which could run any code, so it is never loaded. "
                "Write the model again with mossae_lab.save."
            )
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path.stat().st_size)
        except NotImplementedError as error:
            raise ValueError(f"Cannot load {path}: {error}") from error
        except Exception as error:  # damage can show as almost any kind
            raise ValueError(
                f"{path} is cut short, damaged, or not written by mossae_lab.save ({error}). "
                "Copy it or save the model again."
            ) from error


def _read(archive: zipfile.ZipFile, file_size: int) -> Any:
    # Nothing is compressed, so a small file cannot ask for much memory.
    if sum(member.file_size for member in archive.infolist()) > file_size:
        raise ValueError("it unpacks to more than its own size")
    document = json.loads(archive.read(DOCUMENT))
    if document["format"] > FORMAT:
        raise NotImplementedError(
            f"it is in format {document['format']}, newer than this release's {FORMAT}. "
            "Upgrade mossae-lab."
        )
    arrays: dict[int, np.ndarray] = {}

    def get(number: int) -> np.ndarray:
        if number not in arrays:
            with archive.open(f"{number}.npy") as file:
                arrays[number] = np.lib.format.read_array(file, allow_pickle=False)
        return arrays[number]

    return decode(document["model"], get, document["format"])
