from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from mossae_lab import parallel as tiles
from mossae_lab.parallel import fill_in_tiles, on_all_cores, one_blas_thread


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_threads_fill_a_symmetric_matrix():
    expected = np.add.outer(np.arange(10), np.arange(10))
    with threadpool_limits(2):
        filled = fill_in_tiles(np.zeros((10, 10)), lambda *tile: expected[tile], 3, True)
    assert (filled == expected).all()


def test_the_threads_come_back_after_an_error_or_overlapping_callers():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(ZeroDivisionError):
            on_all_cores(lambda job: 1 / job, range(8))
        first, second = one_blas_thread(), one_blas_thread()
        assert first.__enter__() == second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_any_thread_can_hold_blas_to_one_thread_and_give_it_back():
    def threads():
        return {library["num_threads"] for library in tiles._blas().info()}

    def held():
        with tiles.one_blas_thread():
            return threads()

    with ThreadpoolController().limit(limits=2, user_api="blas"), ThreadPoolExecutor(1) as pool:
        assert [held(), pool.submit(held).result(), held(), threads()] == [{1}, {1}, {1}, {2}]
