"""The commands' ``--scheduler``."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def workers(scheduler: str | None) -> Iterator[None]:
    """Send joblib's work to the Dask cluster at this address, if there is one."""
    if scheduler is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError(
            "--scheduler needs Dask. In the project: pip install '.[cluster]'"
        ) from error
    with Client(scheduler, timeout=10), joblib.parallel_config("dask"):
        yield
