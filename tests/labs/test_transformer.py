"""The folded answers of lesson 16."""

from contextlib import closing

import numpy as np

from mossae_lab.labs.transformer import FeatureLab, SuperpositionLab


def test_planted_features_are_found_only_if_they_are_rare_and_units_are_scarce():
    with closing(SuperpositionLab()) as lab:
        assert lab.found == 5
        usual = lab.model.explained_variance(lab.X)
        assert lab.apply("k = 2").found < 5 and lab.model.explained_variance(lab.X) > usual
        assert lab.apply("Features are common").found < 5


def test_a_click_picks_the_token_beneath_it():
    with closing(FeatureLab(n_train=30)) as lab:
        lab.click("offered", index=3).click("picture", x=0.95, y=0.25, index=0)
        model, _ = lab.trained(512, 8)
        expected = model.transform(lab.tokens[lab.order[3], 2, 9][None])[0]
        np.testing.assert_allclose(lab.h, expected, atol=1e-4)
