"""Time and memory at 6,000 images of 28×28, and at ten times as many."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import mossae_lab as ml
from benchmarks.harness import Line, duration, in_fresh_process, megabytes
from benchmarks.inputs import crops

SIZES = (6000, 60_000)
ONE = {"epochs": 1, "random_state": 0}
# What each is given, and how its time has to grow.
MODELS = [
    (ml.Autoencoder(**ONE), "rows", "n"),
    (ml.SparseAutoencoder(**ONE), "rows", "n"),
    (ml.StackedSparseAutoencoder(finetune_epochs=1, **ONE), "rows", "n"),
    (ml.MOSSAE(finetune_epochs=1, **ONE), "rows", "n"),
    (ml.StackedAutoencoderClassifier(finetune_epochs=1, **ONE), "rows", "n"),
    (ml.SAESR(**ONE), "rows", "n"),
    (ml.SoftmaxRegression(0.01), "rows", "n"),
    (ml.ELMClassifier(random_state=0), "rows", "n"),
    (ml.KernelELM(), "rows", "n³ to 12,000 rows, then n"),
    (ml.CoTrainingClassifier(views=[slice(i, None, 3) for i in range(3)]), "few", "as its heads"),
    (ml.baselines.LandmarkIsomap(30), "rows", "n², for exact neighbours"),
    (ml.baselines.DiffusionMap(30), "rows", "n"),
    (ml.baselines.StochasticProximityEmbedding(30), "rows", "n"),
    (ml.baselines.TransductiveSVM(), "few", "n"),
    (ml.PatchAutoencoder(random_state=0), "images", "n"),
    (ml.ColorTextureFeatures(), "images", "n"),
    (ml.baselines.HOGFeatures(), "images", "n"),
    (ml.baselines.BagOfSIFTWords(), "images", "n"),
]


def cost(model, given, file, n):
    """Seconds and peak memory of a fit on n rows and its use on them, or of loading n files."""
    with np.load(file) as arrays:
        data = ml.Dataset(arrays["images"][:n], arrays["y"][:n])
    X = data.images if given in ("images", "files") else data.X
    y = np.where(np.arange(n) < 100, data.y, -1) if given == "few" else data.y
    features, start = [], time.perf_counter()
    if given == "files":
        ml.load_dataset(file.with_name(str(n)))
    elif hasattr(model, "predict"):
        model.fit(X, y).predict(X)
    else:
        features = model.fit_transform(X)
    measured = time.perf_counter() - start, megabytes()
    assert np.isfinite(features).all()
    return measured


def rows(options):
    data = crops(SIZES[-1], 784)[0]
    named = {type(model).__name__: (model, *rest) for model, *rest in MODELS}
    named["load_dataset"] = None, "files", "n"
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder) / "crops.npz", images=data.images, y=data.y)
        for name in options.only or named:
            model, given, needs = named[name]
            for n in SIZES if given == "files" else ():
                file.with_name(str(n)).mkdir()
                for row, image in enumerate(data.images[:n]):
                    Image.fromarray(image).save(file.with_name(str(n)) / f"{row}.png")
            costs = {n: in_fresh_process(cost, model, given, file, n) for n in SIZES}
            (small, _), (large, _) = costs.values()
            yield Line(
                {"": f"`{name}`"}
                | {f"{n:,}": f"{duration(s)}, {peak:,.0f} MB" for n, (s, peak) in costs.items()}
                | {"Time grows": f"{large / small:.1f}×", "The method needs": needs}
            )
