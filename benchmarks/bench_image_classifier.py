"""ImageClassifier beside an SVM on pixels. The race on all of Fashion-MNIST takes minutes."""

import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

import mossae_lab as ml
from benchmarks.harness import in_fresh_process, megabytes, race

DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion():
    return ml.load_dataset(DEBIAN_FASHION if DEBIAN_FASHION.is_dir() else "fashion-mnist").split()


def ours(train, test):
    return ml.ImageClassifier().fit(train).score(test)


def ours_alone(train, test):
    """The accuracy, and the peak memory in GB of the process that this runs in."""
    return ours(train, test), megabytes() / 1024


def svm(train, test):
    return SVC(C=10).fit(train.X, train.y).score(test.X, test.y)


def meets_the_goal(result, peer):
    accuracy, peak = result
    assert accuracy >= 0.925 and peak < 4
    missed = " (goal: 94.5%, missed)" if accuracy < 0.945 else ""
    return f"{accuracy:.2%}{missed} against {peer:.2%}; our peak is {peak:.1f} GB"


def rows(options):
    train, test = fashion()
    # Our time includes starting a fresh process, so that the peak memory is ours alone.
    yield race(
        "`ImageClassifier()`, fit and predict, all of Fashion-MNIST, by a better algorithm",
        partial(in_fresh_process, ours_alone, train, test),
        "`SVC(C=10)` on pixels",
        partial(svm, train, test),
        check=meets_the_goal,
        goal=6,
    )
    data = ml.load_dataset("clipart")
    model, start = ml.ImageClassifier(), time.perf_counter()
    features = model.fit_features(data).transform(data)
    learned = time.perf_counter()
    model.fit_head(features, np.where(np.arange(len(data)) % 20, -1, data.y))
    refitted = time.perf_counter()
    model.predict(data.images[0])
    yield (
        f"On {len(data)} colour images of 96×96, the features take {learned - start:.1f} s, "
        f"`fit_head` on every twentieth label {1000 * (refitted - learned):.0f} ms, "
        f"and predicting one image {1000 * (time.perf_counter() - refitted):.0f} ms."
    )
