import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from mossae_lab import parallel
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
        return {library["num_threads"] for kind in parallel._blas() for library in kind.info()}

    def held():
        with one_blas_thread():
            return threads()

    original = threadpool_limits(2)
    parallel._let_any_thread_set_limits()
    with ThreadPoolExecutor(1) as pool:
        seen = [held(), pool.submit(held).result(), held(), threads()]
    with original:  # restores the limit
        assert seen == [{1}, {1}, {1}, {2}]


class LikeMKL(threading.local):
    """A library with four threads, whose limit holds only for the thread that sets it."""

    user_api, filepath, prefix, num_threads = "blas", "libmkl_rt.so", "libmkl_rt", 4

    def info(self, **_):
        names = ("user_api", "filepath", "prefix", "num_threads")
        return {name: getattr(self, name) for name in names}

    def set_num_threads(self, n):
        self.num_threads = n


@pytest.fixture
def visible(monkeypatch):
    """The libraries that threadpoolctl sees: none, until a test adds one."""
    controller = ThreadpoolController()
    controller.lib_controllers = []
    monkeypatch.setattr(parallel, "ThreadpoolController", lambda: controller)
    monkeypatch.setattr(parallel, "_blas", functools.cache(parallel._blas.__wrapped__))
    return controller.lib_controllers


def test_with_no_blas_in_sight_every_core_works(visible, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    all_three = threading.Barrier(3, timeout=30)
    assert sorted(on_all_cores(lambda _: all_three.wait(), range(3))) == [0, 1, 2]
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "1")
    assert set(on_all_cores(lambda _: threading.get_ident(), range(3))) == {threading.get_ident()}


def test_a_limit_that_is_kept_per_thread_is_set_and_restored_in_each(visible):
    visible.append(mkl := LikeMKL())
    assert on_all_cores(lambda _: mkl.num_threads, range(8)) == [1] * 8
    with ThreadPoolExecutor(1) as lab:

        def both():
            return mkl.num_threads, lab.submit(lambda: mkl.num_threads).result()

        in_lab = one_blas_thread()
        with one_blas_thread():
            assert lab.submit(in_lab.__enter__).result() == 4 and both() == (1, 1)
        assert both() == (4, 1)
        lab.submit(in_lab.__exit__, None, None, None).result()
        assert both() == (4, 4)
