"""Fills a large matrix in tiles that fit the processor's cache, on all its cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def on_all_cores(function: Callable[[Any], T], jobs: Sequence) -> list[T]:
    """``function`` of each job. A job is too small to share, so each thread takes its own."""
    if len(jobs) < 4:
        return list(map(function, jobs))
    threads = max((library["num_threads"] for library in _blas().info()), default=1)
    if threads == 1:
        return list(map(function, jobs))
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, jobs))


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
