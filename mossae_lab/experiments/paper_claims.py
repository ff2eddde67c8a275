"""What the four papers claim, each with the experiment that can settle it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_wine
from sklearn.svm import SVC

from mossae_lab.data.loading import BUNDLED, load_dataset
from mossae_lab.data.splitting import first_copies, fold_rows
from mossae_lab.experiments import kernel_paper, lineups, views
from mossae_lab.experiments.claim import Claim, Experiment, load_sample
from mossae_lab.experiments.cotraining import cotraining_lineup
from mossae_lab.experiments.splits import folds, holdout
from mossae_lab.maths.kernels import matching_scale
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.images.color_texture import ColorTextureFeatures

UNTUNED = {"budget": 0}
UNIT_SCALE = float(matching_scale(np.array(1.0)))  # the default, on data of variance 1
SCALES: dict[str, Any] = {
    "searched": "search",
    "default / 4": UNIT_SCALE / 4,
    "default × 4": UNIT_SCALE * 4,
}


def small_images(source: Any, n_images: int | None) -> Any:
    return load_sample(source, n_images).within(32)


def colour_and_texture(source: Any, n_images: int | None) -> tuple:
    """Features and labels."""
    data = load_sample(source, n_images)
    return ColorTextureFeatures().transform(data.images), data.y


def photo_split(photos: tuple, seed: int, unit_variance: bool = False) -> tuple:
    """As in the paper 40% train: two folds of five in turn. The rest join them, unlabelled."""
    X, y = photos
    train, test = fold_rows(y, first_copies(X), seed, n_folds=5, test_folds=3)
    if unit_variance:
        X = X / (np.sqrt(X[train].var(axis=0).sum()) or 1)
    return (X[np.r_[train, test]], np.r_[y[train], np.full(len(test), -1)]), (X[test], y[test])


def far_queries(distance: float, seed: int) -> tuple:
    """Each seed draws fresh clouds. More queries would only be charged as overlap."""
    train, (queries, sides) = kernel_paper.far_split(distance, seed)
    return train, (queries[4::8], sides[4::8])


def network_features(source: Any, n_images: int | None) -> tuple:
    """The three networks' views. The bundled ones need no torch, and photos get 128 pixels."""
    data = load_sample(source, None)
    if source == "fashion-10k":
        data = data[: views.STORED_FASHION]
    elif data is not source and source not in BUNDLED and max(data.image_shape[:2]) >= 96:
        data = load_dataset(source, 128, color=True)
    data = load_sample(data, n_images)
    return views.network_views(data).X, data.labels


benchmark_folds = partial(folds, n_train=10_000, n_test=2_500)
on_pixels = partial(Experiment, load=small_images, split=benchmark_folds, seeds=5)
reductions = on_pixels(lineups.reductions(), "Eight reductions, each tuned, and an SVM")
layers = on_pixels(lineups.fusion_study(), "MOSSAE's layers, untuned, and an SVM", options=UNTUNED)
learners = on_pixels(lineups.feature_learners(), "Six features, each tuned, and an SVM")
for_timing = partial(on_pixels, split=partial(holdout, n_train=1000, n_test=500), options=UNTUNED)
timed_reductions = for_timing(
    lineups.reductions([80]), "Eight reductions to 80 dimensions, on at most 1,000 images"
)
timed_learners = for_timing(
    {name: learners.methods[name] for name in ("SAESR", "sparse code", "SIFT words")},
    "Three feature learners, untuned, on at most 1,000 images",
)

wine = Experiment(
    kernel_paper.WINE_KERNELS,
    "Six ELMs on the UCI wines",
    load=lambda *_: load_wine(return_X_y=True),
    split=folds,
    dataset="wine",
    own_data=True,
    seeds=30,
)
on_photos = partial(
    Experiment, load=colour_and_texture, split=photo_split, dataset="clipart", seeds=5
)
classifiers = on_photos(kernel_paper.FIVE_CLASSIFIERS, "Five classifiers on colour and texture")
few_labels = replace(
    classifiers,
    name="Five classifiers on colour and texture, with five labels a class",
    options={"labels_per_class": 5},
)
timed_classifiers = on_photos(
    {"multi-scale KELM": KernelELM("multiscale_wavelet", C=10), "SVM": SVC(C=10)},
    "One fit and one prediction on colour and texture",
    seeds=10,
)
scales = on_photos(
    {
        f"{name}, {how}": KernelELM(kernel, scale=scale)
        for name, kernel in {"multi-scale": "multiscale_wavelet", "wavelet": "wavelet"}.items()
        for how, scale in SCALES.items()
    },
    "Wavelet KELMs at a searched scale and at poor ones, on colour and texture",
    split=partial(photo_split, unit_variance=True),
)
far = Experiment(
    kernel_paper.FAR_KERNELS,
    "Two clouds of points, and queries 10 widths beyond them, where no score underflows",
    load=lambda *_: 10,
    split=far_queries,
    dataset="two clouds",
    own_data=True,
)

_columns = [slice(0, 512), slice(512, 2560), slice(2560, 3072)]
_teams = cotraining_lineup(views.Views(np.eye(2), views.NETWORK_NAMES, _columns))
del _teams["label spreading"]  # its width would have to come from the data
pool = Experiment(
    _teams | {"all labels": _teams["vote of three"]},
    "Three networks' features, with five labels a class",
    load=network_features,
    split=folds,
    dataset="fashion-10k",
    options={"labels_per_class": 5},
    exceptions={"all labels": {"labels_per_class": None}},
)

CLAIMS = {
    "mossae-accuracy": Claim("MOSSAE classifies better than seven other reductions.", reductions),
    "mossae-fusion": Claim(
        "The first two layers, joined, beat the deepest.", layers, "MOSSAE", "third layer"
    ),
    "mossae-linear": Claim(
        "An autoencoder beats the linear reductions.", reductions, "autoencoder", ["PCA", "LDA"]
    ),
    "mossae-time": Claim(
        "The SVM is faster on MOSSAE's features than on the others'.",
        timed_reductions,
        measure="classification_time",
    ),
    "saesr-accuracy": Claim("SAESR classifies better than typical features.", learners),
    "saesr-time": Claim(
        "SAESR takes less time than other feature learners.", timed_learners, measure="total_time"
    ),
    "kelm-wine": Claim(
        "On wine, the multi-scale kernel beats the other kernels.",
        wine,
        "multi-scale",
        ["linear", "polynomial", "Gaussian", "wavelet"],
    ),
    "kelm-plain": Claim(
        "On wine, the plain ELM is within 2 points of the Gaussian one.",
        wine,
        "ELM",
        "Gaussian",
        support=(-0.02, 0.02),
    ),
    "kelm-best": Claim(
        "The multi-scale KELM is the best of five classifiers.", classifiers, "multi-scale KELM"
    ),
    "kelm-elm": Claim("The ELM beats the SVM.", classifiers, "ELM", "SVM"),
    "kelm-svm": Claim(
        "With few labels, the SVM is the worst of the five.",
        few_labels,
        ["ELM", "wavelet KELM", "multi-scale KELM", "TSVM"],
        "SVM",
    ),
    "kelm-time": Claim(
        "The multi-scale KELM is faster than the SVM.", timed_classifiers, measure="total_time"
    ),
    "kelm-scale": Claim(
        "A scale off by a factor of 4 costs the multi-scale KELM under 2 points.",
        scales,
        ["multi-scale, default / 4", "multi-scale, default × 4"],
        "multi-scale, searched",
        support=(-0.02, np.inf),
    ),
    "kelm-far": Claim(
        "Far from the data, the wavelet kernel classifies better than the Gaussian.",
        far,
        "wavelet",
        "Gaussian",
    ),
    "cotraining-gain": Claim(
        "Labelling by agreement beats learning from the few labels alone.",
        pool,
        "paper's rule",
        ["vote of three", *views.NETWORK_NAMES],
    ),
    "cotraining-few": Claim(
        "With five labels a class, co-training is within 5 points of having them all.",
        pool,
        "paper's rule",
        "all labels",
        support=(-0.05, np.inf),
    ),
}
for _name, _claim in CLAIMS.items():
    _claim.name = _name
