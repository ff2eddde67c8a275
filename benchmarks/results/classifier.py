"""``ImageClassifier`` beside tuned SVMs, on one split of each set."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks.results.papers import among
from mossae_lab.experiments.tables import markdown_table
from mossae_lab.models.gradient_features import HOGFeatures

TUNING_ROWS = 2000
HEADER = ["Set", "Train", "Test", "SVM, pixels", "SVM, HOG", "`ImageClassifier()`", "Its estimate"]
INTRODUCTION = """# The image classifier

Accuracy in percent on one split. Each SVM's C and γ, and HOG's cells, are chosen by three-fold
validation. The classifier's defaults were chosen on these sets' training rows, and for ORL on some
of its test faces too.
"""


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


def page(sets):
    hogs = [lambda d, c=cells: HOGFeatures(c).fit_transform(d.images) for cells in (2, 4, 6, 8)]
    rows = []
    for name, path in among(sets, ["EuroSAT", "Flowers", "Caltech-256", "USPS", "ORL"]).items():
        train, test = ml.load_dataset(path).split(per_class=5 if name == "ORL" else None)
        model = ml.ImageClassifier().fit(train)
        scores = [tuned_svm(kinds, train, test) for kinds in ([lambda d: d.X], hogs)]
        scores += [model.score(test), model.loo_accuracy_]
        rows.append(
            [name, f"{len(train):,}", f"{len(test):,}", *(f"{100 * s:.1f}" for s in scores)]
        )
    return f"{INTRODUCTION}\n{markdown_table(HEADER, rows)}"
