import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from mossae_lab.maths import manifolds
from mossae_lab.maths.manifolds import smallest


@given(width=st.integers(12, 9000), k=st.integers(1, 12), levels=st.sampled_from([3, 10**9]))
def test_smallest_agrees_with_a_sort(width, k, levels):
    values = np.random.default_rng(width).integers(levels, size=(4, width))
    values[0, -1] = -1  # among the columns that fill no group
    columns = smallest(values, k)
    assert all(len(set(row)) == k for row in columns)
    assert_array_equal(np.sort(np.take_along_axis(values, columns, 1)), np.sort(values)[:, :k])


@pytest.mark.parametrize("island_size", [1, 7, 40])
def test_neighbours_found_in_parts_are_the_nearest_on_other_islands(island_size, monkeypatch):
    monkeypatch.setattr(manifolds, "BLOCK", 2 * 30 * 33)  # the last part has one column
    X, island = np.random.default_rng(0).normal(size=(100, 5)), np.arange(100) // island_size
    X[50] = X[51]
    distances = np.where(island[:, None] == island, np.inf, cdist(X, X))[25:55]
    columns, lengths = manifolds.nearest_outside(X, np.vecdot(X, X), island, 4, slice(25, 55))
    assert_allclose(np.sort(lengths), np.sort(distances)[:, :4], atol=1e-7)
    assert_allclose(np.take_along_axis(distances, columns, 1), lengths, atol=1e-7)


def test_bridges_between_lone_rows_make_the_minimum_spanning_tree():
    X = np.random.default_rng(0).normal(size=(300, 3))
    graph = manifolds.bridged(csr_array((300, 300)), X)
    tree = minimum_spanning_tree(cdist(X, X))
    assert_allclose(graph.toarray(), (tree + tree.T).toarray(), atol=1e-9)
