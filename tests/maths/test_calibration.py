import numpy as np
import pytest
from scipy.special import softmax

from mossae_lab.maths.calibration import fit_sharpness


@pytest.mark.parametrize("sharpness", [2, 9, 300])
def test_many_rows_give_back_the_sharpness_that_drew_them(sharpness):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2 / sharpness, (3000, 4))
    T = rng.multinomial(1, softmax(sharpness * scores, axis=1))
    assert fit_sharpness(scores, T, np.ones(3000)) == pytest.approx(sharpness, rel=0.12)


def test_with_no_evidence_a_lead_of_a_third_is_three_to_one():
    sharpness = fit_sharpness(np.eye(2), np.eye(2), np.zeros(2))
    assert softmax(sharpness * np.array([1 / 3, 0]))[0] == pytest.approx(0.75)
