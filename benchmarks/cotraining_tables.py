"""``python -m benchmarks.cotraining_tables FOLDER TABLE`` prints a table of the co-training page.

FOLDER holds the published image sets. TABLE is equal, unequal or fine-tuned.
"""

import sys
from pathlib import Path

import pandas as pd

import mossae_lab as ml
from benchmarks.peers import tri_training
from mossae_lab.experiments import cotraining
from mossae_lab.experiments.method import Method
from mossae_lab.experiments.splits import Rows, keep_labels
from mossae_lab.experiments.views import network_views
from mossae_lab.models.images.cnn import NETWORKS

FILES = {
    "EuroSAT": "eurosat/EuroSAT_RGB",
    "Caltech-256": "caltech256/256_ObjectCategories",
    "CUB": "cub200/CUB_200_2011",
    "Flowers": "flowers/flower_photos",
}
SEEDS = range(10)
RULES = ("vote of three", "paper's rule", "balanced rule")


def frozen(name, data, views, only=None, **options):
    lineup = cotraining.cotraining_lineup(views)
    lineup["tri-training"] = Method(
        tri_training(views.columns, cotraining.HEAD), unlabelled="classifier"
    )
    methods = {method: lineup[method] for method in only or lineup}
    return cotraining.few_labels_table(methods, {name: (views.X, data.y)}, SEEDS, **options)


def published(folder, **options):
    for name, file in FILES.items():
        data = ml.load_dataset(folder / file, None if name == "EuroSAT" else 128, color=True)
        yield frozen(name, data, network_views(data), **options)


def fine_tuned(data, rule="paper", seed=0, max_rounds=6, **parameters):
    """Accuracy after each round, from five labels a class; and that of fixed features."""
    train, test = data.split(0.25, seed=seed)
    few = keep_labels(Rows(train.images, train.y), 5, seed).y
    views = network_views(train)
    runs = {
        "fixed": (None, views.columns, views.X, network_views(test).X),
        "fine-tuned": (
            [ml.CNNClassifier(n, **parameters) for n in NETWORKS],
            None,
            train.images,
            test.images,
        ),
    }
    curves = {}
    for name, (heads, columns, X, X_test) in runs.items():
        model = ml.CoTrainingClassifier(
            heads, columns, rule, max_rounds=max_rounds, random_state=seed
        )
        curves[name] = [
            round(100 * model.score(X_test, test.y), 1) for _ in model.fit_steps(X, few)
        ]
    return curves


def markdown(table):
    assert (table.error == "").all(), table.error.max()
    mean = 100 * table.pivot_table("accuracy", ["dataset", "labels"], "method", sort=False)
    if "VGG" in mean:
        mean.insert(0, "best view", mean[["VGG", "Inception", "ResNet"]].max(axis=1))
        mean = mean.drop(columns=["VGG", "Inception", "ResNet"])
    mean = mean[sorted(mean, key=lambda name: ("all" in name, "rule" in name))]
    paired = 100 * table.pivot_table("accuracy", ["dataset", "labels", "seed"], "method")
    gains = (paired["balanced rule"] - paired["vote of three"]).groupby(["dataset", "labels"])
    cells = mean.map("{:.1f}".format)
    cells["gain"] = gains.agg(lambda gain: f"{gain.mean():+z.1f} ± {gain.sem():.1f}")
    lines = [["set, labels", *cells], ["---"] * (len(cells.columns) + 1)]
    lines += [[f"{name}, {labels}", *row] for (name, labels), row in cells.iterrows()]
    lines += [["mean", *mean.mean().map("{:.1f}".format), ""]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


if __name__ == "__main__":
    folder, wanted = Path(sys.argv[1]), sys.argv[2]
    if wanted == "fine-tuned":
        for name in ("CUB", "Caltech-256"):
            data = ml.load_dataset(folder / FILES[name], 80, color=True)
            print(name, fine_tuned(data, max_rounds=2, epochs=1), flush=True)
    else:
        tables = {
            "equal": published(folder),
            "unequal": published(folder, only=RULES, split=cotraining.unequal_holdout),
        }
        print(markdown(pd.concat(tables[wanted])))
