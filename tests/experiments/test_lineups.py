import numpy as np
import pytest
from sklearn.decomposition import PCA

import mossae_lab as ml
from mossae_lab.experiments import lineups


@pytest.mark.parametrize("lineup", [lineups.reductions, lineups.feature_learners])
def test_every_method_has_nine_settings_and_works_on_a_tiny_set(lineup, monkeypatch):
    monkeypatch.setattr("mossae_lab.models.networks.training.MIN_STEPS", 40)
    data = {"digits": ml.load_dataset("digits").sample(80)}
    table = ml.compare(lineup(), data, [0], split=lineups.benchmark_split, cache=False)
    assert table.error.tolist() == [""] * len(table)
    assert (table.n_settings == 9).all()
    assert table.accuracy.min() > 0.35


def test_the_study_compares_at_one_dimension():
    study = lineups.fusion_study()
    assert study["PCA"].features.n_components == 320
    assert lineups.layers_for(320) == study["MOSSAE"].features.layer_sizes


@pytest.mark.parametrize(("shape", "columns"), [((50, 30), 20), ((50, 8), 8), ((6, 30), 5)])
def test_capped_gives_what_the_data_allows(shape, columns):
    X = np.random.default_rng(0).random(shape)
    assert lineups.Capped(PCA(), 20).fit_transform(X).shape == (len(X), columns)


def test_capped_learns_from_a_sample_and_places_every_row():
    capped = lineups.Capped(PCA(), 2, max_rows=10, random_state=0)
    assert capped.fit_transform(np.random.default_rng(0).random((50, 4))).shape == (50, 2)
    assert capped.reduction_.n_samples_ == 10
