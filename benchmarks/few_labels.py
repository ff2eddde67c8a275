"""``python -m benchmarks.few_labels FOLDER`` writes docs/results/few-labels.md.

FOLDER holds the sets, as ``SETS`` lays them out. Features are cached, so a second run is quicker.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

import mossae_lab as ml
from benchmarks.audit_trials import audit_trial
from mossae_lab.experiments.labelling import propose_groups, suggest, with_few_labels

SETS = {  # each one's place, and the most images that are used
    "Flowers": ("{}/flowers/flower_photos", None),
    "Caltech-256": ("{}/caltech256/256_ObjectCategories", None),
    "CUB": ("{}/cub200/CUB_200_2011", None),
    "Corel": ("corel:{}/corel1k/image.orig", None),
    "EuroSAT": ("{}/eurosat/EuroSAT_RGB", 1200),
    "ORL": ("{}/orl/ORL.mat", None),
    "Yale": ("{}/yale/Yale.mat", None),
    "COIL-20": ("{}/coil20/COIL20.mat", 720),
    "USPS": ("{}/usps/usps.h5", 700),
    "MNIST": ("{}/mnist", 500),
    "Clip art": ("clipart", 400),
}
# Corel has pictures of flowers, so it gives the flowers no strangers and takes none from them.
STRANGERS = {"Flowers": "Caltech-256", "Caltech-256": "CUB", "CUB": "Corel", "Corel": "Caltech-256"}
SEEDS = range(100, 110)
PAGE = Path(__file__).parents[1] / "docs" / "results" / "few-labels.md"
TEXT = """\
# Few labels, with DINOv2

`python -m benchmarks.few_labels FOLDER` writes this page. Figures are percentages, and means over \
ten seeds. The settings were chosen on other seeds, and on up to 600 images of each set but MNIST \
and the clip art, which played no part. Flowers is the first 100 images of each class, and \
Caltech-256 and CUB are ten of their classes; the other large sets are sampled.

## Accuracy

Each model learns from the whole set, and is scored on the images that had no label. "Suggested" \
labels come from one call of `suggest_labels`, which knows no classes: "2" is twice as many labels \
as there are classes. "All" is five-fold cross-validation. The usual recipe is logistic regression \
on the same network's class token at the same size, with ten random labels a class and the C that \
scores best.

{accuracy}

## Confidence, the interval and uneven classes

"Covered" is how often `loo_interval_` holds the accuracy, over the runs with suggested and with \
five random labels. "Uneven" keeps a seventh of the images of two classes in three, labels two of \
each class, and gives what the unlabelled images add. Groups are `propose_groups`' number, and its \
adjusted Rand index against the classes.

{honesty}

## None of these

With two suggested labels a class, and 100 of the set's own images and 100 of another set held out.

{strangers}

## The audit

Each of three folders a set has 500 photos: 25 have a flipped label, 12 are from another set under \
a random label, and 15 are copies (five at 30% to 70% of the size, five at JPEG quality 15 to 50, \
five with up to 12% cut from each edge). Figures are counts. cleanlab has the same class tokens, \
with five-fold logistic regression for the labels. "Hash" is imagededup's perceptual hash, \
and "cosine" its rule for CNNs, on the class tokens, each at its default threshold. \
"Other pairs" were not planted, and \
include the copies that the published sets hold.

{audit}
"""


def markdown(rows):
    table = pd.DataFrame(rows).T.map(lambda x: f"{x:.1f}" if isinstance(x, float) else x)
    lines = [["Set", *table], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def trial(model, F, y, rows):
    """With labels for ``rows``: the others' accuracy, mean confidence, and if the interval held."""
    labelled = np.isin(np.arange(len(y)), rows)
    P = model.fit_head(F, np.where(labelled, y, -1)).head_proba(F[~labelled])
    accuracy = np.mean(model.classes_[P.argmax(axis=1)] == y[~labelled])
    low, high = model.loo_interval_
    return 100 * np.array([accuracy, P.max(axis=1).mean(), low <= accuracy <= high])


def suggested_rows(F, y, per_class, seed):
    return suggest(F, np.zeros(len(y), bool), None, per_class * (y.max() + 1), seed)


def random_rows(data, per_class, seed):
    return np.flatnonzero(with_few_labels(data, per_class, seed).y >= 0)


def all_labels(model, F, y):
    folds, right = np.random.default_rng(SEEDS[0]).permutation(len(y)) % 5, 0
    for test in folds == np.arange(5)[:, None]:
        P = model.fit_head(F[~test], y[~test]).head_proba(F[test])
        right += np.sum(model.classes_[P.argmax(axis=1)] == y[test])
    return 100 * right / len(y)


def usual_recipe(data):
    if np.bincount(data.y).min() < 15:
        return "–"
    tokens = ml.ViTFeatures().transform(data)

    def accuracy(C, seed):
        rows = random_rows(data, 10, seed)
        model = LogisticRegression(C=C, max_iter=1000).fit(tokens[rows], data.y[rows])
        return 100 * model.score(np.delete(tokens, rows, 0), np.delete(data.y, rows))

    return max(np.mean([accuracy(C, seed) for seed in SEEDS]) for C in (1, 30, 1000))


def gain_if_uneven(model, F, data, seed):
    kept = ((data.y + seed) % 3 == 0) | (np.random.default_rng(seed).random(len(data)) < 1 / 7)
    scores = [
        trial(model.set_params(use_unlabelled=guess), F[kept], data.y[kept], rows)[0]
        for rows in [random_rows(data[kept], 2, seed)]
        for guess in (False, True)
    ]
    return scores[1] - scores[0]


def flagged(model, F, y, strangers, seed):
    test, train = np.split(np.random.default_rng(seed).permutation(len(y)), [100])
    trial(model, F[train], y[train], suggested_rows(F[train], y[train], 2, seed))
    return [100 * model.head_table(X)["unfamiliar"].mean() for X in (strangers, F[test])]


def measure(data, other):
    """A set's lines in the first three tables."""
    dino, plain = (ml.ImageClassifier(name).fit_features(data) for name in ("dino", "auto"))
    F, G, y = dino.transform(data), plain.transform(data), data.y

    def mean(model, X, choose):
        return np.mean([trial(model, X, y, choose(seed)) for seed in SEEDS], axis=0)

    two, five = (mean(dino, F, lambda s, k=k: suggested_rows(F, y, k, s)) for k in (2, 5))
    random, before = (mean(*m, lambda s: random_rows(data, 5, s)) for m in ((dino, F), (plain, G)))
    accuracy = {
        "Images": f"{len(y):,}",
        "2 suggested": two[0],
        "5 suggested": five[0],
        "Usual recipe, 10 random": usual_recipe(data),
        "5 random": random[0],
        "5 random, `ImageClassifier()`": before[0],
        "All": all_labels(dino, F, y),
        "All, `ImageClassifier()`": all_labels(plain, G, y),
    }
    groups = propose_groups(F)
    honesty = {
        "Confidence − accuracy, 2 suggested": two[1] - two[0],
        "The same, 5 random": random[1] - random[0],
        "Covered": (two[2] + five[2] + random[2]) / 3,
        "Uneven": np.mean([gain_if_uneven(dino, F, data, seed) for seed in SEEDS]),
        "Classes": str(y.max() + 1),
        "Groups": f"{groups.max() + 1} ({adjusted_rand_score(y, groups):.2f})",
    }
    if other is None:
        return accuracy, honesty, None
    strangers = dino.transform(other.sample(100))
    shares = np.mean([flagged(dino, F, y, strangers, seed) for seed in SEEDS], axis=0)
    return (
        accuracy,
        honesty,
        dict(zip(("Strangers flagged", "Own images flagged"), shares, strict=True)),
    )


def main(folder):
    warnings.filterwarnings("ignore", "Left out")
    sets = {
        name: ml.load_dataset(path.format(folder)).sample(n) for name, (path, n) in SETS.items()
    }
    tables = {"accuracy": {}, "honesty": {}, "strangers": {}, "audit": {}}
    for name, data in sets.items():
        other = sets.get(STRANGERS.get(name))
        lines = [*measure(data, other), None]
        if other is not None:
            with tempfile.TemporaryDirectory() as copies:
                trials = [audit_trial(data, other, Path(copies), seed) for seed in SEEDS[:3]]
            lines[-1] = pd.DataFrame(trials).mean().to_dict()
        for table, line in zip(tables.values(), lines, strict=True):
            table |= {name: line} if line else {}
        print(name, lines, flush=True)
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(TEXT.format(**{key: markdown(t) for key, t in tables.items()}), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
