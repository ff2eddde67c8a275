import numpy as np
import pytest
from sklearn.base import clone

import mossae_lab as ml
from mossae_lab.experiments import paper_claims
from mossae_lab.experiments.kernel_paper import FAR_KERNELS
from mossae_lab.experiments.paper_claims import CLAIMS
from mossae_lab.experiments.views import network_views


@pytest.mark.parametrize("claim", CLAIMS.values(), ids=CLAIMS)
def test_each_claim_is_fair_and_reaches_a_verdict(claim, monkeypatch):
    monkeypatch.setattr("mossae_lab.models.networks.training.MIN_STEPS", 20)
    claim.check_budget(12)
    found = claim.test(seeds=[0, 1], n_images=100, budget=0)
    assert not found.failures
    assert (found.evidence.low <= found.evidence.high).all()


def test_photos_train_on_two_fifths_and_each_is_tested_three_times():
    X, y = np.arange(200.0)[:, None], np.arange(200) // 100
    splits = [paper_claims.photo_split((X, y), seed) for seed in range(5)]
    for (pool, shown), (X_test, _) in splits:
        assert np.bincount(shown + 1).tolist() == [120, 40, 40]
        assert (pool[shown < 0] == X_test).all() and not np.isin(pool[shown >= 0], X_test).any()
    assert set(np.unique([test[0] for _, test in splits], return_counts=True)[1]) == {3}


def test_the_poor_scales_are_a_factor_of_four_from_the_default():
    (X, y), _ = paper_claims.scales.split(paper_claims.scales.load("clipart", 100), 0)
    poor = paper_claims.scales.methods["wavelet, default × 4"]
    default = ml.KernelELM("wavelet").fit(X[y >= 0], y[y >= 0])
    assert poor.scale == pytest.approx(4 * default.scale_, 1e-4)


def test_no_score_far_from_the_data_underflows():
    far = paper_claims.far
    train, (queries, _) = far.split(far.load(), 0)
    for model in FAR_KERNELS.values():
        assert clone(model).fit(*train).class_scores(queries).any(axis=1).all()


def test_cotraining_has_the_networks_columns_and_only_the_ceiling_sees_all_labels():
    columns = network_views(ml.load_dataset("clipart")[:2]).columns
    assert paper_claims.pool.methods["paper's rule"].classifier.views == columns
    rows = CLAIMS["cotraining-few"].test(seeds=[0, 1], n_images=100).results
    assert rows.n_labelled.tolist()[::2] == [pytest.approx(50, abs=2), rows.n_train[0]]
