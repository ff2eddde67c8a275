import numpy as np
import pytest
from sklearn.svm import SVC

import mossae_lab as ml
from mossae_lab.experiments.paper_claims import CLAIMS

DIGITS = ml.load_dataset("digits")


def test_coin_flips_of_minus_one_and_one_are_two_classes():
    flips = np.random.default_rng(0).choice([-1, 1], 300)
    row = ml.compare({"m": ml.KernelELM()}, {"d": (DIGITS.X[:300], flips)}, [0], cache=False)
    assert row.n_test[0] == 75 and row.accuracy[0] < 0.65


def test_minus_one_zero_and_one_need_a_method_that_takes_unlabelled_rows():
    data = {"d": (DIGITS.X[:90], DIGITS.y[:90] % 3 - 1)}
    with pytest.raises(ValueError, match="may be three classes"):
        ml.compare({"m": SVC()}, data, [0])
    pooled = ml.Method(ml.CoTrainingClassifier(), unlabelled="classifier")
    assert ml.compare({"m": pooled}, data, [0], cache=False).error[0] == ""


def test_a_training_part_that_lacks_a_class_is_matched_by_name():
    def split(data, seed):
        train, test = data.split(seed=seed)
        train = train[train.y > 0]
        return train.labelled(train.labels), test

    row = ml.compare({"m": SVC()}, {"d": DIGITS}, [0], split=split, cache=False)
    train, test = split(DIGITS, 0)
    expected = SVC().fit(train.X, train.labels).score(test.X, test.labels)
    assert row.accuracy[0] == expected > 0.85


def test_test_rows_shown_without_labels_do_not_count_as_training_rows():
    row = CLAIMS["kelm-elm"].test(seeds=[0, 1], n_images=200, budget=0).results.iloc[0]
    assert row.n_train + row.n_test == 200
    assert row.n_train == row.n_labelled == pytest.approx(80, abs=5)


def test_folds_test_each_labelled_row_once_and_keep_copies_together():
    X = np.r_[np.arange(60.0), 0, 1, 70, 71, 72][:, None]
    y = np.r_[np.arange(60) % 3, 0, 1, -1, -1, 3]
    data = ml.Dataset(X[..., None] / 100, np.where(y < 0, None, y))
    tests = []
    for seed in range(5):
        train, test = ml.folds(data, seed)
        assert not np.isin(test.X, train.X).any() and len(train) + len(test) == len(data)
        assert set(train.y) == set(y) and set(np.bincount(test.y)) <= {4, 5}
        tests += test.names
    assert sorted(tests) == sorted(data.names[:62])
    assert ml.folds(data, 5)[1].names != ml.folds(data, 0)[1].names


def test_folds_keep_a_sets_own_test_part():
    data = ml.Dataset(DIGITS.images[:40], DIGITS.y[:40], is_test=np.arange(40) >= 30)
    assert ml.folds(data, 3)[1].names == data.names[30:]
    with pytest.raises(ValueError, match="n_folds is 1"):
        ml.folds(DIGITS, 0, n_folds=1)
