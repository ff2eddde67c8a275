"""``load_dataset``: from a name or a path to the reader that suits it."""

import os
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import SUFFIXES, is_image
from mossae_lab.data.pixels import Range, Size, height_and_width
from mossae_lab.data.readers.archives import unpack
from mossae_lab.data.readers.arrays import Shape
from mossae_lab.data.readers.downloads import DOWNLOADS, FASHION_CLASSES, download
from mossae_lab.data.readers.folders import Options, read_corel, read_folder
from mossae_lab.data.readers.idx import IMAGES_FILE, read_idx
from mossae_lab.data.readers.images import read_photos
from mossae_lab.folders import bundled_folder
from mossae_lab.parameters import require_flag

BUNDLED = ("digits", "mnist-10k", "fashion-10k", "clipart", "photo-patches")

ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ARRAY_FILES = (".npz", ".npy", ".mat", ".h5", ".hdf5", ".hdf")


def load_dataset(
    source: str | PathLike[str],
    size: Size | None = None,
    color: bool | None = None,
    *,
    image_shape: Shape | None = None,
    labels: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
    label: str | int | None = None,
    images: str | None = None,
    pixel_range: Range | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Load a set of images by its name or its path.

    Parameters
    ----------
    source : str or path
        A name in ``BUNDLED`` or ``DOWNLOADS``; a folder of images or of IDX files, or a zip or tar
        of one; ``"corel:PATH"``; a .mat, HDF5, .npz or .npy file; a table of pixels; one image.
    size : (height, width), optional
        Every image is stretched to this. By default small images keep their size, and photos
        shrink to 96 pixels on the longer side.
    color : bool, optional
        Colour or grey. By default, colour if any image has some.
    image_shape : (height, width) or (height, width, 3), optional
        The shape of the images in a file that holds them as rows. Square by default.
    labels : "folders", "subfolders", "none", a table's path, or a list of these, optional
        Where a folder has its labels, if its contents do not settle that. In a list, later entries
        overrule earlier ones. For a file of arrays, the name of the array of labels.
    label : a column's name or index, optional
        The column of a table that holds the labels. A table of pixels also takes "first", "last",
        "one-hot" and "none".
    images : str, optional
        The name of the array of images, in a file of arrays.
    pixel_range : (black, white), optional
        The values in the source that become 0 and 255.
    encoding : str, optional
        Of label tables and of the names in an archive, where it is not UTF-8.

    Examples
    --------
    >>> [len(part) for part in load_dataset("fashion-10k").split()]
    [10000, 2000]
    """
    if color is not None:
        require_flag("color", color)
    size = None if size is None else height_and_width(size)
    if source in BUNDLED:
        if Path(source).exists():
            message = f"Loading the bundled {source!r}. For your folder, write './{source}'."
            warnings.warn(message, stacklevel=2)
        with np.load(bundled_folder() / f"{source}.npz") as arrays:
            data = Dataset(**arrays).resized(size, color)
        data.origin = {
            "labels": "the set's own" if data.class_names else "none found",
            "split": "the set's own" if data.is_test.any() else "none found",
        }
        return _without_labels(data) if labels == "none" else data
    is_download = isinstance(source, str) and source in DOWNLOADS and not Path(source).exists()
    choices = [labels] if isinstance(labels, str | PathLike) else labels or []
    options = Options(size, color, pixel_range, [os.fspath(c) for c in choices], label, encoding)
    if isinstance(source, str) and source.startswith("corel:"):
        data = read_corel(_locate(source.removeprefix("corel:"), encoding), options)
    else:
        path = _locate(download(str(source)) if is_download else source, encoding)
        data = _read_path(path, options, image_shape, images)
    if is_download and source == "fashion-mnist":
        data.class_names = [FASHION_CLASSES[int(number)] for number in data.class_names]
    return _without_labels(data) if labels == "none" else data


def _without_labels(data: Dataset) -> Dataset:
    data = data.labelled([None] * len(data))
    data.origin["labels"] = "none, as asked"
    return data


def _read_path(path: Path, options: Options, shape: Shape | None, images: str | None) -> Dataset:
    size, color, pixel_range = options.size, options.color, options.pixel_range
    if path.is_dir():
        return read_folder(path, options)
    if path.name.lower() == "labels.csv":
        return read_folder(path.parent, options)
    if IMAGES_FILE.fullmatch(path.name):
        return read_idx([path], pixel_range).resized(size, color)
    if path.suffix.lower() in SUFFIXES or is_image(path):
        data = read_photos(path.parent, [path.name], [None], [False], size, color, {}, pixel_range)
        data.origin = {"labels": "none found", "split": "none found"}
        return data
    try:
        return _read_pixel_file(path, options, shape, images).resized(size, color)
    except ValueError as error:
        raise ValueError(f"Cannot load {path}. {error}") from error


def _locate(source: str | PathLike[str], encoding: str | None) -> Path:
    """The file or folder, an archive being unpacked first."""
    path = Path(source).expanduser()
    if source == "" or not path.exists():
        raise FileNotFoundError(
            f"There is no file or folder {str(source)!r} (looking from {Path.cwd()}). "
            f"The named sets are {', '.join([*BUNDLED, *DOWNLOADS])}."
        )
    is_archive = path.is_file() and path.name.lower().endswith(ARCHIVES)
    return unpack(path, encoding) if is_archive else path


def _read_pixel_file(
    path: Path, options: Options, shape: Shape | None, images: str | None
) -> Dataset:
    # These readers' libraries are slow to import.
    if path.suffix.lower() in ARRAY_FILES:
        from mossae_lab.data.readers.array_files import read_array_file

        labels = next(iter(options.labels), None)
        return read_array_file(path, shape, options.pixel_range, images, labels)
    from mossae_lab.data.readers.pixel_table import read_pixel_table

    label = "none" if options.label is None and "none" in options.labels else options.label
    return read_pixel_table(path, shape, label, options.pixel_range)
