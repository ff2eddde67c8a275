"""Progress of long work: a bar with the time left, or a report to whoever is listening."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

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
        from tqdm.auto import tqdm  # in a notebook this loads ipywidgets

        yield from tqdm(items, description, total, delay=1, leave=False)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Call ``listener(description, fraction)`` in place of bars. It may raise to stop the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
