"""Our three reductions beside scikit-learn and pydiffmap: fit on MNIST, then place new rows."""

from functools import partial

import numpy as np
from pydiffmap.diffusion_map import DiffusionMap as TheirDiffusionMap
from scipy.spatial.distance import pdist
from sklearn.manifold import MDS, Isomap
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks.harness import race
from mossae_lab.baselines import DiffusionMap, LandmarkIsomap, StochasticProximityEmbedding

K = 30


def embed(model, train, test):
    return model.fit_transform(train.X), model.transform(test.X)


def as_accurate(train, test, ours, theirs):
    mine, peer = (SVC(C=10).fit(a, train.y).score(b, test.y) for a, b in (ours, theirs))
    assert mine > peer - 0.015
    return f"an SVM scores {mine:.1%} against {peer:.1%}"


def as_faithful(train, ours, theirs):
    true = pdist(train.X)
    mine, peer = (np.linalg.norm(pdist(Y) - true) / np.linalg.norm(true) for Y in (ours, theirs))
    assert mine < 1.1 * peer
    return f"distances are off by {mine:.1%} against {peer:.1%}"


def races(train, test):
    n, check = len(train), partial(as_accurate, train, test)
    for landmarks, goal in [(400, 1), (n, 1)][: 2 if n <= 1000 else 1]:
        yield race(
            f"Isomap, {n:,} rows, "
            + ("all" if landmarks == n else f"by {landmarks}")
            + " landmarks",
            partial(embed, LandmarkIsomap(K, n_landmarks=landmarks, random_state=0), train, test),
            "scikit-learn's `Isomap`",
            partial(embed, Isomap(n_components=K, n_neighbors=10), train, test),
            check=check,
            goal=goal,
        )
    ours = DiffusionMap(K, alpha=1, random_state=0)
    epsilon = 1 / (4 * ours.fit(train.X).gamma_)
    # The most accurate of the widths and neighbour counts tried, and faster than its own "bgh".
    search = {"algorithm": "brute", "n_jobs": -1}
    theirs = TheirDiffusionMap.from_sklearn(1, 16, "gaussian", epsilon, K, search)
    yield race(
        f"Diffusion map, {n:,} rows, by 500 landmarks",
        partial(embed, ours, train, test),
        "pydiffmap, 16 neighbours",
        partial(embed, theirs, train, test),
        check=check,
        goal=1,
    )
    if n <= 1000:
        yield race(
            f"Stochastic proximity embedding, {n:,} rows, by 500 landmarks",
            partial(StochasticProximityEmbedding(K, random_state=0).fit_transform, train.X),
            "scikit-learn's `MDS`, which lowers the same stress",
            partial(MDS(K, init="classical_mds", n_init=1, eps=1e-4).fit_transform, train.X),
            check=partial(as_faithful, train),
            goal=1,
        )


def rows(options):
    train, test = ml.load_dataset("mnist-10k").split()
    for n in (1000, 5000):
        yield from races(train.sample(n), test)
