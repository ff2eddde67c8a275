import numpy as np
import pytest

from mossae_lab.experiments.odd_images import areas, oddness


def test_points_off_a_line_score_their_squared_distance_from_it():
    usual = np.column_stack([np.linspace(0.1, 0.9, 81), np.full(81, 0.2)])
    scores = oddness(usual, np.array([[0.5, 0.2], [0.5, 0.7]]), k=1, seed=0)
    for score in scores.values():
        assert score == pytest.approx([0, 0.25], abs=0.03)


def test_the_area_is_the_share_of_pairs_won():
    score = {"s": np.array([9, 5, 2, 6, 4, 2, 1])}
    assert areas(score, np.arange(7) < 3)["s"] == pytest.approx(8.5 / 12)
    assert np.isnan(areas(score, np.zeros(7, bool))["s"])
