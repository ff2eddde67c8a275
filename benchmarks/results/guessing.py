"""What guessed labels add on uneven pools."""

from functools import partial

import numpy as np
from scipy.stats import sem

import mossae_lab as ml
from benchmarks.results.papers import among
from mossae_lab.experiments.tables import markdown_table
from mossae_lab.experiments.views import STORED_FASHION, network_views

# Each mix gives the classes' relative sizes. Which class gets which is drawn for each seed.
MIXES = {"20:1": [20, 1], "7:1": [7, 1] * 5}
CASES = [(mix, per_class) for mix in MIXES for per_class in (2, 5)]
INTRODUCTION = """# Guessing on uneven pools

Accuracy from the labels alone, then what guessed labels add, ± its standard error over ten seeds.
A pool has two classes at 20:1 or ten at 7:1, and so have the test rows. `ImageClassifier`'s filters
have seen the test images, without labels. One check in the rule was prompted by a loss on EuroSAT's
pixels, so that row is no independent test.
"""


def draw(y, sizes, per_class, seed):
    """Training rows, their labels or -1, and test rows: a quarter of each class's other rows."""
    rng = np.random.default_rng([seed, per_class])
    labelled, pool, test = [], [], []
    for label, size in zip(rng.permutation(np.unique(y)), sizes, strict=False):
        given, others = np.split(rng.permutation(np.flatnonzero(y == label)), [per_class])
        others = others[: round(len(others) * size / max(sizes))]
        labelled += [*given]
        test += [*others[::4]]
        pool += [*np.delete(others, np.s_[::4])]
    return np.array(labelled + pool), np.r_[y[labelled], np.full(len(pool), -1)], np.array(test)


def cotraining(views, X, labels, X_test, guess):
    model = ml.CoTrainingClassifier(views=views, max_rounds=6 if guess else 0, random_state=0)
    return model.fit(X, labels).predict(X_test)


def image_classifier(model, F, labels, F_test, guess):
    model.set_params(use_unlabelled=guess).fit_head(F, labels)
    return model.classes_[model.head_proba(F_test).argmax(axis=1)]


def cell(predict, X, y, sizes, per_class, seeds):
    """The accuracy from the labels alone, then the mean gain and its standard error."""
    scores = []
    for seed in seeds:
        train, labels, test = draw(y, sizes, per_class, seed)
        guesses = [predict(X[train], labels, X[test], guess) for guess in (False, True)]
        scores.append(100 * np.mean(guesses == y[test], axis=1))
    alone, guessing = np.transpose(scores)
    return f"{alone.mean():.1f} {np.mean(guessing - alone):+z.1f} ± {sem(guessing - alone):.1f}"


def models(eurosat):
    """Each row's name, its ``predict``, and the features and classes of its images."""
    sets = {
        "MNIST": ml.load_dataset("mnist-10k")[:2000],
        "Fashion": ml.load_dataset("fashion-10k")[:2000],
        "EuroSAT": ml.load_dataset(eurosat, None, color=True),
    }
    for name, data in sets.items():
        yield f"Co-training, {name}, pixels", partial(cotraining, None), data.within(28).X, data.y
    for name, data in {
        "Fashion": sets["Fashion"][:STORED_FASHION],
        "EuroSAT": sets["EuroSAT"],
    }.items():
        X, _, columns = network_views(data)
        yield f"Co-training, {name}, networks", partial(cotraining, columns), X, data.y
    for name, data in sets.items():
        model = ml.ImageClassifier().fit_features(data)
        predict = partial(image_classifier, model)
        yield f"`ImageClassifier`, {name}", predict, model.transform(data), data.y


def page(sets):
    header = ["Model, set", *(f"{mix}, {per_class} labels" for mix, per_class in CASES)]
    rows = [
        [name, *(cell(*model, MIXES[mix], per_class, range(10)) for mix, per_class in CASES)]
        for name, *model in models(among(sets, ["EuroSAT"])["EuroSAT"])
    ]
    return f"{INTRODUCTION}\n{markdown_table(header, rows)}"
