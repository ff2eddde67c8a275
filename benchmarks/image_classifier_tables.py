"""``python -m benchmarks.image_classifier_tables FOLDER [TABLE ...]`` prints the accuracy tables.

FOLDER holds the sets, as ``SETS`` lays them out. A TABLE is "peers", "few_labels" or "mnist".
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import mossae_lab as ml
from mossae_lab.models.gradient_features import HOGFeatures

SETS = {
    "EuroSAT": "eurosat/EuroSAT_RGB",
    "Flowers": "flowers/flower_photos",
    "Caltech-256": "caltech256/256_ObjectCategories",
    "USPS": "usps/usps.h5",
    "ORL": "orl/ORL.mat",
}
TUNING_ROWS = 2000


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    line(*names)
    line(*["---"] * len(names))


def tuned_svm(candidates, train, test):
    """The test accuracy of the features, width and C that do best in 3-fold validation."""
    rows, trials = np.random.default_rng(0).permutation(len(train))[:TUNING_ROWS], []
    for describe in candidates:
        F = describe(train[rows]).astype(float)
        distances = euclidean_distances(F, squared=True)
        for gamma in np.array([0.125, 0.25, 0.5, 1, 2, 4]) / F.var(axis=0).sum():
            search = GridSearchCV(SVC(kernel="precomputed"), {"C": [1, 3, 10, 100]}, cv=3)
            search.fit(np.exp(-gamma * distances), train.y[rows])
            trials.append((search.best_score_, describe, gamma, search.best_params_["C"]))
    _, describe, gamma, C = max(trials, key=lambda trial: trial[0])
    F, unseen = describe(train), describe(test)
    gram, cross = (np.exp(-gamma * euclidean_distances(X, F, squared=True)) for X in (F, unseen))
    return SVC(kernel="precomputed", C=C).fit(gram, train.y).score(cross, test.y)


def peers(folder):
    header("Set", "Train", "Test", "SVM, pixels", "SVM, HOG", "`ImageClassifier()`", "Its estimate")
    hogs = [lambda d, c=cells: HOGFeatures(c).fit_transform(d.images) for cells in (2, 4, 6, 8)]
    for name, path in SETS.items():
        train, test = ml.load_dataset(folder / path).split(per_class=5 if name == "ORL" else None)
        model = ml.ImageClassifier().fit(train)
        scores = [tuned_svm(kinds, train, test) for kinds in ([lambda d: d.X], hogs)]
        scores += [model.score(test), model.loo_accuracy_]
        line(name, f"{len(train):,}", f"{len(test):,}", *(f"{100 * s:.1f}" for s in scores))


def mnist(folder):
    train, test = ml.load_dataset(folder / "mnist").split()
    model = ml.ImageClassifier().fit(train)
    print(f"MNIST: {model.score(test):.2%}, estimated at {model.loo_accuracy_:.1%}")


def few_label_trial(model, F, y, per_class, case, seed):
    """The accuracy without guesses, their gain, and how far off the estimate and confidence are."""
    rng = np.random.default_rng(seed)
    rows, classes = rng.permutation(len(y)), np.unique(y)
    if case == "unequal":
        rows = rows[(y[rows] % 3 == 0) | (rng.random(len(y)) < 1 / 7)]
    if case == "missing":
        classes = rng.permutation(classes)[: len(classes) // 2]
    pool, test = np.split(rows, [2 * len(rows) // 3])
    test, labels = test[np.isin(y[test], classes)], np.full(len(pool), -1)
    for c in classes:
        labels[np.flatnonzero(y[pool] == c)[:per_class]] = c
    scores = []
    for guess in (False, True):
        P = model.set_params(use_unlabelled=guess).fit_head(F[pool], labels).head_proba(F[test])
        scores.append(np.mean(model.classes_[P.argmax(axis=1)] == y[test]))
    without, final = scores
    return without, final - without, model.loo_accuracy_ - final, P.max(axis=1).mean() - final


def few_labels(folder):
    cases = [(2, "equal"), (5, "equal"), (20, "equal"), (5, "unequal"), (5, "missing")]
    header("Set", *(f"{per_class}, {case}" for per_class, case in cases))
    sources = {"MNIST": "mnist-10k", "Fashion": "fashion-10k"}
    means = []
    for name, source in (sources | {name: folder / SETS[name] for name in [*SETS][:4]}).items():
        data = ml.load_dataset(source).sample(1000, seed=1)
        model = ml.ImageClassifier().fit_features(data)
        F = model.transform(data)
        trials = [[few_label_trial(model, F, data.y, *c, s) for s in range(10)] for c in cases]
        means.append(100 * np.mean(trials, axis=1))
        line(name, *(f"{without:.1f} {gain:+.1f}" for without, gain, *_ in means[-1]))
    for name, column in {"Estimate − accuracy": 2, "Confidence − accuracy": 3}.items():
        line(name, *(f"{gap:+.1f}" for gap in np.mean(means, axis=0)[:, column]))


if __name__ == "__main__":
    for table in sys.argv[2:] or ("peers", "few_labels", "mnist"):
        {"peers": peers, "few_labels": few_labels, "mnist": mnist}[table](Path(sys.argv[1]))
