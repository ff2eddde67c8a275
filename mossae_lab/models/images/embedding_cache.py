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
    images: np.ndarray,
    embed: Callable[[np.ndarray], np.ndarray],
    recipe: str,
    batch_size: int,
    cache: bool = True,
) -> np.ndarray:
    """``embed(images)`` in batches, each kept as it ends: an interrupted run resumes."""
    keys = [f"{recipe}/{digest}" for digest in digests(images)]
    path = cache_folder("embeddings") / "rows.sqlite" if cache else ":memory:"
    with closing(sqlite3.connect(path, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS rows (key TEXT PRIMARY KEY, row BLOB)")
        query = "SELECT key, row FROM rows WHERE key = ?"
        rows = dict(found for key in keys for found in store.execute(query, [key]))
        missing = list({key: i for i, key in enumerate(keys) if key not in rows}.values())
        batches = [missing[block] for block in slices(len(missing), batch_size)]
        for batch in progress(batches, recipe, len(batches)):
            new = {
                keys[i]: row.tobytes() for i, row in zip(batch, embed(images[batch]), strict=True)
            }
            with store:
                store.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?)", new.items())
            rows.update(new)
    return np.stack([np.frombuffer(rows[key], np.float32) for key in keys])
