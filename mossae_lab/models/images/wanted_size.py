"""Photos at the size that a feature extractor wants, read again from their files.

A ``Dataset`` holds thumbnails. An extractor that needs more has a method ``wanted_side()``, which
gives a length in pixels. A model calls ``size_for`` once, in ``fit``, and keeps the answer.
An extractor with a method ``transform_at(data, size)`` calls ``images_at`` itself, for those images
that it has not cached.
"""

from typing import Any

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import resize_all
from mossae_lab.data.readers.arrays import Shape
from mossae_lab.data.readers.images import usual_size
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.image_input import files_of, read_all
from mossae_lab.parallel import slices
from mossae_lab.progress import progress, quietly

PHOTOS_AT_ONCE = 256
MOST_CHANGE = 16  # in grey levels, on average, between a thumbnail and its file


def size_for(extractor: Any, data: Dataset) -> Shape | None:
    """The wanted size, or as near as the files come; ``None`` if the set's own is as good."""
    first = extractor[0] if hasattr(extractor, "steps") else extractor
    if data.folder is None or not hasattr(first, "wanted_side"):
        return None
    side = first.wanted_side()
    height, width = (min(length, side) for length in usual_size(files_of(data)))
    return (height, width) if height * width > np.prod(data.image_shape[:2]) else None


def images_at(data: Dataset, size: Shape | None) -> np.ndarray:
    """The images at ``size``: from their files, if they have files and are held smaller."""
    if not _reads_files(data, size):
        return data.resized(size).images
    files, held = files_of(data), data.image_shape[:2]
    images = read_all(files, size, data.images.ndim == 4, data.pixel_range).images
    change = np.abs(resize_all(images, held, None).astype(np.int16) - data.images)
    if (changed := np.flatnonzero(change.reshape(len(data), -1).mean(1) > MOST_CHANGE)).size:
        raise ValueError(
            f"{files[changed[0]]} is no longer the image that the data set holds. "
            "Load the folder again, or give data.images."
        )
    return images


def digests_at(data: Dataset, size: Shape | None) -> list[str]:
    """A name for each of ``images_at``, found without reading it. It survives a move or a copy."""
    names = digests(data.images)
    if not _reads_files(data, size):
        return names if size is None else [f"{name} at {tuple(size)}" for name in names]
    lengths = (file.stat().st_size for file in files_of(data))
    return [f"{name}, {n} bytes at {tuple(size)}" for name, n in zip(names, lengths, strict=True)]  # type: ignore[arg-type]


def sample_at(data: Dataset, size: Shape | None) -> Dataset:
    """What to fit an extractor on: the set itself, or a sample of it at ``size``."""
    if size is None:
        return data
    some = data.sample(PHOTOS_AT_ONCE)
    return Dataset(images_at(some, size), some.y, some.class_names)


def features_at(extractor: Any, data: Dataset, size: Shape | None) -> np.ndarray:
    """``extractor.transform`` of the images at ``size``, with a few of them in memory at once."""
    if hasattr(extractor, "transform_at"):
        return extractor.transform_at(data, size)
    if size is None:
        return np.asarray(extractor.transform(data.images))
    blocks, results = slices(len(data), PHOTOS_AT_ONCE), []
    for block in progress(blocks, "Features", len(blocks)):
        with quietly():
            results.append(np.asarray(extractor.transform(images_at(data[block], size))))
    return np.concatenate(results)


def _reads_files(data: Dataset, size: Shape | None) -> bool:
    return bool(size and data.folder is not None and np.prod(data.image_shape[:2]) < np.prod(size))
