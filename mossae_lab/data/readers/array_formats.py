"""The named arrays in a file: NumPy's, MATLAB's (version 5 and 7.3) or HDF5."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from mossae_lab.data import limits

Arrays = dict[str, np.ndarray | None]  # None stands for Python objects, and cells of matrices


def read_arrays(path: Path) -> Arrays:
    """Every array by its name. A struct's or a group's are named as ``train/data`` is."""
    matlab = path.suffix.lower() == ".mat"
    try:
        if h5py.is_hdf5(path):
            return _read_hdf5(path, matlab)
        return _read_mat(path) if matlab else _read_numpy(path)
    except (OSError, EOFError, IndexError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"It is damaged, or not a {path.suffix} file ({error}).") from error


def _read_numpy(path: Path) -> Arrays:
    if path.suffix.lower() == ".npy":
        limits.check_set_bytes(path.stat().st_size)
        return {"images": np.load(path)}
    with zipfile.ZipFile(path) as archive:
        limits.check_set_bytes(sum(member.file_size for member in archive.infolist()))
    arrays: Arrays = {}
    with np.load(path) as file:
        for name in file:
            try:
                arrays[name] = np.asarray(file[name])
            except ValueError:  # pickled, so that reading it could run code
                arrays[name] = None
    return arrays


def _read_mat(path: Path) -> Arrays:
    try:
        shapes = [shape for _, shape, _ in scipy.io.whosmat(path)]
    except (scipy.io.matlab.MatReadError, ValueError) as error:
        raise OSError(error) from error
    limits.check_set_bytes(8 * sum(map(math.prod, shapes)))

    def flattened(name: str, values: Any) -> Iterator[tuple[str, np.ndarray | None]]:
        if scipy.sparse.issparse(values):
            limits.check_set_bytes(8 * math.prod(values.shape))
            yield name, values.toarray()
        elif values.dtype.names and values.size == 1:
            for field in values.dtype.names:
                yield from flattened(f"{name}/{field}", values[field].flat[0])
        elif values.dtype.hasobject:
            yield name, _from_cells(list(values.flat))
        else:
            yield name, np.char.rstrip(values) if values.dtype.kind == "U" else values

    variables = ((n, v) for n, v in scipy.io.loadmat(path).items() if not n.startswith("__"))
    return {name: array for variable in variables for name, array in flattened(*variable)}


def _read_hdf5(path: Path, matlab: bool) -> Arrays:
    with h5py.File(path) as file:
        items: dict[str, Any] = {}
        file.visititems(lambda name, item: items.update({name: item}))
        sparse = {name for name, item in items.items() if "MATLAB_sparse" in item.attrs}
        sets = {n: item for n, item in items.items() if isinstance(item, h5py.Dataset)}
        limits.check_set_bytes(sum(item.nbytes for item in sets.values()))

        def read(item: Any, is_cell: bool = False) -> np.ndarray | None:
            if "MATLAB_sparse" in item.attrs:
                shape = int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1
                limits.check_set_bytes(8 * math.prod(shape))
                parts = tuple(np.array(item.get(part, [])) for part in ("data", "ir", "jc"))
                return scipy.sparse.csc_array(parts, shape).toarray()
            if isinstance(item, h5py.Group):
                return None
            values = np.asarray(item[()])
            if h5py.check_ref_dtype(item.dtype):
                return None if is_cell else _from_cells([read(file[r], True) for r in values.flat])
            if item.attrs.get("MATLAB_empty"):
                return np.empty(0)
            if item.attrs.get("MATLAB_class") == b"char":
                rows = np.atleast_2d(values.T)
                return np.array(["".join(map(chr, row)).rstrip() for row in rows])
            return values.T if matlab else values

        whole = [*sparse, *(name for name in sets if name.rpartition("/")[0] not in sparse)]
        return {name: read(items[name]) for name in whole if not name.startswith("#")}


def _from_cells(cells: list[Any]) -> np.ndarray | None:
    """A cell array of single words or numbers."""
    if all(isinstance(c, np.ndarray) and c.size < 2 and not c.dtype.hasobject for c in cells):
        return np.array([cell.item() if cell.size else "" for cell in cells], object)
    return None
