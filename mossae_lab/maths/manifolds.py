"""The steps of three reductions that keep distances: along a graph, by a random walk, or direct."""

from functools import partial

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from mossae_lab.maths.tiles import on_all_cores, slices

BLOCK = 2**22  # distances held at once
ROWS = 256  # the fewest for which a matrix product runs at full speed
GROUP = 32  # columns that are passed over together if none of them is near


def squared_distances(
    X: np.ndarray, Y: np.ndarray, Y_squares: np.ndarray | None = None
) -> np.ndarray:
    """‖x − y‖² = ‖x‖² − 2x·y + ‖y‖², which is accurate for centred rows."""
    squares = (-2 * X) @ Y.T
    squares += np.vecdot(Y, Y) if Y_squares is None else Y_squares
    squares += np.vecdot(X, X)[:, None]
    return np.maximum(squares, 0, out=squares)


def blocks(n: int, width: int) -> list[slice]:
    """Slices of n rows, each small enough for a matrix of that width."""
    return slices(n, max(BLOCK // width, ROWS))


def smallest(values: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k smallest values."""
    n, width = values.shape
    n_groups = width // GROUP
    if n_groups < 4 * k:
        return np.argpartition(values, k - 1, axis=1)[:, :k].copy()
    # They lie in the k groups with the smallest minima, or in the columns left over.
    minima = values[:, : GROUP * n_groups].reshape(n, GROUP, n_groups).min(axis=1)
    members = smallest(minima, k)[:, :, None] + n_groups * np.arange(GROUP)
    left_over = np.tile(np.arange(GROUP * n_groups, width), (n, 1))
    columns = np.hstack([members.reshape(n, -1), left_over])
    return np.take_along_axis(columns, smallest(np.take_along_axis(values, columns, 1), k), 1)


def nearest(squares: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's k smallest squared distances, and those distances."""
    columns = smallest(squares, k)
    return columns, np.sqrt(np.take_along_axis(squares, columns, axis=1))


def nearest_outside(
    X: np.ndarray, X_squares: np.ndarray, island: np.ndarray, k: int, rows: slice
) -> tuple[np.ndarray, np.ndarray]:
    """``nearest`` for some rows of X, among those on other islands. ``island`` is sorted."""
    firsts, ends = (island.searchsorted(island[rows], side) for side in ("left", "right"))
    doubled, columns, values = -2 * X[rows], [], []
    for part in slices(len(X), BLOCK // 2 // len(doubled)):  # a cache's worth at a time
        squares = doubled @ X[part].T  # ‖x‖² moves no rank, so it is added last
        squares += X_squares[part]
        for i in np.flatnonzero((ends > part.start) & (firsts < part.stop)):
            squares[i, max(firsts[i] - part.start, 0) : ends[i] - part.start] = np.inf
        best = smallest(squares, min(k, squares.shape[1]))
        columns.append(best + part.start)
        values.append(np.take_along_axis(squares, best, axis=1))
    best, lengths = nearest(np.maximum(np.hstack(values) + X_squares[rows, None], 0), k)
    return np.take_along_axis(np.hstack(columns), best, axis=1), lengths


def graph_of(rows: np.ndarray, columns: np.ndarray, lengths: np.ndarray, n: int) -> csr_array:
    """The undirected graph with these edges."""
    lengths = np.maximum(lengths.astype(float), 1e-300)  # a length of 0 would be no edge
    graph = csr_array((lengths.ravel(), (rows.ravel(), columns.ravel())), shape=(n, n))
    return graph.maximum(graph.T)


def bridged(graph: csr_array, X: np.ndarray) -> csr_array:
    """Join each island of the graph to its nearest row outside, until one island is left."""
    while (found := connected_components(graph))[0] > 1:
        # The largest island goes last, and looks for no bridge: the others will reach it.
        sizes = np.bincount(found[1])
        ranks = sizes.argsort().argsort()[found[1]]
        order = np.argsort(ranks, kind="stable")
        island, Y = ranks[order], X[order]
        search = partial(nearest_outside, Y, np.vecdot(Y, Y), island, 1)
        links = on_all_cores(search, slices(len(X) - sizes.max(), ROWS))
        columns, lengths = (np.concatenate(part).ravel() for part in zip(*links, strict=True))
        by_length = np.argsort(lengths)
        # The last block may run on into the largest island, whose bridge is dropped.
        best = by_length[np.unique(island[by_length], return_index=True)[1]][: len(sizes) - 1]
        graph = graph.maximum(graph_of(order[best], order[columns[best]], lengths[best], len(X)))
    return graph


def top_eigenvectors(symmetric: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest eigenvalues, largest first, and their vectors. Rounding noise counts as 0."""
    n = len(symmetric)
    values, vectors = eigh(symmetric, subset_by_index=(n - k, n - 1), check_finite=False)
    if len(values) < k:  # LAPACK's subset search can lose its way among equal eigenvalues
        values, vectors = eigh(symmetric, driver="evd")
    values, vectors = values[::-1][:k], vectors[:, ::-1][:, :k]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(k)])
    return np.where(
        values > 10 * np.finfo(values.dtype).eps * values[0], values, 0
    ), vectors * signs


def power(values: np.ndarray, exponent: float) -> np.ndarray:
    """λᵖ, and 0 where λ is 0."""
    return np.power(values, exponent, out=np.zeros_like(values), where=values > 0)


def triangulation(squares: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Classical scaling of landmarks with squared distances Δ, as a map for any row.

    With V Λ Vᵀ = −½ H Δ H, where H centres, a row whose squared distances to the landmarks are δ
    lies at (δ − mean Δ) P, with P = −½ V Λ^(−½). Returns mean Δ and P.
    """
    mean = squares.mean(axis=0)
    values, vectors = top_eigenvectors(-(squares - mean - mean[:, None] + mean.mean()) / 2, k)
    return mean, -vectors * power(values, -0.5) / 2


def diffusion_modes(
    kernel: np.ndarray, alpha: float, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slowest modes of the walk that steps from i to j in proportion to Kᵢⱼ wⱼ.

    wⱼ = (Σᵢ Kᵢⱼ)^(−α) discounts crowded places. Returns w, the k eigenvalues after the first, and
    their eigenvectors ψ, which have unit variance under the walk's stationary distribution π.
    """
    weights = kernel.sum(axis=0) ** -alpha
    degrees = weights * (kernel @ weights)
    scale, root_pi = weights / np.sqrt(degrees), np.sqrt(degrees / degrees.sum())
    # The walk is similar to this symmetric matrix, from which the constant mode is taken out.
    values, vectors = top_eigenvectors(
        scale[:, None] * kernel * scale - np.outer(root_pi, root_pi), k
    )
    return weights, values, vectors / root_pi[:, None]


def proximity_step(
    Y: np.ndarray, pivot: np.ndarray, targets: np.ndarray, rate: float, cutoff: float
) -> None:
    """Move each column y of Y, in place, towards its true distance r from the pivot p.

    y ← y + λ (r − d)/d (y − p), where d = ‖y − p‖. A pair with r past the cutoff only repels.
    """
    gaps = Y - pivot[:, None]
    distances = np.sqrt(np.einsum("kn,kn->n", gaps, gaps))
    errors = targets - distances
    errors[(targets > cutoff) & (errors < 0)] = 0
    gaps *= rate * errors / (distances + 1e-30 + 1e-6 * targets)
    Y += gaps
