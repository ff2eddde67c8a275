import tracemalloc

import numpy as np
import pytest
from pydiffmap.diffusion_map import DiffusionMap as TheirDiffusionMap
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_s_curve, make_swiss_roll
from sklearn.manifold import Isomap
from sklearn.utils.estimator_checks import parametrize_with_checks

from mossae_lab.baselines import DiffusionMap, LandmarkIsomap, StochasticProximityEmbedding
from mossae_lab.baselines.manifolds import connect
from mossae_lab.maths.manifolds import proximity_step

SPE = StochasticProximityEmbedding
ALL = [LandmarkIsomap, DiffusionMap, SPE]
CLOUD = np.random.default_rng(0).normal(size=(150, 5)) * [5, 4, 3, 2, 1]


def assert_same_but_for_signs(ours, theirs, tolerance=1e-6):
    np.testing.assert_allclose(ours * np.sign(np.sum(ours * theirs, 0)), theirs, atol=tolerance)


@parametrize_with_checks([LandmarkIsomap(), DiffusionMap(), SPE(n_steps=40)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_isomap_with_every_row_a_landmark_is_isomap():
    train, new = CLOUD[:120], CLOUD[120:]
    ours, theirs = LandmarkIsomap(3, n_neighbors=7), Isomap(n_components=3, n_neighbors=7)
    assert_same_but_for_signs(ours.fit_transform(train), theirs.fit_transform(train))
    assert_same_but_for_signs(ours.transform(new), theirs.transform(new))


def test_isomap_bridges_islands_by_their_shortest_gaps():
    line = np.array([0, 1, 10, 11, 100, 101, 110, 111, 111.0])[:, None]
    embedding = LandmarkIsomap(1, n_neighbors=1).fit_transform(line)
    np.testing.assert_allclose(pdist(embedding), pdist(line), atol=1e-5)


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_the_diffusion_map_is_pydiffmaps(alpha):
    ours = DiffusionMap(3, gamma=0.02, alpha=alpha, t=1).fit(CLOUD[:120])
    epsilon = 1 / (4 * 0.02)
    theirs = TheirDiffusionMap.from_sklearn(alpha=alpha, k=120, epsilon=epsilon, n_evecs=3)
    theirs.fit(CLOUD[:120])
    np.testing.assert_allclose(ours.eigenvalues_, 1 + epsilon * theirs.evals)
    placed = [model.transform(CLOUD[120:]) for model in (ours, theirs)]  # they differ in scale
    assert_same_but_for_signs(*(Y / np.linalg.norm(Y, axis=0) for Y in placed))


def test_distance_in_the_map_is_the_diffusion_distance():
    X = CLOUD[:20]
    kernel = np.exp(-0.05 * cdist(X, X, "sqeuclidean"))
    walk, stationary = kernel / kernel.sum(1, keepdims=True), kernel.sum(1) / kernel.sum()
    embedding = DiffusionMap(19, gamma=0.05, alpha=0, t=2).fit_transform(X)
    np.testing.assert_allclose(pdist(embedding), pdist(walk @ walk / np.sqrt(stationary)))


def test_a_nudge_by_hand():
    Y = np.array([[3.0, 3, 3], [4, 4, 4]])  # three rows, each 5 from the pivot
    proximity_step(Y, np.zeros(2), np.array([1.0, 15, 4.5]), rate=0.5, cutoff=2)
    # The near pair attracts, the far pair that is too close repels, and the other is left alone.
    np.testing.assert_allclose(Y, [[1.8, 6, 3], [2.4, 8, 4]], rtol=1e-5)


def test_spe_recovers_a_plane_in_ten_dimensions():
    plane = CLOUD[:, :2] @ np.linalg.qr(np.random.default_rng(1).normal(size=(10, 2)))[0].T
    embedding = SPE(2, n_landmarks=50, random_state=0).fit(plane[:100]).transform(plane)
    np.testing.assert_allclose(pdist(embedding), pdist(plane), atol=1e-3)


@pytest.mark.parametrize(
    ("model", "make"),
    [
        (LandmarkIsomap(2, n_landmarks=30), make_swiss_roll),
        (DiffusionMap(2, gamma=0.5), make_swiss_roll),
        (SPE(2, neighborhood=0.1, n_steps=8000), make_s_curve),
    ],
)
def test_unseen_rows_of_a_curled_sheet_are_laid_flat(model, make):
    X, along = make(1200, random_state=0)
    flat = model.set_params(random_state=0).fit(X[:1000]).transform(X[1000:])
    lengthwise = flat @ np.linalg.lstsq(flat - flat.mean(0), along[1000:])[0]
    assert spearmanr(lengthwise, along[1000:]).statistic > 0.98


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("dtype", ["f", "d"])
@pytest.mark.parametrize("X", [np.ones((30, 4)), CLOUD[:3].repeat(20, 0), CLOUD[:5], np.eye(40)])
def test_degenerate_rows_and_far_queries_stay_finite(kind, dtype, X):
    model = kind(3, random_state=0)
    assert np.isfinite(model.fit_transform(X.astype(dtype))).all()
    assert np.isfinite(model.transform(X.astype(dtype) + 1e4)).all()


@pytest.mark.parametrize("kind", ALL)
def test_a_large_offset_changes_no_distance(kind):
    X = CLOUD.astype("f")
    near, far = (pdist(kind(random_state=0).fit_transform(X + shift)) for shift in (0, 1e4))
    np.testing.assert_allclose(far, near, atol=0.01 * near.max())


@pytest.mark.parametrize("kind", ALL)
def test_more_components_than_rows_names_the_numbers(kind):
    with pytest.raises(ValueError, match="n_components=9 .* 5 rows"):
        kind(9).fit(CLOUD[:5])


@pytest.mark.parametrize("model", [LandmarkIsomap(), DiffusionMap(), SPE(n_steps=40)])
def test_no_matrix_of_all_pairs_is_made(model):
    X = np.random.default_rng(0).random((8000, 3), "f")
    tracemalloc.start()
    model.set_params(n_landmarks=20).fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 8000**2 / 3


def test_links_between_lone_rows_make_the_minimum_spanning_tree():
    X = np.random.default_rng(0).normal(size=(60, 3))
    tree = minimum_spanning_tree(cdist(X, X))
    graph = connect(csr_array((60, 60)), X)
    np.testing.assert_allclose(graph.toarray(), (tree + tree.T).toarray(), atol=1e-9)
