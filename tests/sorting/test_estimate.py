import numpy as np

import mossae_lab as ml
from mossae_lab.experiments.labelling import random_order
from mossae_lab.sorting.estimate import cross_validate, fair_sample


def test_the_sample_stops_at_the_first_image_that_was_skipped():
    data = ml.load_dataset("digits")[:12]
    order, labels, left_out = random_order(data), data.labels, np.zeros(12, bool)
    labels[order[[2, 5]]], left_out[order[2]] = None, True
    assert fair_sample(data.labelled(labels)).tolist() == order[:2].tolist()
    assert fair_sample(data.labelled(labels), left_out).tolist() == order[[0, 1, 3, 4]].tolist()


def test_no_image_is_judged_by_a_model_that_saw_its_label():
    data = ml.load_dataset("digits")[:120]
    model = ml.ImageClassifier(ml.ColorTextureFeatures()).fit_features(data)
    features = model.transform(data)
    coins = data.labelled(np.random.default_rng(0).choice(["heads", "tails"], 120))
    features = np.random.default_rng(1).normal(size=features.shape).astype("f4") / 10
    P = model.fit_head(features, coins).head_proba(features)
    assert (P.argmax(1) == coins.y).mean() > 0.95  # it knows them by heart
    assert 0.35 < cross_validate(model, features, coins, fair_sample(coins)).mean() < 0.65
    np.testing.assert_array_equal(model.head_proba(features), P)
