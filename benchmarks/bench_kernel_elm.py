"""The wavelet kernel, the kernel ELM, the ELM and the image index beside their peers."""

import statistics
import time
from functools import partial

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks.harness import as_accurate, race, same
from benchmarks.peers import hpelm_fit, torch_wavelet


def gram_races():
    cases = [(1500, 256, "float64", 15), (1500, 256, "float32", None), (300, 13, "float64", None)]
    for n, d, dtype, goal in cases:
        X, scale = np.random.default_rng(0).random((n, d), dtype), 0.4 * d**0.5
        torch_wavelet(X[:9], scale)
        yield race(
            f"Wavelet Gram matrix {n:,}², {d} features, {dtype}, by matrix products",
            partial(ml.kernels.wavelet_kernel, X, X, scale),
            "PyTorch, blocked",
            partial(torch_wavelet, X, scale),
            check=partial(same, 1e-12 if dtype == "float64" else 1e-4),
            goal=goal,
        )


def kernel_races(train, test, goals=(None, None)):
    X, y, T = train.X, train.y, np.eye(10, dtype=np.float32)[train.y]
    gamma = 1 / float(X.var(axis=0).sum())
    peers = {
        "`KernelRidge`": (
            lambda: KernelRidge(0.1, kernel="rbf", gamma=gamma).fit(X, T).predict(test.X).argmax(1),
            goals[0],
        ),
        "`SVC`": (
            lambda: SVC(C=10, gamma=gamma, cache_size=1000).fit(X, y).predict(test.X),
            goals[1],
        ),
    }
    for peer, (run, goal) in peers.items():
        yield race(
            f"Kernel ELM, fit on {len(X):,} × {X.shape[1]} and predict {len(test):,}",
            lambda: ml.KernelELM(C=10, gamma=gamma).fit(X, y).predict(test.X),
            peer,
            run,
            check=partial(as_accurate, test.y),
            goal=goal,
        )


def search_race(train, test, goal):
    X, y, T = train.X, train.y, np.eye(10, dtype=np.float32)[train.y]
    gamma, Cs = 1 / float(X.var(axis=0).sum()), np.logspace(-1, 3, 12)
    ridge = KernelRidge(kernel="rbf", gamma=gamma)
    grid = GridSearchCV(ridge, {"alpha": 1 / Cs}, scoring="neg_mean_squared_error")
    return race(
        f"Choosing among 12 values of C, {len(X):,} rows, by leave-one-out",
        lambda: ml.KernelELM(C=Cs, gamma=gamma).fit(X, y).predict(test.X),
        "`GridSearchCV`, five folds",
        lambda: grid.fit(X, T).predict(test.X).argmax(axis=1),
        check=partial(as_accurate, test.y),
        goal=goal,
    )


def elm_race(train, test, n_hidden, dtype):
    X, X_test = train.X.astype(dtype), test.X.astype(dtype)

    def ours(seed=0):
        return ml.ELMClassifier(n_hidden, C=1, random_state=seed).fit(X, train.y).predict(X_test)

    def theirs(seed=0):
        return hpelm_fit(X, train.y, n_hidden, seed).predict(X_test).argmax(axis=1)

    def check(*_):
        """One draw of the hidden layer differs from another by a point."""
        draws = (np.array([run(seed) for seed in range(10)]) for run in (ours, theirs))
        return f"{as_accurate(test.y, *draws)}, over ten draws"

    return race(
        f"ELM, {n_hidden:,} units, {len(X):,} images, {dtype.__name__}",
        ours,
        "hpelm",
        theirs,
        check=check,
        goal=1,
        repeats=5,
    )


def searches(train, test):
    start = time.perf_counter()
    index = ml.ImageIndex().fit(train)
    built, seconds = time.perf_counter() - start, {"classifier": [], "distance": []}
    for by, times in seconds.items():
        for image in test.images[:30]:
            start = time.perf_counter()
            index.search(image, by=by)
            times.append(time.perf_counter() - start)
    first, second = (1000 * statistics.median(times) for times in seconds.values())
    return (
        f"A search among {len(train):,} labelled images: {first:.0f} ms by the classifier and "
        f"{second:.0f} ms by distance (goal: 50 ms). The index takes {built:.1f} s to fit."
    )


def rows(options):
    train, test = ml.load_dataset("fashion-10k").split()
    small = (part.sample(300).resized((5, 8)) for part in (train, test))
    yield from kernel_races(*small, (1, 1))
    yield from kernel_races(train.sample(1000), test)
    yield from kernel_races(train, test, (2, 3))
    yield search_race(train.sample(500), test, None)
    yield search_race(train.sample(3000), test, 8)
    yield elm_race(train.sample(1000), test, 200, np.float64)
    yield elm_race(train, test, 1000, np.float64)
    yield elm_race(train, test, 1000, np.float32)
    yield from gram_races()
    yield searches(train, test)
