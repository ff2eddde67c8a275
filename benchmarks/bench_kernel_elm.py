"""The wavelet kernel, the kernel ELM, the ELM and the image index beside their peers."""

import multiprocessing
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks.harness import race


def torch_wavelet(X, scale, rows=8, columns=64):
    """The formula in blocks that fit the cache, with the Gaussian factor as a matrix product."""
    import torch

    U = torch.from_numpy(X) / scale
    gram, U = torch.exp(-(torch.cdist(U, U) ** 2) / 2), 1.75 * U
    for i in range(0, len(U), rows):
        for j in range(0, len(U), columns):
            gaps = U[i : i + rows, None] - U[None, j : j + columns]
            gram[i : i + rows, j : j + columns] *= gaps.cos_().prod(dim=2)
    return gram.numpy()


def same(tolerance, ours, theirs):
    assert (gap := np.abs(ours - theirs).max()) < tolerance
    return f"differ by {gap:.0e}"


def as_accurate(y, ours, theirs):
    mine, peer = np.mean(ours == y), np.mean(theirs == y)
    assert mine > peer - 0.01
    return f"{mine:.1%} against {peer:.1%}"


def gram_races():
    cases = [(1500, 256, "float64", 10), (1500, 256, "float32", None), (300, 13, "float64", None)]
    for n, d, dtype, goal in cases:
        X, scale = np.random.default_rng(0).random((n, d), dtype), 0.4 * d**0.5
        blocks = {"rows": 32, "columns": 2**15 // d}
        torch_wavelet(X[:9], scale)
        yield race(
            f"Wavelet Gram matrix {n:,}², {d} features, {dtype}, by matrix products",
            partial(ml.kernels.wavelet_kernel, X, X, scale),
            "PyTorch, blocked",
            partial(torch_wavelet, X, scale, **blocks),
            check=partial(same, 1e-12 if dtype == "float64" else 1e-4),
            goal=goal,
        )


def kernel_races(train, test, at_goal):
    X, y, T = train.X, train.y, np.eye(10, dtype=np.float32)[train.y]
    gamma = 1 / float(X.var(axis=0).sum())
    peers = {
        "`KernelRidge`": (
            lambda: KernelRidge(0.1, kernel="rbf", gamma=gamma).fit(X, T).predict(test.X).argmax(1),
            2,
        ),
        "`SVC`": (lambda: SVC(C=10, gamma=gamma, cache_size=1000).fit(X, y).predict(test.X), 3),
    }
    for peer, (run, goal) in peers.items():
        yield race(
            f"Kernel ELM, fit on {len(X):,} images and predict {len(test):,}",
            lambda: ml.KernelELM(C=10, gamma=gamma).fit(X, y).predict(test.X),
            peer,
            run,
            check=partial(as_accurate, test.y),
            goal=goal if at_goal else None,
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
    with warnings.catch_warnings(action="ignore"):
        import hpelm

    X, X_test = train.X.astype(dtype), test.X.astype(dtype)
    T = np.eye(10, dtype=dtype)[train.y]

    def theirs():
        np.random.seed(0)  # noqa: NPY002
        elm = hpelm.ELM(X.shape[1], 10, batch=len(X), precision=dtype, norm=1)
        elm.add_neurons(n_hidden, "tanh")
        elm.train(X, T, "c")
        return elm.predict(X_test).argmax(axis=1)

    return race(
        f"ELM, {n_hidden:,} units, {len(X):,} images, {dtype.__name__}",
        lambda: ml.ELMClassifier(n_hidden, C=1, random_state=0).fit(X, train.y).predict(X_test),
        "hpelm",
        theirs,
        check=partial(as_accurate, test.y),
        goal=2,
        repeats=5,
    )


def sixty_thousand():
    """Runs in a process of its own, so that the peak is its own."""
    train, test = ml.load_dataset("fashion-10k").split()
    shifts = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1)]
    many = ml.Dataset(np.vstack([np.roll(train.images, shift, (1, 2)) for shift in shifts]))
    start = time.perf_counter()
    model = ml.KernelELM().fit(many.X, np.tile(train.y, 6))
    accuracy, seconds = model.score(test.X, test.y), time.perf_counter() - start
    status = Path("/proc/self/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
    return (
        f"`KernelELM()` on 60,000 rows of 784 (Fashion, shifted six ways), {model.solver_} solver: "
        f"{seconds:.1f} s, {accuracy:.1%}, a peak of {peak / 1e9:.1f} GB (goal: 4 GB)."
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


def rows():
    train, test = ml.load_dataset("fashion-10k").split()
    yield from kernel_races(train.sample(1000), test, at_goal=False)
    yield from kernel_races(train, test, at_goal=True)
    yield search_race(train.sample(500), test, None)
    yield search_race(train.sample(3000), test, 8)
    yield elm_race(train.sample(1000), test, 200, np.float64)
    yield elm_race(train, test, 1000, np.float64)
    yield elm_race(train, test, 1000, np.float32)
    yield from gram_races()
    yield searches(train, test)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool.submit(sixty_thousand).result()
