"""Thumbnails of large files, kept on disk, so that a folder of photos is decoded only once."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from mossae_lab.data.images import Source, ToBytes, decode, open_upright
from mossae_lab.data.pixels import fit
from mossae_lab.folders import cache_folder

SMALL_FILE_BYTES = 50_000  # up to which decoding costs no more than the cache
MOST_HELD_BYTES = 250_000_000

Decoder = Callable[[Source, tuple[int, int], bool | None, ToBytes], np.ndarray]
decoder: ContextVar[Decoder] = ContextVar("decoder", default=decode)


@contextmanager
def caching_thumbnails(larger_side: int | None = None) -> Iterator[None]:
    """Within this block, files are read through the cache. The pixels are the same as without it.

    If the photos will be wanted again as squares of ``larger_side``, those are cut from the same
    decoding, and wait in memory.
    """
    path = cache_folder("thumbnails") / "pixels.sqlite"
    store = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    with closing(store):
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("PRAGMA synchronous = NORMAL")
        store.execute("CREATE TABLE IF NOT EXISTS pixels (key BLOB PRIMARY KEY, stamp, pixels)")
        token = decoder.set(_Cache(store, larger_side).decode)
        try:
            yield
        finally:
            decoder.reset(token)


class _Cache:
    def __init__(self, store: sqlite3.Connection, side: int | None) -> None:
        self.store, self.side, self.lock = store, side, threading.Lock()
        self.held: dict[tuple[Source, str], np.ndarray] = {}

    def decode(
        self, source: Source, size: tuple[int, int], color: bool | None, to_bytes: ToBytes
    ) -> np.ndarray:
        if not isinstance(source, Path) or (status := source.stat()).st_size < SMALL_FILE_BYTES:
            return decode(source, size, color, to_bytes)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        path = source.absolute()
        if size == (self.side, self.side):
            held = self.held.pop((path, stamp), None) if color is None else None
            return decode(source, size, color, to_bytes) if held is None else held
        key = os.fsencode(f"{path} {size} {color}")
        with self.lock:
            query = "SELECT pixels FROM pixels WHERE key = ? AND stamp = ?"
            if found := self.store.execute(query, [key, stamp]).fetchone():
                pixels = np.frombuffer(found[0], np.uint8).reshape(*size, -1)
                return pixels[..., 0] if pixels.shape[2] == 1 else pixels

        is_deep = False

        def noting_depth(values: np.ndarray) -> np.ndarray:
            nonlocal is_deep
            is_deep = True
            return to_bytes(values)

        image = open_upright(source, size, noting_depth)
        pixels = fit(image, size, color)
        if is_deep:  # its greys depend on the range of the whole set
            return pixels
        with self.lock:
            row = [key, stamp, pixels.tobytes()]
            self.store.execute("INSERT OR REPLACE INTO pixels VALUES (?, ?, ?)", row)
        side = self.side
        if side and min(image.size) > side and 3 * side**2 * len(self.held) < MOST_HELD_BYTES:
            self.held[path, stamp] = fit(image, (side, side), None)
        return pixels
