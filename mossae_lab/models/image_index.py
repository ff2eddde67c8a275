"""Search by example among images."""

import zlib
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import read_image
from mossae_lab.maths import retrieval
from mossae_lab.maths.tiles import slices
from mossae_lab.models.color_texture import ColorTextureFeatures
from mossae_lab.models.image_input import as_dataset
from mossae_lab.models.kernel_elm import KernelELM
from mossae_lab.models.parameters import require, require_count
from mossae_lab.progress import progress


@dataclass(frozen=True)
class Hits:
    """The results of a search, best first."""

    names: list[str]
    labels: np.ndarray  # the class name that each came with, or None
    scores: np.ndarray  # the query's probability of the hit's predicted class, or 1/(1 + distance)
    distances: np.ndarray
    rows: np.ndarray = field(repr=False)  # places in the index
    pictures: list[np.ndarray] = field(repr=False)
    query_class: str | None  # the classifier's answer, if it took part

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, chosen: Any) -> "Hits":
        """Some of the hits, by a number, a slice or a mask."""
        kept = np.atleast_1d(np.arange(len(self))[chosen])
        arrays: Any = {f: getattr(self, f)[kept] for f in ("labels", "scores", "distances", "rows")}
        lists = {f: [getattr(self, f)[i] for i in kept] for f in ("names", "pictures")}
        return replace(self, **arrays | lists)

    @property
    def images(self) -> np.ndarray:
        """The hits' pixels, at the index's size."""
        return np.array(self.pictures)


class ImageIndex(BaseEstimator):
    """Finds the images most like a query: by the classifier and then by distance, or by distance.

    Images come as a ``Dataset``, an array, or whatever ``load_dataset`` takes. All are brought to
    the size of those given to ``fit``.

    Parameters
    ----------
    features : transformer or function, optional
        From images, or from rows of pixels, to features. `ColorTextureFeatures` by default. A copy
        is fitted; wrap a trained one in scikit-learn's ``FrozenEstimator`` to keep it as it is.
    classifier : classifier with ``predict_proba``, optional
        `KernelELM` by default. It is used if ``fit`` is given labels of two or more classes.

    Examples
    --------
    >>> from mossae_lab import load_dataset
    >>> train, test = load_dataset("digits").split()
    >>> hits = ImageIndex().fit(train).search(test.images[0], k=3)
    >>> test.labels[0], hits.labels.tolist()
    ('1', ['1', '1', '1'])
    """

    def __init__(self, features: Any = None, classifier: Any = None) -> None:
        self.features = features
        self.classifier = classifier

    def fit(self, images: Any, y: Any = None, *, add: bool = True) -> Self:
        """Learn from the images and any labels. With ``add``, they also start the index."""
        data = as_dataset(images) if y is None else as_dataset(images).labelled(y)
        vectors = self._fit_features(data)
        self.image_shape_, self.centre_ = data.image_shape, vectors.mean(axis=0)
        vectors = vectors - self.centre_  # or float32 would lose the distances
        known, self.classifier_, self.classes_ = data.y >= 0, None, np.empty(0, object)
        if len(present := np.unique(data.y[known])) > 1:
            chosen = KernelELM() if self.classifier is None else clone(self.classifier)
            holds = hasattr(chosen, "predict_proba")
            require("classifier", chosen, holds, "one that has predict_proba")
            self.classifier_ = chosen.fit(vectors[known], data.y[known])
            self.classes_ = np.array(data.class_names, object)[present]
        self.parts_: list[Dataset] = []
        self.keys_: dict[str, int] = {}
        self.vectors_, self.predicted_, self.labels_ = vectors[:0], data.y[:0], data.labels[:0]
        return self._store(data, vectors) if add else self

    def add(self, images: Any) -> Self:
        """Index more images, apart from any that are there under the same name.

        Their labels are reported with the hits, and never used to rank.
        """
        data = self._conformed(images)
        return self._store(data, self._describe(data))

    def search(self, image: Any, k: int = 20, by: str | None = None) -> Hits:
        """The best ``k`` for an array, a file or its bytes. ``by="distance"`` ignores classes."""
        self._check_search(k, by)
        if isinstance(image, Dataset):
            require("The query", image, len(image) == 1, "one image")
            image = image.images[0]
        elif isinstance(image, np.ndarray) and image.shape == (np.prod(self.image_shape_),):
            image = image.reshape(self.image_shape_)
        elif not isinstance(image, str | PathLike | bytes | bytearray | memoryview):
            image = image if hasattr(image, "getexif") else np.asarray(image)
        pixels = read_image(image, self.image_shape_[:2], len(self.image_shape_) == 3)
        vector = self._describe(Dataset(pixels[None]))
        order, probabilities = self._rank(vector, by)
        rows = order[0, :k]
        distances = np.linalg.norm(self.vectors_[rows] - vector, axis=1)
        scores, query_class = 1 / (1 + distances), None
        if probabilities is not None:
            scores = probabilities[0, self.predicted_[rows]]
            query_class = self.classes_[probabilities.argmax()]
        starts = np.cumsum([0, *map(len, self.parts_)])
        homes = starts.searchsorted(rows, side="right") - 1
        places = [(self.parts_[i], row - starts[i]) for i, row in zip(homes, rows, strict=True)]
        names = [part.names[row] for part, row in places]
        pictures = [part.images[row] for part, row in places]
        return Hits(names, self.labels_[rows], scores, distances, rows, pictures, query_class)

    def evaluate(
        self, queries: Any, k: int = 20, by: str | None = None, count_query: bool = False
    ) -> dict[str, float]:
        """Mean precision and recall at ``k``, and mAP, over the queries that have a label.

        A hit has the query's label. A query that is itself in the index is left out of its own
        results, unless ``count_query``.
        """
        self._check_search(k, by)
        data = self._conformed(queries)
        data = data[data.y >= 0]
        if not np.isin(data.labels.astype(str), [*filter(None, self.labels_)]).any():
            raise ValueError("No query has a label that an indexed image has, so nothing is a hit.")
        vectors, labels, found = self._describe(data), data.labels, []
        own_rows = [-1 if count_query else self.keys_.get(key, -1) for key in _keys(data)]
        matches = {label: self.labels_ == label for label in set(labels)}
        blocks = slices(len(data), max(1, 2**21 // len(self.vectors_)))
        for block in progress(blocks, "Searching", len(blocks)):
            orders, _ = self._rank(vectors[block], by)
            for order, label, own in zip(orders, labels[block], own_rows[block], strict=True):
                hit = matches[label][order[order != own]]
                at_k = retrieval.precision_at(hit, k), retrieval.recall_at(hit, k)
                found.append((*at_k, retrieval.average_precision(hit)))
        return dict(zip(("precision", "recall", "mAP"), np.mean(found, 0).tolist(), strict=True))

    def _fit_features(self, data: Dataset) -> np.ndarray:
        features = ColorTextureFeatures() if self.features is None else self.features
        if not hasattr(features, "transform"):
            require("features", features, callable(features), "a transformer or a function")
            features = FunctionTransformer(features)
        self.features_ = clone(features, safe=False)
        y = data.y if (data.y >= 0).all() else None

        def fitted(takes_rows: bool) -> np.ndarray:
            self.takes_rows_ = takes_rows
            if hasattr(self.features_, "fit"):
                self.features_.fit(data.X if takes_rows else data.images, y)
            return self._extract(data)

        try:
            return fitted(takes_rows=False)
        except ValueError as error:  # how an estimator says that it wants one row an image
            if "dim" not in str(error):
                raise
            return fitted(takes_rows=True)

    def _extract(self, data: Dataset) -> np.ndarray:
        vectors = np.asarray(self.features_.transform(data.X if self.takes_rows_ else data.images))
        return check_array(vectors.reshape(len(data), -1), dtype=np.float32, input_name="features")

    def _describe(self, data: Dataset) -> np.ndarray:
        return self._extract(data) - self.centre_

    def _conformed(self, images: Any) -> Dataset:
        check_is_fitted(self, "vectors_")
        return as_dataset(images, self.image_shape_)

    def _store(self, data: Dataset, vectors: np.ndarray) -> Self:
        fresh = {key: row for row, key in enumerate(_keys(data)) if key not in self.keys_}
        if not fresh:
            return self
        if len(fresh) < len(data):
            data, vectors = data[[*fresh.values()]], vectors[[*fresh.values()]]
        if self.classifier_ is not None:
            predicted = self.classifier_.predict_proba(vectors).argmax(axis=1)
            self.predicted_ = np.concatenate([self.predicted_, predicted])
        self.keys_ |= {key: row for row, key in enumerate(fresh, len(self.keys_))}
        self.parts_.append(data)
        self.vectors_ = np.vstack([self.vectors_, vectors])
        self.labels_ = np.concatenate([self.labels_, data.labels])
        return self

    def _check_search(self, k: int, by: str | None) -> None:
        check_is_fitted(self, "vectors_")
        require_count("k", k)
        require("by", by, by in (None, "classifier", "distance"), "'classifier' or 'distance'")
        if by == "classifier" and self.classifier_ is None:
            raise ValueError("There is no classifier: fit was not given labels of two classes.")
        if not self.parts_:
            raise ValueError("The index is empty. Add some images first.")

    def _rank(self, vectors: np.ndarray, by: str | None) -> tuple[np.ndarray, np.ndarray | None]:
        # ‖x − q‖², less the query's own ‖q‖², which moves no image's rank
        distances = np.vecdot(self.vectors_, self.vectors_) - 2 * vectors @ self.vectors_.T
        if self.classifier_ is None or by == "distance":
            return retrieval.rank(distances), None
        probabilities = self.classifier_.predict_proba(vectors)
        return retrieval.rank(distances, probabilities[:, self.predicted_]), probabilities


def _keys(data: Dataset) -> list[str]:
    """What tells images apart: a name and a checksum of the pixels."""
    pairs = zip(data.names, data.images, strict=True)
    return [f"{zlib.crc32(image.tobytes()):08x}{name}" for name, image in pairs]
