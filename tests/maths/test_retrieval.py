import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from mossae_lab.maths.retrieval import average_precision, precision_at, rank, recall_at


def test_hand_worked_values():
    relevant = np.array([[1, 0, 1, 0, 0, 1], [0, 0, 0, 0, 0, 0]], bool)
    assert precision_at(relevant, 4).tolist() == [0.5, 0]
    assert recall_at(relevant, 4).tolist() == [2 / 3, 0]
    assert average_precision(relevant) == pytest.approx([(1 + 2 / 3 + 3 / 6) / 3, 0])


@given(st.lists(st.booleans(), min_size=2).filter(any))
def test_average_precision_matches_scikit_learn(relevant):
    expected = average_precision_score(relevant, -np.arange(len(relevant)))
    assert average_precision(np.array(relevant)) == pytest.approx(expected)


def test_class_leads_and_distance_follows():
    distances = np.array([0.1, 0.9, 0.5, 0.3])
    assert rank(distances).tolist() == [0, 3, 2, 1]
    assert rank(distances, np.array([0.2, 0.8, 0.8, 0.2])).tolist() == [2, 1, 0, 3]
