import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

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


def graph_of(points):
    return maths.neighbour_graph(cdist(points, points, "sqeuclidean"))


def clusters(sizes):
    """Each row's cluster, and the graph of clusters that are far apart."""
    y = np.repeat(range(len(sizes)), sizes)
    return y, graph_of(np.random.default_rng(0).normal(size=(len(y), 5)) + 20 * y[:, None])


def test_the_graph_is_scikit_learns_with_more_weight_on_mutual_links():
    points = np.random.default_rng(0).random((40, 3))
    links = kneighbors_graph(points, 10).toarray()
    expected = normalize(links * links.T + 0.1 * links, "l1")
    assert graph_of(points).toarray() == pytest.approx(expected)


def test_spreading_tends_to_the_solution_of_its_linear_system():
    rng = np.random.default_rng(0)
    graph, belief = graph_of(rng.random((30, 2))), rng.dirichlet(np.ones(3), 30)
    limit = np.linalg.solve(np.eye(30) - 0.85 * graph.toarray(), 0.15 * belief)
    assert maths.spread(belief, graph, 200) == pytest.approx(limit)


def test_agreement_among_three_rows():
    assert maths.agreement(np.array([0, 0, 1]), graph_of(np.eye(3))).tolist() == [0.5, 0.5, 0]


def test_equal_classes_moves_the_least_sure_rows():
    p = np.array([0.95, 0.9, 0.7, 0.6])
    assert maths.equal_classes(np.c_[p, 1 - p]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("sizes", [[400, 20], [140, 20, 140, 20], [60, 60, 60]])
def test_shares_follow_the_clusters_though_a_fifth_of_the_guesses_are_wrong(sizes):
    (y, graph), rng = clusters(sizes), np.random.default_rng(1)
    guesses = np.where(rng.random(len(y)) < 0.2, (y + 1) % len(sizes), y)
    shares = maths.class_shares(np.eye(len(sizes))[guesses], graph)
    assert shares == pytest.approx(np.divide(sizes, len(y)), abs=0.02)


def test_a_round_admits_no_row_that_its_neighbours_contradict():
    y, graph = clusters([30, 30])
    opinions = np.tile(np.eye(2)[np.r_[1, y[1:]]], (3, 1, 1))
    for some in (opinions, opinions[:1]):
        ballot, admitted = maths.balanced_round(some, some[0], graph, [60, 60])
        assert (ballot.labels == y).all() and np.flatnonzero(~admitted).tolist() == [0]


def test_trust_starts_at_three_pseudo_labels_a_label():
    assert [maths.trust(m, 10) for m in (0, 30, 140, 1020)] == [0, 0, 0.5, 0.9]
