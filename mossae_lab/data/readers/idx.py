"""MNIST's IDX files, gzipped or not."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from mossae_lab.data import limits
from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import Range
from mossae_lab.data.readers.arrays import assemble

IMAGES_FILE = re.compile(r"(?!\.)(.*)images([-.])idx3-ubyte(\.gz)?")
TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def idx_files(folder: Path) -> list[Path]:
    """The files of images in a folder, training images first, once even if also unzipped."""
    found = (path for path in sorted(folder.glob("*idx3-ubyte*")) if path.is_file())
    once = {match[1]: path for path in found if (match := IMAGES_FILE.fullmatch(path.name))}
    return sorted(once.values(), key=_is_test)


def read_idx(files: list[Path], pixel_range: Range | None = None) -> Dataset:
    """Files of images, each with the file of labels beside it where there is one."""
    if len({re.sub(r"train|test|t10k|images.*", "", path.name) for path in files}) > 1:
        raise ValueError(
            f"{files[0].parent} holds several sets: {', '.join(path.name for path in files)}. "
            "Which one? Give the path of one file, or put one set's files in a folder of their own."
        )
    images, labels, label_files = [], [], []
    for path in files:
        images.append(_read_array(path, ndim=3))
        stem = re.sub(r"images([-.])idx3-ubyte.*", r"labels\1idx1-ubyte", path.name)
        beside = [p for p in (path.with_name(stem), path.with_name(f"{stem}.gz")) if p.is_file()]
        labels.append(_read_array(beside[0], ndim=1) if beside else np.full(len(images[-1]), None))
        label_files += [file.name for file in beside[:1]]
        if len(labels[-1]) != len(images[-1]):
            raise ValueError(
                f"{path} has {len(images[-1]):,} images, but {stem} has {len(labels[-1]):,} "
                "labels. Download both again."
            )
        if path.name.startswith("emnist"):  # stored in column order
            images[-1] = images[-1].transpose(0, 2, 1)
    is_test = np.repeat([_is_test(path) for path in files], [len(part) for part in images])
    origin = {
        "labels": " and ".join(label_files) or "none",
        "split": " and ".join(path.name for path in files if _is_test(path)) or "none",
    }
    return assemble(images, np.concatenate(labels), pixel_range, origin, is_test=is_test)


def _is_test(path: Path) -> bool:
    return "t10k" in path.name or "test" in path.name


def _read_array(path: Path, ndim: int) -> np.ndarray:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            header = file.read(4 + 4 * ndim).ljust(4 + 4 * ndim, b"\xff")
            if header[:2] != b"\0\0" or header[2] not in TYPES or header[3] != ndim:
                raise OSError(f"it does not start as an IDX file of {ndim} dimensions does")
            shape = np.frombuffer(header[4:], ">u4").tolist()
            n_bytes = math.prod(shape) * np.dtype(TYPES[header[2]]).itemsize
            limits.check_set_bytes(n_bytes)
            body = file.read(n_bytes)
            if len(body) < n_bytes or file.read(1):
                raise EOFError(f"it does not hold the {n_bytes:,} bytes that its header promises")
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"Cannot read {path}: {error}. Download it again.") from error
    return np.frombuffer(body, TYPES[header[2]]).reshape(shape)
