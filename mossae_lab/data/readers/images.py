"""Many image files to one array, in parallel."""

import statistics
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from joblib import cpu_count

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import decode, reason, upright_size
from mossae_lab.data.naming import composed
from mossae_lab.data.pixels import Range, Size, allocate, height_and_width, shrunk
from mossae_lab.progress import progress

DEFAULT_SIDE = 96
LARGEST_KEPT_SIDE = 128
FILES_A_TASK = 16
MAX_THREADS = 8
TINY_FILE_BYTES = 6000


def read_photos(
    folder: Path,
    names: Sequence[str],
    labels: Sequence[str | None],
    is_test: Sequence[bool],
    size: Size | None,
    color: bool | None,
    skipped: Mapping[str, str] | None = None,
    pixel_range: Range | None = None,
) -> Dataset:
    """The named files of ``folder``. Those that cannot be read are left out, with a warning."""
    paths = [folder / name for name in names]
    images, failures = _decode_all(paths, size or default_size(paths), color)
    skipped = {**(skipped or {}), **{names[row]: failures[row] for row in sorted(failures)}}
    listing = "".join(f"\n  {name}: {why}" for name, why in list(skipped.items())[:10])
    if len(failures) == len(names):
        raise ValueError(f"No image in {folder} can be read:{listing}")
    if skipped:
        message = f"Left out {len(skipped):,} of the files; data.skipped lists them all:{listing}"
        warnings.warn(message, stacklevel=2)
    kept = [row for row in range(len(names)) if row not in failures]
    if failures:
        for place, row in enumerate(kept):  # in place: a copy would double the memory
            images[place] = images[row]
    images = images[: len(kept)]
    if color is None and all(map(_is_grey, np.array_split(images, len(images) // 64 + 1))):
        images = images[..., 0].copy()
    names = [composed(names[row]) for row in kept]
    data = Dataset(images, names=names, is_test=np.array(is_test)[kept], skipped=skipped)
    return data.labelled([labels[row] for row in kept])


def _is_grey(images: np.ndarray) -> bool:
    return all(np.array_equal(images[..., 0], images[..., channel]) for channel in (1, 2))


def default_size(paths: Sequence[Path]) -> tuple[int, int]:
    """The shape that nine images in ten share, else a square; shrunk if it is large."""
    sizes = []
    for path in paths[:: len(paths) // 200 + 1]:
        with suppress(Exception):  # reported when the file is decoded
            sizes.append(upright_size(path))
    shape, count = Counter(sizes or [(1, 1)]).most_common(1)[0]
    if count < 0.9 * len(sizes):
        shape = (statistics.median_high(map(max, sizes)),) * 2
    return shape if max(shape) <= LARGEST_KEPT_SIDE else shrunk(shape, DEFAULT_SIDE)


def _decode_all(
    paths: Sequence[Path], size: Size, color: bool | None
) -> tuple[np.ndarray, dict[int, str]]:
    """Threads suffice, because Pillow decodes and resizes without Python's lock."""
    size, color = height_and_width(size), color is None or bool(color)
    images, failures = allocate(len(paths), size, color), {}

    def decode_from(start: int) -> None:
        for row, path in enumerate(paths[start : start + FILES_A_TASK], start):
            try:
                image = decode(path, size, None if color else False)
                images[row] = np.atleast_3d(image) if color else image
            except Exception as error:  # Pillow's decoders raise many kinds
                failures[row] = reason(error)

    starts = range(0, len(paths), FILES_A_TASK)
    # On tiny files the work is Python's own, and threads would only queue for its lock.
    sample = [path.stat().st_size for path in paths[:: len(paths) // 20 + 1] if path.exists()]
    is_tiny = statistics.median(sample or [0]) < TINY_FILE_BYTES and max(size) <= LARGEST_KEPT_SIDE
    pool = ThreadPoolExecutor(1 if is_tiny else min(cpu_count(), MAX_THREADS))
    try:
        for _ in progress(pool.map(decode_from, starts), "Reading images", len(starts)):
            pass
    finally:
        pool.shutdown(cancel_futures=True)
    return images, failures
