"""The verdicts, against worked values and in simulations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from mossae_lab.data.splitting import fold_rows
from mossae_lab.experiments.evidence import ALL_SETS, ERROR_RATE, jointly, weigh

PAIR = [("a", "b")]
ALARMS = ["holds", "contradicted"]


def rows(errors, dataset="d", n_train=300, n_test=100, **columns):
    """A comparison in which each method gets its first few test images wrong."""
    return pd.DataFrame(
        {"dataset": dataset, "method": method, "seed": seed, "accuracy": 1 - count / n_test}
        | {"n_train": n_train, "n_test": n_test, "mistakes": list(range(count))}
        for method, counts in errors.items()
        for seed, count in enumerate(counts)
    ).assign(**columns)


def test_a_hand_worked_interval_whatever_the_order_of_the_rows():
    table = rows({"a": [10, 20, 30], "b": [11, 22, 36]}, n_tested=200)
    (found,) = weigh(table.sample(frac=1, random_state=0), PAIR).itertuples()
    splits, images = 7e-4 / 3, (0.03 * 200 + 1) / 200**2
    reach = np.sqrt(4.302653**2 * splits + 1.959964**2 * images)
    assert (found.low, found.difference, found.high) == pytest.approx(0.03 + reach * np.r_[-1:2])


def test_repeating_one_lucky_test_set_proves_nothing():
    assert weigh(rows({"a": [10] * 50, "b": [12] * 50}), PAIR).verdict[0] == "no clear difference"
    assert weigh(rows({"a": [10] * 2, "b": [25] * 2}), PAIR).verdict[0] == "holds"


def test_sets_that_are_unclear_alone_can_be_clear_together():
    table = pd.concat([rows({"a": [10, 10], "b": [13, 13]}, name) for name in "wxyz"])
    found = weigh(table, PAIR).set_index("dataset")
    assert found.verdict.tolist() == ["no clear difference"] * 4 + ["holds"]
    assert found.high[ALL_SETS] - 0.03 == pytest.approx((found.high["w"] - 0.03) / 2)


def test_a_tie_needs_enough_images_and_keeps_to_its_margin():
    level = {"a": [10] * 5, "b": [10] * 5}
    assert weigh(rows(level, n_test=50), PAIR).verdict[0] == "no clear difference"
    assert weigh(rows(level, n_test=500), PAIR).verdict[0] == "tie"
    assert weigh(rows(level, n_test=500), PAIR, margin=0.001).verdict[0] == "no clear difference"


def test_times_are_compared_as_ratios():
    table = rows({"a": [0] * 3, "b": [0] * 3}, reduction_time=[1, 2, 3, 7, 14, 21])
    table["classification_time"] = [1, 2, 3, 1, 2, 3]
    assert weigh(table, PAIR, "total_time").difference[0] == pytest.approx(2)
    assert weigh(table, [("b", "a")], "reduction_time").verdict[0] == "contradicted"
    assert weigh(table, PAIR, "classification_time").verdict[0] == "tie"


def test_a_rival_that_failed_is_not_beaten():
    good = rows({"a": [0, 0, 0], "b": [50, 50, 50]})
    bad = good.assign(dataset="e", accuracy=good.accuracy.where(good.index != 4))
    assert weigh(pd.concat([good, bad]), PAIR).verdict.tolist() == ["holds", *["not tested"] * 2]


def test_a_claim_is_as_weak_as_its_weakest_pair():
    assert jointly(["holds", "holds"]) == "holds"
    assert jointly(["holds", "no clear difference"]) == "no clear difference"
    assert jointly(["holds", "no clear difference", "tie"]) == "tie"
    assert jointly(["holds", "not tested"]) == "not tested"
    assert jointly(["no clear difference", "contradicted", "not tested"]) == "contradicted"


def simulate(rng, seeds, one_test_set, lead=0.0, n_methods=2, n=240, n_test=60):
    """Nearest-mean classifiers on a fresh set, each with its own five features.

    The features are alike, so the methods are truly equal, but for the first one's ``lead``.
    """
    y = np.arange(n) % 2
    strength = 0.6 + lead * (np.arange(n_methods) == 0)
    X = rng.normal(size=(n_methods, n, 5)) + np.multiply.outer(strength, y)[..., None]
    found, tested = [], set()
    for seed in range(seeds):
        order = rng.permutation(n)
        if one_test_set:
            order = np.r_[:n_test, order[order >= n_test]][:-20]
        test, train = order[:n_test], order[n_test:]
        tested |= set(test)
        for method, x in enumerate(X):
            zero, one = (x[train[y[train] == label]].mean(axis=0) for label in (0, 1))
            wrong = ((x[test] - (zero + one) / 2) @ (one - zero) > 0) != y[test]
            found.append(("d", method, seed, 1 - wrong.mean(), np.flatnonzero(wrong), len(train)))
    columns = ["dataset", "method", "seed", "accuracy", "mistakes", "n_train"]
    table = pd.DataFrame(found, columns=columns).assign(n_test=n_test, n_tested=len(tested))
    return weigh(table, [(0, rival) for rival in range(1, n_methods)])


@pytest.mark.parametrize(
    "design",
    [(2, True), (3, False), (15, False), (15, True), (5, True, 0, 4)],
    ids=["two seeds", "few splits", "many splits", "one test set", "three rivals"],
)
def test_false_alarms_are_no_commoner_than_stated(design):
    rng = np.random.default_rng(0)
    trials = [simulate(rng, *design) for _ in range(200)]
    alarms = sum(found.verdict.isin(ALARMS).any() for found in trials)
    assert alarms <= ERROR_RATE * len(trials)
    if design[0] == 15:  # the simulation is one that fools a plain t-test
        plain = [stats.ttest_1samp(found.differences[0], 0).pvalue < 0.05 for found in trials]
        assert np.mean(plain) > 0.2


def cross_validate(rng, best_accuracies, correlation=0.5, learner="mean", seeds=10, n=1000):
    """Two classifiers on a fresh set, in five folds: the evidence, and how often they disagree.

    Each sees its own five features, whose noise has this ``correlation`` with the other's, and on
    which no classifier can beat its entry in ``best_accuracies``.
    """
    y = np.arange(n) % 2
    shared, own = rng.normal(size=(n, 5)), rng.normal(size=(2, n, 5))
    gaps = 2 * stats.norm.ppf(best_accuracies) / np.sqrt(5)
    noise = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    found, wrongs = [], []
    for seed in range(seeds):
        train, test = fold_rows(y, np.arange(n), seed)
        for method, x in enumerate(noise + np.multiply.outer(gaps, y)[..., None]):
            if learner == "neighbour":  # it depends on single training rows, as a mean does not
                centres, labels = x[train], y[train]
            else:
                centres, labels = [x[train[y[train] == c]].mean(axis=0) for c in (0, 1)], y[:2]
            wrongs.append(labels[cdist(x[test], centres).argmin(axis=1)] != y[test])
            found.append(("d", method, seed, 1 - wrongs[-1].mean(), np.flatnonzero(wrongs[-1])))
    table = pd.DataFrame(found, columns=["dataset", "method", "seed", "accuracy", "mistakes"])
    table = table.assign(n_train=len(train), n_test=len(test), n_tested=n)
    disagreement = np.mean(np.not_equal(wrongs[::2], wrongs[1::2]))
    return weigh(table, [(0, 1)]).assign(disagreement=disagreement)


def experiments(*design, count=100, **more):
    rng = np.random.default_rng(1)
    return pd.concat(cross_validate(rng, *design, **more) for _ in range(count))


def test_a_lead_of_five_points_on_a_thousand_images_is_found_four_times_in_five():
    """The methods disagree on a sixth of the images. With more, a lead is harder to see."""
    found = experiments((0.90, 0.85), count=200)
    assert found.difference.mean() == pytest.approx(0.05, abs=0.003)
    assert found.disagreement.mean() == pytest.approx(1 / 6, abs=0.01)
    assert (found.verdict == "holds").mean() >= 0.8


@pytest.mark.parametrize("learner", ["mean", "neighbour"])
def test_equal_methods_on_a_thousand_images_raise_few_false_alarms(learner):
    assert experiments((0.85, 0.85), learner=learner).verdict.isin(ALARMS).sum() <= 5


def test_a_tie_is_mostly_found_between_like_methods_and_seldom_at_the_margin():
    assert (experiments((0.95, 0.95), 0.95, count=40).verdict == "tie").mean() > 0.5
    assert (experiments((0.96, 0.94), 0.95, count=40).verdict == "tie").mean() <= 0.05
