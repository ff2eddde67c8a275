"""Reading folders of photos and tables of pixels; saving and loading models."""

import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from PIL import Image

import mossae_lab as ml
from benchmarks.harness import race, same
from benchmarks.inputs import write_photos


def pillow_loop(folder, size):
    return np.stack(
        [np.asarray(Image.open(p).convert("RGB").resize(size)) for p in sorted(folder.glob("*/*"))]
    )


def same_pixels(ours, theirs):
    difference = np.abs(ours.astype(np.int16) - theirs).mean()
    assert difference < 2
    return f"pixels differ by {difference:.1f} of 255"


def storage_races(folder):
    """The peer is a pickle, which does not wait for the disk or check what it reads."""
    train, test = ml.load_dataset("fashion-10k").split()
    models = {
        "an autoencoder": ml.SparseAutoencoder(epochs=1).fit(train.X),
        "an index of 10,000 images": ml.ImageIndex().fit(train),
    }
    ours, theirs = folder / "model.mossae", folder / "model.joblib"

    def same_answers(*_):
        a, b = ml.load(ours), joblib.load(theirs)
        if hasattr(a, "search"):
            return same(1e-9, *(index.search(test.images[0]).distances for index in (a, b)))
        return same(1e-9, a.transform(test.X), b.transform(test.X))

    for name, model in models.items():
        save, dump = partial(ml.save, model, ours), partial(joblib.dump, model, theirs)
        yield race(f"Save {name}", save, "`joblib.dump`", dump, check=same_answers)
        load, peer = partial(ml.load, ours), partial(joblib.load, theirs)
        yield race(f"Load {name}", load, "`joblib.load`", peer, check=same_answers)


def rows(options):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for n, size, suffix, goal in [
            (1000, (384, 256), "jpg", 2),
            (20, (4032, 3024), "jpg", 2),
            (300, (384, 256), "png", 2),
            (2000, (64, 64), "jpg", None),
            (5000, (28, 28), "png", None),
        ]:
            write_photos(folder := root / f"{n}", n, size, suffix)
            side = min(size[0], 96)
            yield race(
                f"Load {n:,} {suffix.upper()} photos of {size[0]}×{size[1]} at {side}×{side}",
                lambda folder=folder, side=side: ml.load_dataset(folder, side).images,
                "a Pillow loop",
                partial(pillow_loop, folder, (side, side)),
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
        yield from storage_races(root)
