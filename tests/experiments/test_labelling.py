from types import SimpleNamespace

import numpy as np

import mossae_lab as ml
from mossae_lab.experiments.labelling import fair_results, random_order, suggest, with_few_labels

DIGITS = ml.load_dataset("digits")[:300]


def test_suggestions_are_unlabelled_and_find_the_missing_class():
    known = DIGITS.y > 0
    known[:40] = False
    rows = suggest(DIGITS.X, known, None, 5)
    assert not known[rows].any()
    assert DIGITS.y[rows[0]] == 0
    assert suggest(DIGITS.X, DIGITS.y >= 0, None).size == 0


def test_new_files_leave_the_random_order_alone():
    order = random_order(DIGITS)
    np.testing.assert_array_equal(random_order(DIGITS[:100]), order[order < 100])


def test_the_fair_sample_ends_at_the_first_image_skipped():
    rows = np.delete(random_order(DIGITS)[:10], 4)
    data = DIGITS.labelled(np.where(np.isin(np.arange(300), rows), "a", None))
    model = SimpleNamespace(loo_rows_=rows, loo_predictions_=np.array([*"abaaaaaaa"], object))
    assert fair_results(model, data).tolist() == [True, False, True, True]


def test_few_labels_are_true_ones():
    few = with_few_labels(DIGITS, 2)
    assert np.bincount(few.y + 1).tolist() == [280] + [2] * 10
    np.testing.assert_array_equal(few.y[few.y >= 0], DIGITS.y[few.y >= 0])
