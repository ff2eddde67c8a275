import numpy as np

import mossae_lab as ml
from mossae_lab.experiments.cotraining import (
    cotraining_lineup,
    few_labels_table,
    unequal_holdout,
    unequal_rows,
)
from mossae_lab.experiments.views import network_views


def fashion():
    data = ml.load_dataset("fashion-10k")[:1000]
    views = network_views(data)
    return cotraining_lineup(views), {"fashion": (views.X, data.y)}


def test_half_the_classes_are_cut():
    y = np.repeat([0, 1, 2, 3, -1], 70)
    assert sorted(np.bincount(y[unequal_rows(y, 7, 0)] + 1)) == [10, 10, 70, 70, 70]
    assert len(unequal_rows(y, 1, 0)) == len(y)


def test_two_labels_a_class_gain_from_the_pool():
    table = few_labels_table(*fashion(), range(2), [2])
    assert (table.error == "").all()
    assert set(table.n_labelled[table.method != "all labels"]) == {20}
    mean = table.groupby("method").accuracy.mean()
    assert mean["vote of three"] + 0.04 < mean["balanced rule"] < mean["all labels"]


def test_unequal_classes_are_no_worse_than_the_vote():
    lineup, sets = fashion()
    methods = {name: lineup[name] for name in ("vote of three", "balanced rule")}
    table = ml.compare(methods, sets, range(6), labels_per_class=5, split=unequal_holdout)
    mean = table.groupby("method").accuracy.mean()
    assert mean["balanced rule"] >= mean["vote of three"]
