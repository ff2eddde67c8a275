import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mossae_lab as ml
from mossae_lab.data.splitting import first_copies, hide_labels, split_rows

rows = st.lists(st.tuples(st.integers(0, 12), st.integers(-1, 2)), min_size=1, max_size=40)


@given(rows, st.integers(0, 3), st.sampled_from([None, 1, 3]))
def test_copies_stay_on_one_side_and_no_row_is_lost(pairs, seed, per_class):
    X, y = np.transpose(pairs)
    train, test = split_rows(y, per_class=per_class, seed=seed, copies=first_copies(X))
    assert sorted([*train, *test]) == list(range(len(y)))
    assert not set(X[train]) & set(X[test])


def test_random_labels_on_repeated_images_score_at_chance():
    images = np.tile(ml.load_dataset("digits").images[:200], (3, 1, 1))
    y = np.tile(np.random.default_rng(0).integers(2, size=200), 3)
    data = ml.Dataset(images, y)
    for train, test in (data.split(), ml.holdout((data.X, y), 0)):
        assert len(test.y) == 150
        assert ml.KernelELM(C=1000).fit(train.X, train.y).score(test.X, test.y) < 0.7


def test_a_sets_own_test_image_never_trains_as_a_copy():
    y, is_test = np.zeros(4, int), np.array([False, False, True, True])
    train, test = split_rows(y, is_test=is_test, copies=np.array([0, 1, 0, 3]))
    assert (train.tolist(), test.tolist()) == ([1], [2, 3])
    with pytest.raises(ValueError, match="Every training image is also"):
        split_rows(y, is_test=is_test, copies=np.array([0, 1, 0, 1]))


def test_hiding_keeps_that_many_true_labels_of_each_class():
    y = np.array([0, 0, 0, 1, 1, 1, 2, -1])
    few = hide_labels(y, 2, seed=3)
    assert np.bincount(few + 1).tolist() == [3, 2, 2, 1]
    assert (few[few >= 0] == y[few >= 0]).all()
