"""Progress of long work: a bar with the time left, or a report to whoever is listening."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from mossae_lab.parallel import all_cores

T = TypeVar("T")
Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield ``items``, with a bar once they have taken a second. ``TQDM_DISABLE=1`` hides it."""
    if listener := _listener.get():
        for done, item in enumerate(items):
            listener(description, done / max(total, 1))
            yield item
    elif os.environ.get("TQDM_DISABLE"):  # tqdm's notebook bar ignores it
        yield from items
    else:
        # In a notebook even a hidden bar is several widgets, so none is made for quick work.
        rest, due = iter(items), time.monotonic() + 1
        for done, item in enumerate(rest, 1):
            yield item
            if done < total and time.monotonic() > due:
                from tqdm.auto import tqdm

                yield from tqdm(rest, description, total, initial=done, leave=False)


def in_parallel(function: Callable[[Any], T], jobs: Sequence, description: str) -> Iterator[T]:
    """``function`` of each job in order, on all cores, with progress."""
    with all_cores(len(jobs)) as spread:
        yield from progress(spread(function, jobs), description, len(jobs))


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Call ``listener(description, fraction)`` in place of bars. It may raise to stop the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def quietly() -> AbstractContextManager[None]:
    """Hide the progress of inner loops, where an outer one shows it."""
    return reporting_to(lambda description, fraction: None)
