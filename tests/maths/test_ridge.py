import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from mossae_lab.maths import ridge

K = rbf_kernel(np.random.default_rng(0).normal(size=(12, 3)))
T = np.eye(3)[np.arange(12) % 3]


def refitted(C):
    oracle = KernelRidge(alpha=1 / C, kernel="precomputed")
    others = ~np.eye(len(K), dtype=bool)
    return np.vstack([oracle.fit(K[o][:, o], T[o]).predict(K[~o][:, o]) for o in others])


def test_a_hand_worked_solution():
    A, L = ridge.solve(np.array([[1.0, 1], [1, 1]]), np.eye(2), C=1)
    np.testing.assert_allclose(A, np.array([[2, -1], [-1, 2]]) / 3)
    np.testing.assert_allclose(np.tril(L) @ np.tril(L).T, [[2, 1], [1, 2]])


def test_leave_one_out_equals_refitting_without_each_row():
    Cs = np.array([0.3, 50])
    for C, A, scores in zip(Cs, *ridge.leave_one_out(K, T, Cs), strict=True):
        np.testing.assert_allclose((K + np.eye(12) / C) @ A, T, atol=1e-10)
        np.testing.assert_allclose(scores, refitted(C), atol=1e-10)


@pytest.mark.parametrize("n", [1, 5, 12])
def test_the_last_rows_are_left_out_by_the_factor_alone(n):
    A, L = ridge.solve(K.copy(), T, 7)
    np.testing.assert_allclose(ridge.leave_last_out(L, A, T, n), refitted(7)[-n:], atol=1e-10)
