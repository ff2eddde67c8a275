from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from mossae_lab.maths import tiles


def test_any_thread_can_hold_blas_to_one_thread_and_give_it_back():
    def threads():
        return {library["num_threads"] for library in tiles._blas().info()}

    def held():
        with tiles.one_blas_thread():
            return threads()

    with ThreadpoolController().limit(limits=2, user_api="blas"), ThreadPoolExecutor(1) as pool:
        assert [held(), pool.submit(held).result(), held(), threads()] == [{1}, {1}, {1}, {2}]
