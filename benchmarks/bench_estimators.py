"""Every estimator's fit, and then its use on 1,000 new rows, over sizes, precisions and threads."""

import statistics
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from pydiffmap.diffusion_map import DiffusionMap
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.manifold import MDS, Isomap
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks import peers
from benchmarks.harness import Line, as_accurate, duration, same, take_turns, timed
from benchmarks.inputs import crops
from mossae_lab.experiments.splits import Rows, keep_labels
from mossae_lab.maths.losses import cross_entropy

# Rows, features, precision and threads.
CASES = [
    (200, 64, "float64", 2),
    (200, 12_288, "float32", 2),
    (5000, 784, "float32", 1),
    (5000, 3072, "float64", 2),
    (60_000, 64, "float64", 1),
    (60_000, 784, "float32", 2),
]
SQUARE_ROWS = 5000  # past which a peer that holds an n × n matrix does not run
SLACK = 0.04  # about one standard error of an accuracy on the 156 test drawings


def shortfall(y, ours, theirs):
    """Both accuracies, if ours is more than a point behind."""
    both = as_accurate(y, ours, theirs, SLACK)
    return f"; only {both}" if np.mean(ours == y) < np.mean(theirs == y) - 0.01 else ""


def equal(ours, theirs):
    same(1e-3, ours, theirs)
    return ""


class Case:
    def __init__(self, n, d, dtype):
        self.train, self.test = crops(n, d)
        self.X, self.new = (part.X.astype(dtype) for part in (self.train, self.test))
        self.y, self.n = self.train.y, n
        self.T = np.eye(self.y.max() + 1, dtype=dtype)[self.y]
        self.few = keep_labels(Rows(self.X, self.y), 5, 0).y
        self.epochs = {200: 40, 5000: 2, 60_000: 1}[n]
        self.as_accurate = partial(shortfall, self.test.y)


class Contest(NamedTuple):
    """``fit`` and ``use`` are (ours, theirs); ours alone is only timed. ``use`` takes a model."""

    fit: tuple[Callable, ...]
    use: tuple[Callable, ...]
    check_fit: Callable | None = None  # of the two models
    check_use: Callable | None = None  # of the two outputs
    shares_model: bool = False  # the peer uses our fitted model, so the outputs must be equal


def network(model, case, their_use):
    """PyTorch trains the same stages, and runs the weights that we fitted."""
    model.set_params(epochs=case.epochs, random_state=0)
    if "finetune_epochs" in model.get_params():
        model.set_params(finetune_epochs=case.epochs)
    classifies = hasattr(model, "predict")

    def check(*models):
        if classifies:
            return case.as_accurate(*(fitted.predict(case.new) for fitted in models))
        mine, theirs = (-fitted.score(case.X[:2000]) for fitted in models)
        assert mine < 1.05 * theirs, (mine, theirs)
        return ""

    return Contest(
        (
            lambda: clone(model).fit(case.X, case.y),
            lambda: peers.fit_by_torch(clone(model), case.X, case.y),
        ),
        (
            lambda fitted: (fitted.predict_proba if classifies else fitted.transform)(case.new),
            lambda fitted: their_use(fitted, case.new).numpy(),
        ),
        check,
        equal,
        shares_model=True,
    )


def encoder(model, X):
    depth = len(model.coefs_) // 2
    return peers.torch_codes(model, X, ["sigmoid"] * depth, model.input_range_)[-1]


def fused(model, X):
    torch, codes = peers.torch, peers.torch_codes(model, X, ["sigmoid"] * 2, model.input_range_)
    layers = enumerate(zip(codes, model.code_means_, model.code_spreads_, strict=False))
    return torch.hstack(
        [((h + 1e-6).log() - torch.from_numpy(m)) / (s * 2**i) for i, (h, m, s) in layers]
    )


def classifier(model, X):
    activations = ["sigmoid"] * (len(model.coefs_) - 1) + ["linear"]
    input_range = getattr(model, "autoencoder_", model).input_range_
    return peers.torch_codes(model, X, activations, input_range)[-1].softmax(1)


def classifiers(case, ours, their_fit, their_use, y=None, check_fit=None):
    return Contest(
        (lambda: clone(ours).fit(case.X, case.y if y is None else y), *filter(None, [their_fit])),
        (lambda fitted: fitted.predict(case.new), their_use)[: 1 + bool(their_fit)],
        check_fit,
        case.as_accurate,
    )


def softmax(case, lam=0.01):
    def check(*models):
        X = case.X.astype(float)
        mine, theirs = (
            cross_entropy(X @ m.coef_.T + m.intercept_, case.y)[0] + lam / 2 * np.sum(m.coef_**2)
            for m in models
        )
        assert mine < theirs * (1 + 1e-4), (mine, theirs)
        return ""

    peer = LogisticRegression(C=1 / (case.n * lam), max_iter=5000)
    fit = peers.on_its_best_threads(peer, case.X, case.y)
    ours = ml.SoftmaxRegression(lam)
    return classifiers(case, ours, fit, lambda fitted: fitted.predict(case.new), check_fit=check)


def elm(case):
    fit = partial(peers.hpelm_fit, case.X, case.y, 1000)
    ours = ml.ELMClassifier(1000, C=0.03, random_state=0)
    return classifiers(case, ours, fit, lambda fitted: fitted.predict(case.new).argmax(1))


def kernel_elm(case):
    gamma = 1 / float(case.X.var(axis=0).sum())
    peer = KernelRidge(0.1, kernel="rbf", gamma=gamma)
    if case.n > SQUARE_ROWS:
        landmarks = Nystroem(gamma=gamma, n_components=3000, random_state=0)
        peer = make_pipeline(landmarks, Ridge(0.1, copy_X=False))
    fit, use = lambda: peer.fit(case.X, case.T), lambda fitted: fitted.predict(case.new).argmax(1)
    return classifiers(case, ml.KernelELM(C=10, gamma=gamma), fit, use)


def cotraining(case):
    if case.n > SQUARE_ROWS:
        return None
    third, head = case.X.shape[1] // 3, ml.KernelELM(C=100)
    views = [slice(i * third, (i + 1) * third) for i in range(3)]
    return classifiers(
        case,
        ml.CoTrainingClassifier([head] * 3, views, random_state=0),
        lambda: peers.tri_training(views, head, 0).fit(case.X, case.few),
        lambda fitted: fitted.predict(case.new),
        case.few,
    )


def reduction(case, ours, theirs):
    """Judged by an SVM on the coordinates of at most 2,000 training rows."""

    def check(*models):
        X, y = case.X[:2000], case.y[:2000]
        answers = (SVC(C=10).fit(m.transform(X), y).predict(m.transform(case.new)) for m in models)
        return case.as_accurate(*answers)

    sides = (ours, theirs)[: 1 + (case.n <= SQUARE_ROWS)]
    return Contest(
        tuple(partial(model.fit, case.X) for model in sides),
        (lambda fitted: fitted.transform(case.new),) * len(sides),
        check,
    )


def isomap(case):
    ours = ml.baselines.LandmarkIsomap(30, random_state=0)
    return reduction(case, ours, Isomap(n_components=30, n_neighbors=10))


def diffusion_map(case):
    ours = ml.baselines.DiffusionMap(30, random_state=0)
    epsilon, search = 1 / (4 * ours.fit(case.X).gamma_), {"algorithm": "brute"}
    return reduction(case, ours, DiffusionMap.from_sklearn(1, 16, "gaussian", epsilon, 30, search))


def proximity(case):
    def check(*models):
        true = pdist(case.X)
        mine, peer = (np.linalg.norm(pdist(m.embedding_) - true) for m in models)
        assert mine < 1.1 * peer, (mine, peer)
        return ""

    ours = ml.baselines.StochasticProximityEmbedding(30, random_state=0)
    sides = (ours, MDS(30, init="classical_mds", n_init=1, eps=1e-4))[: 1 + (case.n == 200)]
    fits = tuple(partial(model.fit, case.X) for model in sides)
    return Contest(fits, (lambda fitted: fitted.transform(case.new),), check)


def patches(case):
    model, images = ml.PatchAutoencoder((32,), random_state=0), case.train.images

    def check(*models):
        heads = [ml.KernelELM(C=30).fit(m.transform(images[:2000]), case.y[:2000]) for m in models]
        pairs = zip(heads, models, strict=True)
        return case.as_accurate(*(h.predict(m.transform(case.test.images)) for h, m in pairs))

    return Contest(
        (lambda: clone(model).fit(images), lambda: peers.fit_by_torch(clone(model), images)),
        (
            lambda fitted: fitted.transform(case.test.images),
            lambda fitted: peers.torch_patch_features(fitted, case.test.images),
        ),
        check,
        equal,
        shares_model=True,
    )


def image_classifier(case):
    if case.n > SQUARE_ROWS:
        return None  # see the section on all of Fashion-MNIST
    return Contest(
        (lambda: ml.ImageClassifier().fit(case.train), lambda: SVC(C=10).fit(case.X, case.y)),
        (
            lambda fitted: fitted.predict(case.test) == case.test.labels,
            lambda fitted: fitted.predict(case.new) == case.test.y,
        ),
        check_use=partial(shortfall, True),
    )


def image_index(case):
    """Ten searches by distance. The peer searches the same features."""
    queries = case.test.images[:10]
    search = NearestNeighbors(n_neighbors=20, algorithm="brute")

    def theirs(index):
        if not hasattr(search, "n_samples_fit_"):
            search.fit(index.vectors_)
        rows = (index.features_.transform(image[None]) - index.centre_ for image in queries)
        return np.vstack([search.kneighbors(row)[0] for row in rows])

    return Contest(
        (lambda: ml.ImageIndex().fit(case.train.images),),
        (lambda index: np.stack([index.search(image).distances for image in queries]), theirs),
        check_use=equal,
        shares_model=True,
    )


def features(model, case):
    fit = partial(model.fit, case.train.images)
    return Contest((fit,), (lambda fitted: fitted.transform(case.test.images),))


def transductive_svm(case):
    return classifiers(case, ml.baselines.TransductiveSVM(random_state=0), None, None, case.few)


def on_network(model, their_use):
    return "PyTorch", lambda case: network(model, case, their_use)


CONTESTS = {
    "Autoencoder": on_network(ml.Autoencoder(), encoder),
    "SparseAutoencoder": on_network(ml.SparseAutoencoder(), encoder),
    "StackedSparseAutoencoder": on_network(ml.StackedSparseAutoencoder(), encoder),
    "MOSSAE": on_network(ml.MOSSAE(), fused),
    "StackedAutoencoderClassifier": on_network(ml.StackedAutoencoderClassifier(), classifier),
    "SAESR": on_network(ml.SAESR(), classifier),
    "PatchAutoencoder": ("PyTorch", patches),
    "SoftmaxRegression": ("`LogisticRegression`", softmax),
    "ELMClassifier": ("hpelm", elm),
    "KernelELM": ("`KernelRidge`; `Nystroem`", kernel_elm),
    "CoTrainingClassifier": ("`TriTraining`", cotraining),
    "LandmarkIsomap": ("`Isomap`", isomap),
    "DiffusionMap": ("pydiffmap", diffusion_map),
    "StochasticProximityEmbedding": ("`MDS`", proximity),
    "ImageClassifier": ("`SVC` on pixels", image_classifier),
    "ImageIndex": ("`NearestNeighbors`", image_index),
    "TransductiveSVM": ("", transductive_svm),
    "ColorTextureFeatures": ("", partial(features, ml.ColorTextureFeatures())),
    "HOGFeatures": ("", partial(features, ml.baselines.HOGFeatures())),
    "BagOfSIFTWords": ("", partial(features, ml.baselines.BagOfSIFTWords(random_state=0))),
}


def cell(runs, check):
    """Our time and the ratio, and each side's result."""
    if len(runs) == 1:
        seconds, result = timed(*runs)
        return duration(seconds), [result]
    results = []

    def keep(*both):
        results.extend(both)
        return check(*both) if check else ""

    race = take_turns(*runs, keep, longest=8)
    return f"{duration(statistics.median(race.ours))}, {race}{race.agreement}", results


def cells(contest):
    if contest is None:
        return "–", "–"
    fit, models = cell(contest.fit, contest.check_fit)
    models = models[:1] * 2 if contest.shares_model else models
    uses = [partial(use, model) for use, model in zip(contest.use, models, strict=False)]
    return fit, cell(uses, contest.check_use)[0]


def rows(options):
    cases = {
        f"{n:,}×{d:,}, {dtype}, threads: {count}": (Case(n, d, dtype), count)
        for n, d, dtype, count in CASES
    }
    peers.fit_by_torch(ml.Autoencoder(epochs=1), np.eye(9))  # its optimisers import slowly
    for name in options.only or CONTESTS:
        peer, contest = CONTESTS[name]
        fits, uses = {"": f"`{name}` fit", "Peer": peer}, {"": "then use", "Peer": ""}
        for heading, (case, count) in cases.items():
            with peers.threads(count), warnings.catch_warnings(action="ignore"):
                fits[heading], uses[heading] = cells(contest(case))
        yield from (Line(fits), Line(uses))
