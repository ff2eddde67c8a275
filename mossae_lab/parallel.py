"""Work on all cores: threads, limits on BLAS's own threads, and tiles that fit the cache."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import OpenBLASController, ThreadpoolController

T = TypeVar("T")
SMALL = 1500  # the side of a matrix up to which BLAS's threads cost more than they save


_lock = threading.Lock()
_limits: list[Any] = []  # an entry for each caller; all hold the limit that the first one set


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _let_any_thread_set_limits() -> None:
    """threadpoolctl otherwise ignores every thread but the first that set one, such as a lab's."""
    OpenBLASController.clear_controlling_thread(force=True)


@contextmanager
def one_blas_thread(side: int = 0) -> Iterator[int]:
    """Keep BLAS to one thread, unless ``side`` is large. Yields how many it had.

    NumPy and SciPy each have threads that spin when idle, and stall the other's small jobs.
    """
    if side > SMALL:
        yield 1
        return
    with _lock:
        _limits.append(limit := _limits[0] if _limits else _blas().limit(limits=1))
        _let_any_thread_set_limits()
    try:
        yield limit.get_original_num_threads().get("blas") or 1
    finally:
        with _lock:
            _limits.pop()
            if not _limits:
                limit.restore_original_limits()
                _let_any_thread_set_limits()


@contextmanager
def all_cores(n_jobs: int) -> Iterator[Callable[..., Iterator]]:
    """Yields a ``map`` for jobs that are too small to share, so that each thread takes its own."""
    with one_blas_thread() as threads:
        if min(threads, n_jobs) < 2 or threading.current_thread().name.startswith("tile"):
            yield map
            return
        pool = ThreadPoolExecutor(threads, "tile")
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


def on_all_cores(function: Callable[[Any], T], jobs: Sequence) -> list[T]:
    with all_cores(len(jobs)) as spread:
        return list(spread(function, jobs))


def slices(n: int, size: int) -> list[slice]:
    """n rows in blocks of ``size``."""
    return [slice(start, start + size) for start in range(0, n, size)]


def fill_in_tiles(
    out: np.ndarray, tile: Callable[[slice, slice], np.ndarray], side: int, symmetric: bool
) -> np.ndarray:
    """Set ``out[rows, columns] = tile(rows, columns)``. A symmetric matrix costs half."""

    def fill(corner: tuple[int, int]) -> None:
        rows, columns = (slice(start, start + side) for start in corner)
        out[rows, columns] = values = tile(rows, columns)
        if symmetric and rows != columns:
            out[columns, rows] = values.T

    n, m = out.shape
    corners = [(i, j) for i in range(0, n, side) for j in range(i if symmetric else 0, m, side)]
    on_all_cores(fill, corners)
    return out
