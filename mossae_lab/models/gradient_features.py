"""Two hand-made features, both histograms of the directions of edges. They take ``data.images``."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from skimage.feature import SIFT, hog
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.pixels import resize_all
from mossae_lab.maths.manifolds import squared_distances
from mossae_lab.maths.sift import dense_sift, unit_length
from mossae_lab.models.images.image_input import image_array
from mossae_lab.parallel import slices
from mossae_lab.parameters import require, require_count, require_flag, seeded
from mossae_lab.progress import progress

LARGEST_DENSE = 128  # pixels on the shorter side, up to which keypoints are too few
SIDE = 8  # dense descriptors along each side


def _grey(images: ArrayLike) -> np.ndarray:
    return resize_all(image_array(images, least_side=2), None, color=False)


class HOGFeatures(TransformerMixin, BaseEstimator):
    """Histograms of oriented gradients (Dalal and Triggs, 2005), by scikit-image.

    Parameters
    ----------
    cells : the number of cells along each side. Each block of 2 × 2 is scaled to unit length.
    orientations : the bins of each histogram.

    Examples
    --------
    >>> HOGFeatures(cells=4).fit_transform(np.zeros((5, 28, 28))).shape
    (5, 324)
    """

    def __init__(self, cells: int = 4, orientations: int = 9):
        self.cells = cells
        self.orientations = orientations

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require_count("cells", self.cells, least=2)
        require_count("orientations", self.orientations)
        # Every image is brought to this size, which the cells divide exactly.
        self.size_ = [max(round(n / self.cells), 2) * self.cells for n in _grey(X).shape[1:]]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        images = resize_all(_grey(X), tuple(self.size_), None)
        cell = [length // self.cells for length in self.size_]
        rows = progress(images, "HOG", len(images))
        return np.array([hog(image, self.orientations, cell, (2, 2)) for image in rows], "f")


class BagOfSIFTWords(TransformerMixin, BaseEstimator):
    """Counts how often each visual word, a cluster of SIFT descriptors, occurs in an image.

    Parameters
    ----------
    n_words : the number of clusters that k-means finds.
    grid : words are counted apart in grid × grid regions. 1 forgets where they were.
    dense : whether descriptors lie on a regular grid or at scikit-image's keypoints. None takes
        the grid for images of up to 128 pixels on the shorter side.
    random_state : seeds k-means.

    Attributes
    ----------
    words_ : (n_words, 128).
    dense_ : the choice made.

    References
    ----------
    Lowe (2004), *Distinctive image features from scale-invariant keypoints*; Csurka and others
    (2004), *Visual categorization with bags of keypoints*.
    """

    def __init__(
        self, n_words: int = 100, grid: int = 2, dense: bool | None = None, random_state: Any = None
    ):
        self.n_words = n_words
        self.grid = grid
        self.dense = dense
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require_count("n_words", self.n_words)
        require_count("grid", self.grid)
        if self.dense is not None:
            require_flag("dense", self.dense)
        images, rng = _grey(X), seeded(self.random_state)
        small = min(images.shape[1:]) <= LARGEST_DENSE
        self.dense_ = small if self.dense is None else bool(self.dense)
        sample = images[rng.permutation(len(images))[: max(200, self.n_words)]]
        descriptors = rng.permutation(np.concatenate([d for d, _ in self._describe(sample)]))
        found = len(descriptors)
        require("n_words", self.n_words, self.n_words <= found, f"at most the {found} descriptors")
        kmeans = KMeans(self.n_words, init="random", n_init=1, max_iter=15)
        kmeans.set_params(random_state=int(rng.integers(2**31)))
        self.words_ = kmeans.fit(descriptors[: 100 * self.n_words]).cluster_centers_
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The square roots of each image's counts, at unit length."""
        check_is_fitted(self)
        images, n_words = _grey(X), len(self.words_)
        counts = np.zeros((len(images), self.grid**2 * n_words), "f")
        for i, (descriptors, places) in enumerate(self._describe(images)):
            words = squared_distances(descriptors, self.words_).argmin(axis=1)
            regions = (places * self.grid).astype(int) @ (self.grid, 1)
            counts[i] = np.bincount(regions * n_words + words, minlength=counts.shape[1])
        return unit_length(np.sqrt(counts))

    def _describe(self, images: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each image, its descriptors and their places, as shares of its height and width."""
        step = max(2**15 // images[0].size, 1)
        on_grid = (np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5) / SIDE
        blocks = slices(len(images), step)
        for block in progress(blocks, "SIFT", len(blocks)):
            batch = images[block]
            if self.dense_:
                yield from ((d.reshape(-1, 128), on_grid) for d in dense_sift(batch, SIDE))
            else:
                yield from map(_at_keypoints, batch)


def _at_keypoints(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sift = SIFT(upsampling=1)
    try:
        sift.detect_and_extract(image)
    except RuntimeError:  # how scikit-image says that there are no keypoints
        return np.zeros((0, 128), "f"), np.zeros((0, 2))
    return unit_length(sift.descriptors.astype("f")), sift.keypoints / image.shape
