import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mossae_lab.maths.manifolds import smallest


@given(width=st.integers(12, 9000), k=st.integers(1, 12), levels=st.sampled_from([3, 10**9]))
def test_smallest_agrees_with_a_sort(width, k, levels):
    values = np.random.default_rng(width).integers(levels, size=(4, width))
    values[0, -1] = -1  # among the columns that fill no group
    columns = smallest(values, k)
    assert all(len(set(row)) == k for row in columns)
    assert_array_equal(np.sort(np.take_along_axis(values, columns, 1)), np.sort(values)[:, :k])
