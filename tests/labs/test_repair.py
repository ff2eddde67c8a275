"""The folded answers of lesson 13, on images of half the side."""

from contextlib import closing

import numpy as np

from mossae_lab.labs.parts.scribble import Scribble
from mossae_lab.labs.repair import OddLab, RepairLab


def test_a_dab_covers_every_colour_of_the_pixels_beneath_it():
    covered = Scribble(radius=0.1).covered([[0.9, 0.125]], (4, 5, 3)).reshape(4, 5, 3)
    assert np.argwhere(covered).tolist() == [[0, 4, colour] for colour in range(3)]


def test_only_training_on_damage_repairs_and_more_passes_do_not_lower_the_error(monkeypatch):
    def error(lab, passes):
        repaired = lab.model.repair(lab.X_unseen, lab.hidden, passes)
        return np.mean((repaired - lab.X_unseen)[:, lab.hidden] ** 2)

    monkeypatch.setattr(RepairLab, "max_side", 14)
    with closing(RepairLab()) as lab:
        usual = error(lab, 1)
        assert error(lab, 5) > usual
        assert error(lab.apply("Nothing hidden in training"), 1) > 1.3 * usual


def test_a_left_out_one_goes_unnoticed(monkeypatch):
    monkeypatch.setattr(OddLab, "max_side", 14)
    with closing(OddLab()) as lab:
        assert lab.auc["autoencoder"] > 0.7
        assert lab.click("classes", index=1).auc["autoencoder"] < 0.55
