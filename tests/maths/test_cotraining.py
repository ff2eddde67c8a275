import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mossae_lab.maths import cotraining as maths

# Seven rows: each classifier's probabilities for classes 0, 1 and 2, in tenths.
OPINIONS = (
    np.array(
        [
            [[8, 1, 1], [7, 2, 1], [9, 1, 0]],  # 0 0 0
            [[3, 4, 3], [3, 4, 3], [3, 4, 3]],  # 1 1 1, without conviction
            [[1, 0, 9], [0, 1, 9], [5, 2, 3]],  # 2 2 0
            [[5, 4, 1], [5, 4, 1], [0, 10, 0]],  # 0 0 1, though 1 is likelier
            [[6, 2, 2], [1, 8, 1], [3, 3, 4]],  # 0 1 2
            [[1, 8, 1], [6, 3, 1], [2, 7, 1]],  # 1 0 1
            [[2, 2, 6], [6, 1, 3], [7, 1, 2]],  # 2 0 0
        ]
    ).swapaxes(0, 1)
    / 10
)


def test_majority_on_a_hand_worked_table():
    labels, votes, confidence = maths.majority(OPINIONS)
    assert labels.tolist() == [0, 1, 2, 0, 1, 1, 0]
    assert votes.tolist() == [3, 3, 2, 2, 1, 2, 2]
    assert confidence == pytest.approx(np.array([24, 12, 21, 10, 13, 18, 15]) / 30)


def test_likeliest_can_overrule_the_majority():
    labels, votes, confidence = maths.likeliest(OPINIONS.mean(axis=0), OPINIONS)
    assert (labels[3], votes[3], confidence[3]) == (1, 1, pytest.approx(0.6))


@pytest.mark.parametrize(
    ("share", "rows"),
    [(0, [0, 1]), (0.25, [0, 1, 2]), (0.5, [0, 1, 2, 5]), (1, [0, 1, 2, 3, 5, 6])],
)
def test_paper_rule_on_the_table(share, rows):
    assert np.flatnonzero(maths.paper_rule(maths.majority(OPINIONS), share)).tolist() == rows


@pytest.mark.parametrize(
    ("quotas", "rows"),
    [([1, 1, 1], [0, 2, 5]), ([2, 0, 0], [0, 6]), ([9, 9, 9], [0, 1, 2, 3, 5, 6])],
)
def test_balanced_rule_on_the_table(quotas, rows):
    assert np.flatnonzero(maths.balanced_rule(maths.majority(OPINIONS), quotas)).tolist() == rows


@given(st.integers(0, 1000), st.integers(2, 6))
def test_the_order_of_rows_and_of_classifiers_does_not_matter(seed, n_classes):
    rng = np.random.default_rng(seed)
    opinions, order = rng.dirichlet(np.ones(n_classes), (3, 40)), rng.permutation(40)
    ballot, shuffled = maths.majority(opinions), maths.majority(opinions[::-1, order])
    for rule, setting in ((maths.paper_rule, 0.5), (maths.balanced_rule, [3] * n_classes)):
        admitted = rule(ballot, setting)
        assert (admitted[order] == rule(shuffled, setting)).all()
        assert (ballot.votes[admitted] >= 2).all()


def shares(sizes, n_labelled):
    labels = np.repeat(range(len(sizes)), sizes)
    ballot = maths.Ballot(labels, np.full(len(labels), 3), np.ones(len(labels)))
    return maths.class_shares(ballot, len(sizes), n_labelled)


def test_shares_are_equal_until_chance_cannot_explain_the_sizes():
    assert shares([80, 100, 120], 15) == pytest.approx([1 / 3] * 3)
    assert shares([699, 99], 10**9) == pytest.approx([7 / 8, 1 / 8])
    assert 0.5 < shares([699, 99], 2)[0] < shares([699, 99], 10)[0] < 7 / 8
    assert shares([5], 1) == [1]
    assert (shares([50, 0], 4) > 0).all()


def test_trust_starts_at_three_pseudo_labels_a_label():
    assert [maths.trust(m, 10) for m in (0, 30, 140, 1020)] == [0, 0, 0.5, 0.9]
