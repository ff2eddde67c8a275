"""Work on all cores: threads, limits on BLAS's own threads, and tiles that fit the cache."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
SMALL = 1500  # the side of a matrix up to which BLAS's threads cost more than they save


_lock = threading.Lock()
_holders: list[tuple[Any, int]] = []  # for each caller, the first one's limit and thread count


@cache
def _blas() -> tuple[ThreadpoolController, ThreadpoolController]:
    """The BLAS libraries whose limit holds for the whole process, and those with one a thread.

    OpenBLAS is usually the first kind and MKL the second, but that depends on the build and on
    threadpoolctl, so a limit is set here and another thread is asked what it sees.
    """
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=1), ThreadPoolExecutor(1) as other_thread:
        seen = other_thread.submit(blas.info).result()
    shared = [library["filepath"] for library in seen if library["num_threads"] == 1]
    per_thread = [library["filepath"] for library in seen if library["filepath"] not in shared]
    return blas.select(filepath=shared), blas.select(filepath=per_thread)


def _threads_allowed() -> int:
    """As many as BLAS may use. threadpoolctl cannot see Apple's, which has its own variable."""
    if counts := [library.num_threads for kind in _blas() for library in kind.lib_controllers]:
        return min(counts)
    from joblib import cpu_count

    return int(os.environ.get("VECLIB_MAXIMUM_THREADS") or cpu_count())


def _let_any_thread_set_limits() -> None:
    """threadpoolctl may ignore all threads but the one that set a limit, until a ``with`` ends."""
    with _blas()[0].limit():
        pass


@contextmanager
def one_blas_thread(side: int = 0) -> Iterator[int]:
    """Keep BLAS to one thread, unless ``side`` is large. Yields how many it had.

    NumPy and SciPy each have threads that spin when idle, and stall the other's small jobs.
    """
    if side > SMALL:
        yield 1
        return
    with _lock:
        shared, per_thread = _blas()
        if _holders:
            limit, threads = _holders[0]
        else:
            threads = _threads_allowed()
            limit = shared.limit(limits=1)
            _let_any_thread_set_limits()
        _holders.append((limit, threads))
    try:
        with per_thread.limit(limits=1):
            yield threads
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                limit.restore_original_limits()
                _let_any_thread_set_limits()


@contextmanager
def all_cores(n_jobs: int) -> Iterator[Callable[..., Iterator]]:
    """Yields a ``map`` for jobs that are too small to share, so that each thread takes its own."""
    with one_blas_thread() as threads:
        if min(threads, n_jobs) < 2 or threading.current_thread().name.startswith("tile"):
            yield map
            return
        pool = ThreadPoolExecutor(threads, "tile", initializer=lambda: _blas()[1].limit(limits=1))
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
