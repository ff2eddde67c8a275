"""Files of named arrays: NumPy's, MATLAB's (version 5 and 7.3) and HDF5."""

import math
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from mossae_lab.data import limits
from mossae_lab.data.dataset import Dataset
from mossae_lab.data.naming import SPLIT_WORDS, part_of_split
from mossae_lab.data.pixels import Range
from mossae_lab.data.readers.arrays import Shape, as_images, as_labels, assemble

ROLES = {
    "images": {"x", "fea", "features", "image", "images", "data", "pixels", "arr0"},
    "labels": {"y", "gnd", "label", "labels", "target", "targets", "arr1"},
    "class_names": {"classnames", "classes", "targetnames", "labelnames"},
    "names": {"names"},
    "is_test": {"istest"},
}


def read_array_file(
    path: Path,
    shape: Shape | None,
    pixel_range: Range | None = None,
    images: str | None = None,
    labels: str | None = None,
) -> Dataset:
    """The images and labels among a file's arrays, told by their names."""
    matlab = path.suffix.lower() == ".mat"
    try:
        arrays = _read_arrays(path, matlab)
    except (OSError, EOFError, IndexError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"It is damaged, or not a {path.suffix} file ({error}).") from error
    found = _by_role(arrays)
    parts = [part for part in (*SPLIT_WORDS, None) if ("images", part) in found]
    held_out = "test" if "test" in parts else "validation"
    images, labels, is_test = [], [], []
    for part in parts:
        y = as_labels(found["labels", part]) if ("labels", part) in found else None
        images.append(as_images(found["images", part], y if y is None else len(y), shape, matlab))
        labels.append(np.full(len(images[-1]), None) if y is None else y)
        is_test.append(np.full(len(images[-1]), part == held_out))
    data = assemble(
        np.concatenate(images),
        np.concatenate(labels),
        found.get(("is_test", None), np.concatenate(is_test)).ravel(),
        _texts(found["names", None]) if ("names", None) in found else None,
    )
    class_names = dict(enumerate(_texts(found.get(("class_names", None), np.array([]))), matlab))
    if all(name.isdigit() and int(name) in class_names for name in data.class_names):
        data.class_names = [class_names[int(name)] for name in data.class_names]
    return data


def _by_role(arrays: dict[str, np.ndarray]) -> dict[tuple[str, str | None], np.ndarray]:
    """``x_train``, ``trainX`` and ``train/data`` all become ``("images", "train")``."""
    found: dict[tuple[str, str | None], np.ndarray] = {}
    for name, values in arrays.items():
        plain = re.sub(r"[\W_]|set", "", name.lower())
        word = re.search(r"train(ing)?|(?<!is)test(ing)?|val(id(ation)?)?", plain)
        rest, part = (plain.replace(word[0], ""), part_of_split(word[0])) if word else (plain, None)
        for role in (role for role, words in ROLES.items() if rest in words):
            if (role, part) not in found or values.ndim > found[role, part].ndim:
                found[role, part] = values
    if any(role == "images" for role, _ in found):
        return found
    if len(arrays) == 1:
        return {("images", None): next(iter(arrays.values()))}
    raise ValueError(
        f"None of its arrays {list(arrays)} is named as images are: X and Y, fea and gnd, images "
        "and labels, or data and target. Rename them, or pass the arrays to ml.Dataset."
    )


def _read_arrays(path: Path, matlab: bool) -> dict[str, np.ndarray]:
    if h5py.is_hdf5(path):
        return _read_hdf5(path, matlab)
    if matlab:
        return _read_mat(path)
    if path.suffix.lower() == ".npy":
        limits.check_set_bytes(path.stat().st_size)
        return {"images": np.load(path)}
    with zipfile.ZipFile(path) as archive:
        limits.check_set_bytes(sum(member.file_size for member in archive.infolist()))
    with np.load(path) as file:
        return dict(file)


def _read_mat(path: Path) -> dict[str, np.ndarray]:
    try:
        shapes = [shape for _, shape, _ in scipy.io.whosmat(path)]
    except (scipy.io.matlab.MatReadError, ValueError) as error:
        raise OSError(error) from error
    limits.check_set_bytes(8 * sum(map(math.prod, shapes)))
    arrays = {}
    for name, values in scipy.io.loadmat(path).items():
        if scipy.sparse.issparse(values):
            arrays[name] = values.toarray()
        elif isinstance(values, np.ndarray) and values.dtype == object:  # a cell array
            cells = [cell.item() if cell.size == 1 else "" for cell in values.flat]
            arrays[name] = np.array(cells, object)
        elif isinstance(values, np.ndarray):
            arrays[name] = np.char.rstrip(values) if values.dtype.kind == "U" else values
    return arrays


def _read_hdf5(path: Path, matlab: bool) -> dict[str, np.ndarray]:
    with h5py.File(path) as file:
        items: dict[str, Any] = {}
        file.visititems(lambda name, item: items.update({name: item}))
        sets = {n: item for n, item in items.items() if isinstance(item, h5py.Dataset)}
        limits.check_set_bytes(sum(item.nbytes for item in sets.values()))

        def read(item: h5py.Dataset) -> np.ndarray:
            values = np.asarray(item[()])
            if not matlab:
                return values
            if item.dtype == h5py.ref_dtype:  # a cell array
                return np.array([read(file[cell]).flat[0] for cell in values.flat], object)
            if item.attrs.get("MATLAB_class") == b"char":
                return np.array(
                    ["".join(map(chr, row)).rstrip() for row in np.atleast_2d(values.T)]
                )
            return values.T

        return {name: read(item) for name, item in sets.items() if not name.startswith("#")}


def _texts(values: np.ndarray) -> list[str]:
    return [text.decode() if isinstance(text, bytes) else str(text) for text in values.flat]
