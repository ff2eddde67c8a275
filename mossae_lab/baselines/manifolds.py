"""Three non-linear reductions that learn from landmark rows, and can place any new row."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths import manifolds as maths
from mossae_lab.maths.activations import softmax
from mossae_lab.parallel import one_blas_thread, slices
from mossae_lab.parameters import PREFER_FLOAT32, require, require_count, seeded
from mossae_lab.progress import progress


class _LandmarkReduction(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Checks and centres the rows, draws the landmarks, and transforms in blocks."""

    n_components: int
    n_landmarks: int
    random_state: Any
    reference_: np.ndarray  # the centred rows from which `transform` measures

    def _prepare(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, ensure_min_samples=2)
        require_count("n_components", self.n_components)
        require_count("n_landmarks", self.n_landmarks, least=2)
        landmarks = seeded(self.random_state).permutation(len(rows))[: self.n_landmarks]
        if self.n_components >= len(landmarks):
            raise ValueError(
                f"n_components={self.n_components} needs more than that many landmarks, but there "
                f"are {len(rows)} rows and n_landmarks={self.n_landmarks}. Ask for at most "
                f"{len(landmarks) - 1} components."
            )
        self.mean_ = rows.mean(axis=0, dtype=float).astype(rows.dtype)
        return rows - self.mean_, np.sort(landmarks)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The coordinates of any rows, (n, n_components)."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, reset=False)
        blocks = slices(len(rows), 2048)
        placed = [
            self._place(rows[block] - self.mean_)
            for block in progress(blocks, "Placing rows", len(blocks))
        ]
        return np.concatenate(placed, dtype=rows.dtype)

    def _place(self, rows: np.ndarray) -> np.ndarray:
        """The coordinates of centred rows."""
        raise NotImplementedError

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        return self.n_components


def neighbour_graph(X: np.ndarray, k: int) -> csr_array:
    """The undirected graph that joins each row to its k nearest, weighted by distance."""
    lengths, columns = _search(X, k).kneighbors()
    return _graph(np.repeat(np.arange(len(X)), k), columns.ravel(), lengths.ravel(), len(X))


def connect(graph: csr_array, X: np.ndarray) -> csr_array:
    """The graph, with each component linked to its nearest row outside until one is left."""
    while (found := connected_components(graph))[0] > 1:
        count, component = found
        smaller = np.delete(np.arange(count), np.bincount(component).argmax())
        links = [_shortest_link(X, component == number) for number in smaller]
        starts, ends, lengths = map(np.array, zip(*links, strict=True))
        graph = graph.maximum(_graph(starts, ends, lengths, len(X)))
    return graph


def _shortest_link(X: np.ndarray, is_inside: np.ndarray) -> tuple[int, int, float]:
    inside, outside = np.flatnonzero(is_inside), np.flatnonzero(~is_inside)
    nearest, lengths = pairwise_distances_argmin_min(X[inside], X[outside])
    best = lengths.argmin()
    return inside[best], outside[nearest[best]], lengths[best]


def _search(X: np.ndarray, k: int) -> NearestNeighbors:
    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X)


def _graph(starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray, n: int) -> csr_array:
    lengths = np.maximum(lengths.astype(float), 1e-300)  # a length of 0 would be no edge
    graph = csr_array((lengths, (starts, ends)), shape=(n, n))
    return graph.maximum(graph.T)


class LandmarkIsomap(_LandmarkReduction):
    """Keeps the distances along the data: shortest paths through a graph of neighbours.

    Paths are found only from the landmarks, so memory is n × n_landmarks. With every row a
    landmark this is Isomap. The graph's components are joined by their shortest links.

    Parameters
    ----------
    n_components, n_neighbors, n_landmarks : int
        More neighbours or landmarks than rows means all of them.
    random_state : int, optional

    Attributes
    ----------
    landmarks_ : array (m,)
        Their row numbers.
    geodesics_ : array (n, m)
        The path lengths from each training row to each landmark.

    References
    ----------
    de Silva and Tenenbaum (2003), Global versus local methods in nonlinear dimensionality
    reduction.

    Examples
    --------
    >>> bend = np.array([[0, 0], [1, 0], [2, 0], [2, 1.5], [2, 3.5]])
    >>> LandmarkIsomap(1, n_neighbors=1).fit_transform(bend).round(1).ravel().tolist()
    [-2.4, -1.4, -0.4, 1.1, 3.1]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_neighbors: int = 10,
        n_landmarks: int = 400,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require_count("n_neighbors", self.n_neighbors)
        rows, self.landmarks_ = self._prepare(X)
        graph = connect(neighbour_graph(rows, min(self.n_neighbors, len(rows) - 1)), rows)
        paths = dijkstra(graph, indices=self.landmarks_)
        self.reference_, self.geodesics_ = rows, np.ascontiguousarray(paths.T, rows.dtype)
        with one_blas_thread(len(paths)):
            self.mean_square_, self.projection_ = maths.triangulation(
                paths[:, self.landmarks_] ** 2, self.n_components
            )
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> np.ndarray:
        """As ``fit`` and then ``transform``, without a second search for neighbours."""
        return self.fit(X)._triangulate(self.geodesics_).astype(self.reference_.dtype)

    def _place(self, rows: np.ndarray) -> np.ndarray:
        search = _search(self.reference_, min(self.n_neighbors, len(self.reference_)))
        lengths, columns = search.kneighbors(rows)
        paths = np.full((len(rows), len(self.landmarks_)), np.inf, self.geodesics_.dtype)
        for neighbour, length in zip(columns.T, lengths.T, strict=True):
            np.minimum(paths, length[:, None] + self.geodesics_[neighbour], out=paths)
        return self._triangulate(paths)

    def _triangulate(self, paths: np.ndarray) -> np.ndarray:
        return (paths**2 - self.mean_square_) @ self.projection_


class DiffusionMap(_LandmarkReduction):
    """Puts rows close together when random walks from them end up in the same places.

    The walk is over the landmarks, with the kernel exp(−γ‖x − y‖²). A row's coordinates are
    λᵗ ψ(x) for the walk's slowest modes, where ψ(x) is found from one step of the walk from x.

    Parameters
    ----------
    n_components, n_landmarks : int
    gamma : float, optional
        By default ½ over the mean squared distance, which suits images. To unroll a thin
        manifold, make the kernel narrower than the gaps between its folds.
    alpha : float
        0 lets the density of the rows steer the walk; 1 leaves only their geometry.
    t : float
        The length of the walk. Longer walks shrink the later coordinates.
    random_state : int, optional

    Attributes
    ----------
    gamma_ : float
    eigenvalues_, eigenvectors_ : arrays (n_components,) and (m, n_components)

    References
    ----------
    Coifman and Lafon (2006), Diffusion maps.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        gamma: float | None = None,
        alpha: float = 1.0,
        t: float = 0.5,
        n_landmarks: int = 500,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.alpha = alpha
        self.t = t
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require("gamma", self.gamma, self.gamma is None or self.gamma > 0, "above 0, or None")
        require("alpha", self.alpha, 0 <= self.alpha <= 1, "from 0 to 1")
        require("t", self.t, self.t >= 0, "0 or more")
        rows, landmarks = self._prepare(X)
        self.reference_ = rows[landmarks]
        squares = maths.squared_distances(self.reference_, self.reference_)
        np.fill_diagonal(squares, 0)
        self.gamma_ = float(self.gamma or 0.5 / (squares.mean() or 1))
        with one_blas_thread(self.n_landmarks):
            self.weights_, self.eigenvalues_, self.eigenvectors_ = maths.diffusion_modes(
                np.exp(-self.gamma_ * squares), self.alpha, self.n_components
            )
        return self

    def _place(self, rows: np.ndarray) -> np.ndarray:
        squares = maths.squared_distances(rows, self.reference_)
        # As a softmax, the step is defined even for a row so far away that the kernel underflows.
        step = softmax(np.log(self.weights_) - self.gamma_ * squares)
        return step @ self.eigenvectors_ * maths.power(self.eigenvalues_, self.t - 1)


class StochasticProximityEmbedding(_LandmarkReduction):
    """Keeps distances by small steps: each row moves towards its true distance from a random pivot.

    The landmarks arrange themselves so. Any other row starts at its nearest landmark and gets the
    same steps while the landmarks stay still.

    Parameters
    ----------
    n_components, n_landmarks : int
    neighborhood : float
        The share of pairs, nearest first, whose distance is kept. The others are only kept from
        coming too close, so a small share unrolls a manifold and 1 is metric scaling.
    n_steps : int
        Pivots for the landmarks. Other rows get a quarter as many, as they start nearby.
    random_state : int, optional

    Attributes
    ----------
    embedding_ : array (m, n_components)
        Where the landmarks lie.
    cutoff_ : float
        The longest distance that is kept.

    References
    ----------
    Agrafiotis (2003), Stochastic proximity embedding; with the pivot rule of Rassokhin and
    Agrafiotis (2003), A modified update rule for stochastic proximity embedding.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        neighborhood: float = 1.0,
        n_steps: int = 3000,
        n_landmarks: int = 500,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.neighborhood = neighborhood
        self.n_steps = n_steps
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require("neighborhood", self.neighborhood, 0 < self.neighborhood <= 1, "a share in (0, 1]")
        require_count("n_steps", self.n_steps, least=4)
        rows, landmarks = self._prepare(X)
        rng, m = seeded(self.random_state), len(landmarks)
        self.reference_ = rows[landmarks]
        targets = np.sqrt(maths.squared_distances(self.reference_, self.reference_))
        self.cutoff_ = np.inf
        if self.neighborhood < 1:
            self.cutoff_ = float(np.quantile(targets, self.neighborhood))
        pivots = np.concatenate([rng.permutation(m) for _ in range(0, self.n_steps, m)])
        spread = targets.mean() / np.sqrt(2 * self.n_components)
        Y = rng.normal(0, spread, (self.n_components, m)).astype(rows.dtype)
        steps = zip(pivots, np.linspace(1, 0, self.n_steps).tolist(), strict=False)
        for pivot, rate in progress(steps, "Embedding", self.n_steps):
            maths.proximity_step(Y, Y[:, pivot], targets[pivot], rate, self.cutoff_)
        self.embedding_, self.pivots_ = Y.T.copy(), pivots[: self.n_steps // 4]
        return self

    def _place(self, rows: np.ndarray) -> np.ndarray:
        squares = maths.squared_distances(rows, self.reference_)
        Y = self.embedding_[squares.argmin(axis=1)].T.copy()
        targets = np.sqrt(squares.T, order="C")
        rates = np.linspace(1, 0, len(self.pivots_)).tolist()
        for pivot, rate in zip(self.pivots_, rates, strict=True):
            maths.proximity_step(Y, self.embedding_[pivot], targets[pivot], rate, self.cutoff_)
        return Y.T
