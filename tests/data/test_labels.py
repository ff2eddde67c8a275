import numpy as np
import pandas as pd
import pytest

from mossae_lab.data.labels import has_label, labels_in_cells, match_classes, number_classes


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([3, -1, 1], ["3", None, "1"]),
        ([1, -1, 1], ["1", "-1", "1"]),
        ([1.0, -1.0, np.nan], ["1", "-1", None]),
        ([-1, 0, 1], [None, "0", "1"]),
        ([-1, -1], [None, None]),
        ([-2, -1, 2], ["-2", None, "2"]),
        (["-1", "0", "1"], ["-1", "0", "1"]),
        (["oak", -1, None, np.nan, pd.NA, "", " "], ["oak", *[None] * 6]),
        (["nan", "None", b"elm"], ["nan", "None", "elm"]),
        (["e\u0301", "é"], ["é", "é"]),
        (pd.Series([2, None, -1], dtype="Int64"), ["2", None, None]),
        (np.array([True, False]), ["True", "False"]),
    ],
)
def test_what_is_no_label(labels, names):
    y, class_names = number_classes(labels)
    assert [class_names[k] if k >= 0 else None for k in y] == names
    assert has_label(labels).tolist() == [name is not None for name in names]


def test_numerals_sort_as_numbers():
    assert number_classes(["10", "-1", "2", "0.5"])[1] == ["-1", "0.5", "2", "10"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["0", "-1", "1"], ["0", None, "1"]),
        (["-1", "1", ""], ["-1", "1", None]),
        (["-1", "oak"], ["-1", "oak"]),
        (["007", "-1"], ["007", None]),
    ],
)
def test_a_column_of_a_table(cells, labels):
    assert labels_in_cells(cells) == labels


@pytest.mark.parametrize(
    ("labels", "classes", "places"),
    [
        (["elm", "yew", None], ["ash", "elm"], [1, 2, -1]),
        ([5.0, -1, 3], [3, 5], [1, -1, 0]),
        ([-1, -1], [-1, 1], [0, 0]),
        ([1, 0], ["0", "1"], [1, 0]),
        (["1", "0"], [0, 1], [1, 0]),
    ],
)
def test_classes_are_matched_by_name(labels, classes, places):
    assert match_classes(labels, classes).tolist() == places


@pytest.mark.parametrize(
    ("labels", "classes"),
    [([0, 1], ["ash", "elm"]), ([0, 1], ["1", "2"]), (["1", "2"], [0, 1]), ([-1, 1], [0, 1])],
)
def test_numbers_that_could_mean_two_things_are_refused(labels, classes):
    with pytest.raises(ValueError, match="classes"):
        match_classes(labels, classes)
