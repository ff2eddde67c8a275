"""Many image files to one array, in parallel."""

import math
import statistics
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

import numpy as np
from joblib import cpu_count

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import Source, reason, upright_size
from mossae_lab.data.pixels import (
    Range,
    Size,
    allocate,
    checked_range,
    find_range,
    height_and_width,
    shrunk,
    to_uint8,
)
from mossae_lab.data.thumbnail_cache import decoder
from mossae_lab.progress import progress

DEFAULT_SIDE = 96
LARGEST_KEPT_SIDE = 128
FILES_A_TASK = 16
MAX_THREADS = 8
TINY_FILE_BYTES = 6000
LEAST_SHRUNK_SIDE = 48

_most_bytes: ContextVar[float] = ContextVar("most_bytes", default=math.inf)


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
    given = None if pixel_range is None else checked_range(pixel_range, "pixel_range")
    paths = [folder / name for name in names]
    images, pixel_range, errors = decode_all(paths, size, color, lambda x: given or find_range(x))
    failures = {names[row]: reason(errors[row]) for row in sorted(errors)}
    listing = "".join(f"\n  {name}: {why}" for name, why in list(failures.items())[:10])
    if len(errors) == len(names):
        raise ValueError(f"No image in {folder} can be read:{listing}")
    if given and not pixel_range:
        raise ValueError(f"pixel_range= is for files of over 8 bits, but {folder} has none.")
    kept = [row for row in range(len(names)) if row not in errors]
    if failures:
        message = f"Left out {len(failures):,} of the files; data.skipped lists them all:{listing}"
        warnings.warn(message, stacklevel=2)
        for place, row in enumerate(kept):  # in place: a copy would double the memory
            images[place] = images[row]
    data = Dataset(
        images[: len(kept)],
        names=[names[row] for row in kept],
        is_test=np.array(is_test)[kept],
        skipped={**(skipped or {}), **failures},
        pixel_range=pixel_range,
        folder=folder.absolute(),
    )
    return data.labelled([labels[row] for row in kept])


def decode_all(
    sources: Sequence[Source],
    size: Size | None,
    color: bool | None,
    choose_range: Callable[[np.ndarray], Range],
) -> tuple[np.ndarray, Range | None, dict[int, Exception]]:
    """The images; the one range of those that have over 8 bits; and each failed row's error.

    ``choose_range`` is given the extremes of all such images, which are then decoded again.
    """
    size, in_color = height_and_width(size or default_size(sources)), color is None or bool(color)
    images = allocate(len(sources), size, in_color)
    errors: dict[int, Exception] = {}
    extremes: dict[int, np.ndarray] = {}
    pixel_range: Range | None = None
    decode = decoder.get()

    def to_bytes(row: int, values: np.ndarray) -> np.ndarray:
        scaled = to_uint8(values, pixel_range)
        extremes[row] = np.array([values.min(), values.max()])
        return scaled

    def decode_row(row: int) -> None:
        try:
            image = decode(sources[row], size, None if in_color else False, partial(to_bytes, row))
            images[row] = np.atleast_3d(image) if in_color else image
        except Exception as error:  # Pillow's decoders raise many kinds
            errors[row] = error.with_traceback(None)  # which would keep the image in memory

    threads = _count_threads(sources, size)
    _for_each(decode_row, range(len(sources)), threads)
    if extremes:
        pixel_range = choose_range(np.concatenate([*extremes.values()]))
        _for_each(decode_row, sorted(extremes), threads)
    if color is None and all(map(_is_grey, np.array_split(images, len(images) // 64 + 1))):
        images = images[..., 0].copy()
    return images, pixel_range, errors


def usual_size(sources: Sequence[Source]) -> tuple[int, ...]:
    """The shape that nine images in ten share, else a square with the median longer side."""
    sizes = []
    for source in sources[:: len(sources) // 200 + 1]:
        with suppress(Exception):  # reported when the file is decoded
            sizes.append(upright_size(source))
    shape, count = Counter(sizes or [(1, 1)]).most_common(1)[0]
    return shape if count >= 0.9 * len(sizes) else (statistics.median_high(map(max, sizes)),) * 2


def default_size(sources: Sequence[Source]) -> tuple[int, ...]:
    """``usual_size``, shrunk if it is large."""
    shape = usual_size(sources)
    shape = shape if max(shape) <= LARGEST_KEPT_SIDE else shrunk(shape, DEFAULT_SIDE)
    if 3 * math.prod(shape) * len(sources) <= _most_bytes.get():
        return shape
    # In steps, so that a few more files seldom change the size, on which caches depend.
    side = math.sqrt(_most_bytes.get() / (3 * len(sources))) // 16 * 16
    height, width = (min(length, max(int(side), LEAST_SHRUNK_SIDE)) for length in shape)
    return height, width


@contextmanager
def holding_at_most(n_bytes: int) -> Iterator[None]:
    """Within this block, many photos are shrunk further by default, down to 48 pixels a side."""
    token = _most_bytes.set(n_bytes)
    try:
        yield
    finally:
        _most_bytes.reset(token)


def _is_grey(images: np.ndarray) -> bool:
    return all(np.array_equal(images[..., 0], images[..., channel]) for channel in (1, 2))


def _count_threads(sources: Sequence[Source], size: tuple[int, int]) -> int:
    """On tiny files the work is Python's own, and threads would only queue for its lock."""
    some = sources[:: len(sources) // 20 + 1]
    sample = [path.stat().st_size for path in some if isinstance(path, Path) and path.exists()]
    is_tiny = statistics.median(sample or [0]) < TINY_FILE_BYTES and max(size) <= LARGEST_KEPT_SIDE
    return 1 if is_tiny or not sample else min(cpu_count(), MAX_THREADS)


def _for_each(work: Callable[[int], None], rows: Sequence[int], threads: int) -> None:
    """Threads suffice, because Pillow decodes and resizes without Python's lock."""
    tasks = [rows[start : start + FILES_A_TASK] for start in range(0, len(rows), FILES_A_TASK)]
    pool = ThreadPoolExecutor(threads)
    try:
        done = pool.map(lambda task: [*map(work, task)], tasks)
        for _ in progress(done, "Reading images", len(tasks)):
            pass
    finally:
        pool.shutdown(cancel_futures=True)
