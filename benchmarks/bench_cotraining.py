"""Co-training on fixed features, against sslearn's tri-training with the same three heads."""

import numpy as np

import mossae_lab as ml
from benchmarks.harness import race
from benchmarks.peers import tri_training
from mossae_lab.experiments.cotraining import HEAD
from mossae_lab.experiments.splits import holdout, keep_labels
from mossae_lab.experiments.views import STORED_FASHION, course_views, network_views


def contest(name, data, views, head, seeds=3):
    """Fit with five labels a class and predict a held-out quarter, for each of a few splits."""
    splits = [holdout((views.X, data.y), seed) for seed in range(seeds)]
    splits = [(keep_labels(train, 5, seed), test) for seed, (train, test) in enumerate(splits)]

    def accuracy(make):
        runs = enumerate(splits)
        return np.mean([make(seed).fit(*train).predict(X) == y for seed, (train, (X, y)) in runs])

    def check(ours, theirs):
        assert ours > theirs - 0.05  # a few splits of a small set differ by points
        behind = " (less accurate)" if ours < theirs else ""
        return f"accuracy {ours:.1%} against {theirs:.1%}{behind}"

    return race(
        f"Co-training, {name}, {len(splits[0][0].y):,} rows, ×{seeds}, `{head}` heads",
        lambda: accuracy(
            lambda s: ml.CoTrainingClassifier([head] * 3, views.columns, random_state=s)
        ),
        "sslearn `TriTraining`",
        lambda: accuracy(lambda seed: tri_training(views.columns, head, seed)),
        check=check,
        goal=2,
    )


def rows(options):
    clipart, fashion = ml.load_dataset("clipart"), ml.load_dataset("fashion-10k")[:STORED_FASHION]
    yield contest("clip art", clipart, network_views(clipart), HEAD, seeds=10)
    for head in (HEAD, ml.KernelELM()):
        yield contest("Fashion", fashion, network_views(fashion), head)
    digits = ml.load_dataset("mnist-10k").sample(6667)
    yield contest("MNIST, the course's views", digits, course_views(digits), HEAD, seeds=1)
