"""``load_dataset``: from a name or a path to the reader that suits it."""

import warnings
from os import PathLike
from pathlib import Path

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import SUFFIXES
from mossae_lab.data.pixels import Size, height_and_width
from mossae_lab.data.readers.archives import unpack
from mossae_lab.data.readers.arrays import Shape
from mossae_lab.data.readers.downloads import DOWNLOADS, FASHION_CLASSES, download
from mossae_lab.data.readers.folders import read_corel, read_folder
from mossae_lab.data.readers.idx import IMAGES_FILE, read_idx
from mossae_lab.data.readers.images import read_photos
from mossae_lab.folders import bundled_folder

BUNDLED = ("digits", "mnist-10k", "fashion-10k", "clipart", "photo-patches")

ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ARRAY_FILES = (".npz", ".npy", ".mat", ".h5", ".hdf5", ".hdf")


def load_dataset(
    source: str | PathLike[str],
    size: Size | None = None,
    color: bool | None = None,
    *,
    image_shape: Shape | None = None,
    label: str | int | None = None,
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
    label : "first", "last", "one-hot", "none", or a column's name or index, optional
        Where a table of pixels has its labels, if that cannot be told from the table.

    Examples
    --------
    >>> load_dataset("fashion-10k").split()
    (Dataset(10,000 images, 28×28 grey, 10 classes), Dataset(2,000 images, 28×28 grey, 10 classes))
    """
    size = None if size is None else height_and_width(size)
    if source in BUNDLED:
        if Path(source).exists():
            message = f"Loading the bundled {source!r}. For your folder, write './{source}'."
            warnings.warn(message, stacklevel=2)
        with np.load(bundled_folder() / f"{source}.npz") as arrays:
            return Dataset(**arrays).resized(size, color)
    if isinstance(source, str) and source in DOWNLOADS and not Path(source).exists():
        data = load_dataset(download(source), size, color)
        if source == "fashion-mnist":
            data.class_names = [FASHION_CLASSES[int(number)] for number in data.class_names]
        return data
    if isinstance(source, str) and source.startswith("corel:"):
        return read_corel(_locate(source.removeprefix("corel:")), size, color)
    path = _locate(source)
    if path.is_dir():
        return read_folder(path, size, color)
    if path.suffix.lower() in SUFFIXES:
        return read_photos(path.parent, [path.name], [None], [False], size, color)
    if path.name.lower() == "labels.csv":
        return read_folder(path.parent, size, color)
    if IMAGES_FILE.fullmatch(path.name):
        return read_idx([path]).resized(size, color)
    try:
        return _read_pixel_file(path, image_shape, label).resized(size, color)
    except ValueError as error:
        raise ValueError(f"Cannot load {path}. {error}") from error


def _locate(source: str | PathLike[str]) -> Path:
    """The file or folder, an archive being unpacked first."""
    path = Path(source).expanduser()
    if source == "" or not path.exists():
        raise FileNotFoundError(
            f"There is no file or folder {str(source)!r} (looking from {Path.cwd()}). "
            f"The named sets are {', '.join([*BUNDLED, *DOWNLOADS])}."
        )
    return unpack(path) if path.is_file() and path.name.lower().endswith(ARCHIVES) else path


def _read_pixel_file(path: Path, shape: Shape | None, label: str | int | None) -> Dataset:
    # These readers' libraries are slow to import.
    if path.suffix.lower() in ARRAY_FILES:
        from mossae_lab.data.readers.array_files import read_array_file

        return read_array_file(path, shape)
    from mossae_lab.data.readers.pixel_table import read_pixel_table

    return read_pixel_table(path, shape, label)
