"""The folded answers of lesson 15."""

from contextlib import closing

import numpy as np
from sklearn.metrics import silhouette_score

from mossae_lab.labs.contrastive import ContrastiveLab
from mossae_lab.labs.parts.moving_map import move_map


def test_the_map_gathers_what_is_near_in_the_code():
    rng, groups = np.random.default_rng(0), np.arange(90) % 3
    codes = np.eye(3)[groups] + rng.normal(0, 0.05, (90, 3))
    assert silhouette_score(move_map(rng.normal(0, 0.01, (90, 2)), codes, 100), groups) > 0.7


def test_the_augmentations_are_the_supervision(monkeypatch):
    def six_and_nine():
        u = lab.model.transform(lab.small[1])
        return np.mean(u[lab.unseen.y == 6] @ u[lab.unseen.y == 9].T)

    monkeypatch.setattr(ContrastiveLab, "opening_steps", 200)
    with closing(ContrastiveLab(n_train=1500)) as lab:
        usual = six_and_nine()
        assert lab.scores["layer 3"] > lab.scores["pixels"] + 0.05
        assert lab.apply("No augmentation").scores["layer 3"] < lab.scores["pixels"]
        lab.apply("Any way up")
        assert six_and_nine() > usual + 0.2
