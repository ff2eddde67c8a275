"""Embeddings kept on disk under a digest of each image's pixels, so none is computed twice."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing

import numpy as np

from mossae_lab.folders import cache_folder
from mossae_lab.parallel import slices
from mossae_lab.progress import progress


def digests(images: np.ndarray) -> list[str]:
    """A name for each image that depends on its shape and its pixels alone."""
    shape = str(images.shape[1:]).encode()
    return [hashlib.sha256(shape + image.tobytes()).hexdigest()[:32] for image in images]


def cached_rows(
    keys: list[str],
    embed: Callable[[list[int]], np.ndarray],
    description: str,
    batch_size: int,
    cache: bool = True,
    columns: np.ndarray | slice = slice(None),
) -> np.ndarray:
    """A float32 row for each key: from the cache, or from ``embed(places among the keys)``.

    Each batch is kept as it ends, so an interrupted run resumes. Only ``columns`` are returned.
    """
    path = cache_folder("embeddings") / "rows.sqlite" if cache else ":memory:"
    with closing(sqlite3.connect(path, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS rows (key TEXT PRIMARY KEY, row BLOB)")

        def stored(key: str) -> tuple[bytes] | None:
            return store.execute("SELECT row FROM rows WHERE key = ?", [key]).fetchone()

        missing = list({key: i for i, key in enumerate(keys) if not stored(key)}.values())
        batches = [missing[block] for block in slices(len(missing), batch_size)]
        for batch in progress(batches, description, len(batches)):
            new = [(keys[i], row.tobytes()) for i, row in zip(batch, embed(batch), strict=True)]
            with store:
                store.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?)", new)
        rows = bytearray()
        for key in keys:
            row = np.frombuffer(stored(key)[0], np.float32)  # type: ignore[index]
            rows += row[columns].tobytes()
    return np.frombuffer(rows, np.float32).reshape(len(keys), -1)
