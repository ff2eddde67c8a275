"""Progress of long work: a bar with the time left, or a report to whoever is listening."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from mossae_lab.parallel import all_cores

T = TypeVar("T")
Listener = Callable[[str, float], None]

WIDTH = 78  # characters
QUIET_SECONDS = 1.0  # quicker work shows nothing
REDRAW_SECONDS = 0.2
LOG_SECONDS = 10.0  # a log gets its first line then, and another whenever the time has doubled

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield ``items``, with a bar once they have taken a second. ``TQDM_DISABLE=1`` hides it."""
    if listener := _listener.get():
        for done, item in enumerate(items):
            listener(description, done / max(total, 1))
            yield item
    elif os.environ.get("TQDM_DISABLE"):
        yield from items
    else:
        yield from _with_bar(items, description, total)


def _with_bar(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    erasable = _notebook_line() or _terminal_line()
    start, due = time.monotonic(), QUIET_SECONDS if erasable else LOG_SECONDS
    shown = False
    try:
        for done, item in enumerate(items, 1):
            yield item
            if done < total and (elapsed := time.monotonic() - start) > due:
                from tqdm import tqdm

                bar = tqdm.format_meter(
                    done, total, elapsed, WIDTH, description, ascii=not erasable
                )
                (erasable or _log)(bar)
                shown, due = True, elapsed + REDRAW_SECONDS if erasable else 2 * elapsed
    finally:
        if erasable and shown:
            erasable("")


def _notebook_line() -> Callable[[str], None] | None:
    """One output of the running cell, which each call rewrites.

    It is plain text, since a widget that has closed shows as an error in a saved notebook.
    """
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        return None
    from IPython.display import DisplayHandle

    handle, is_new = DisplayHandle(), True

    def rewrite(text: str) -> None:
        nonlocal is_new
        send = handle.display if is_new else handle.update
        send({"text/plain": text} if text else {}, raw=True)
        is_new = False

    return rewrite


def _terminal_line() -> Callable[[str], None] | None:
    if not (sys.stderr and sys.stderr.isatty()):
        return None
    width = min(WIDTH, shutil.get_terminal_size().columns - 1)
    return lambda text: print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


def _log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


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
