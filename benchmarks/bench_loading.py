"""Reading folders of photos and tables of pixels."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_sample_images

import mossae_lab as ml
from benchmarks.harness import race

SIZE = (96, 96)


def write_photos(folder, n, size, suffix):
    """Different crops of two real photos."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    photos = [Image.fromarray(photo) for photo in load_sample_images().images]
    for number in range(n):
        left, top = rng.integers(0, (256, 171))
        crop = photos[number % 2].resize(size, box=(left, top, left + 384, top + 256))
        crop.save(folder / f"{number:05}.{suffix}", quality=90, compress_level=1)


def pillow_loop(folder):
    return np.stack(
        [np.asarray(Image.open(p).convert("RGB").resize(SIZE)) for p in sorted(folder.iterdir())]
    )


def same_pixels(ours, theirs):
    difference = np.abs(ours.astype(np.int16) - theirs).mean()
    assert difference < 2
    return f"pixels differ by {difference:.1f} of 255"


def cost(folder):
    """Seconds, and the most bytes that Python and NumPy held beyond the result."""
    start = time.perf_counter()
    ml.load_dataset(folder, SIZE)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    result = ml.load_dataset(folder, SIZE).images.nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s and {peak / 1e6:.0f} MB for a result of {result / 1e6:.0f} MB"


def rows():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for n, size, suffix, goal in [
            (1000, (384, 256), "jpg", 2),
            (20, (4032, 3024), "jpg", 2),
            (300, (384, 256), "png", None),
        ]:
            write_photos(folder := root / f"{n}", n, size, suffix)
            yield race(
                f"Load {n:,} {suffix.upper()} photos of {size[0]}×{size[1]} at 96×96",
                lambda folder=folder: ml.load_dataset(folder, SIZE).images,
                "a Pillow loop",
                lambda folder=folder: pillow_loop(folder),
                check=same_pixels,
                goal=goal,
            )
        data, table = ml.load_dataset("fashion-10k"), root / "table.csv"
        np.savetxt(table, np.c_[data.y, data.images.reshape(len(data), -1)], "%d", ",")
        yield race(
            "Load a table of 12,000 images of 28×28",
            lambda: ml.load_dataset(table).images,
            "`pandas.read_csv`",
            lambda: pd.read_csv(table, header=None).to_numpy()[:, 1:].reshape(-1, 28, 28),
            check=same_pixels,
        )
        (many := root / "many").mkdir()
        for copy in range(10):
            for path in (root / "1000").iterdir():
                (many / f"{copy}-{path.name}").hardlink_to(path)
        yield f"1,000 photos load in {cost(root / '1000')}; 10,000 in {cost(many)}."
