"""Fills a large matrix in tiles that fit the processor's cache, on all its cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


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
    if len(corners) < 4:
        list(map(fill, corners))
    else:
        # A tile is too small to share, so BLAS's threads are traded for one tile each.
        threads = max((library["num_threads"] for library in _blas().info()), default=1)
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, corners))
    return out
