"""The folded answers of lesson 14, on images of half the side."""

from contextlib import closing

import numpy as np
from sklearn.metrics import pairwise_distances

from mossae_lab.labs.variational import COLLAPSED, CollapseLab


def test_beta_sets_how_many_units_are_used(monkeypatch):
    def spread_of_new_images():
        return pairwise_distances(lab.model.sample(100)).mean()

    monkeypatch.setattr(CollapseLab, "max_side", 14)
    with closing(CollapseLab()) as lab:
        usual, varied = np.sum(lab.kl > COLLAPSED), spread_of_new_images()
        assert 2 < usual < 16
        assert (lab.apply("No prior").kl > COLLAPSED).all()
        assert (lab.apply("All collapse").kl < COLLAPSED).all()
        assert spread_of_new_images() < varied / 5
