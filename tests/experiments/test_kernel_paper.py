import pytest

from mossae_lab import load_dataset
from mossae_lab.experiments import kernel_paper as paper


@pytest.fixture(scope="module")
def corel(shared_data):
    return paper.corel_split(load_dataset(f"corel:{shared_data}/corel1k/image.orig"))


def test_every_kernel_learns_the_wines():
    table = paper.kernels_on_wine(seeds=[0])
    assert len(table) == 6 and table.accuracy.min() > 0.9


def test_the_curve_uses_only_the_labels_that_it_says():
    train, test = load_dataset("digits").sample(200).split()
    table = paper.five_classifiers(train, test, [1, 5])
    assert (table.error == "").all() and (table.n_labelled == 10 * table.per_class).all()
    one, five = table.groupby("per_class").accuracy.mean()
    assert one < five


def test_corel_accuracy(corel):
    accuracy = paper.five_classifiers(*corel).set_index("method").accuracy
    assert corel[0].names[39:41] == ["39.jpg", "100.jpg"]
    assert accuracy["multi-scale KELM"] >= 0.93 and accuracy.notna().all()


def test_corel_precision(corel):
    precision = paper.retrieval_quality(*corel).precision
    assert precision["test images", "classifier", False] >= 0.89
    assert precision["all images", "distance", True] > precision["all images", "distance", False]
    assert precision["all images", "distance", True] > 0.773


def test_both_kernels_fall_silent_together():
    table = paper.far_from_the_data([10, 50]).set_index(["distance", "kernel"])
    assert table.answered.tolist() == [1, 1, 0, 0]
    assert table.agrees[10, "Gaussian"] > table.agrees[10, "wavelet"]
