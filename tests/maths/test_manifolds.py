import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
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


def test_neighbours_found_in_parts_are_the_nearest_others(monkeypatch):
    monkeypatch.setattr(manifolds, "BLOCK", 2 * 30 * 33)  # the last part has one column
    X = np.random.default_rng(0).normal(size=(100, 5))
    X[50] = X[51]
    distances = (cdist(X, X) + np.diag([np.inf] * 100))[25:55]
    columns, lengths = manifolds.nearest_others(X, np.vecdot(X, X), slice(25, 55), 4)
    assert_allclose(np.sort(lengths), np.sort(distances)[:, :4], atol=1e-7)
    assert_allclose(np.take_along_axis(distances, columns, 1), lengths, atol=1e-7)
