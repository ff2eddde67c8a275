"""Search by example among images."""

import hashlib
import os
import zlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_array, get_tags
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.pixels import Range
from mossae_lab.data.readers.arrays import Shape
from mossae_lab.maths import retrieval
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.images.color_texture import ColorTextureFeatures
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.image_input import as_dataset, files_of
from mossae_lab.models.images.named_features import named_transformer
from mossae_lab.models.images.wanted_size import features_at, sample_at, size_for
from mossae_lab.parallel import slices
from mossae_lab.parameters import require, require_count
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
    features : "dino", the name of a CNN, a transformer or a function, optional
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

    pixel_range_: Range | None
    read_size_: Shape | None  # at which the features read photos again
    taught_: list[str]  # digests of the images, and of the files, that came with labels
    files_: list[str]  # a digest of each indexed file's path, or ""

    def __init__(self, features: Any = None, classifier: Any = None) -> None:
        self.features = features
        self.classifier = classifier

    def fit(self, images: Any, y: Any = None, *, add: bool = True) -> Self:
        """Learn from the images and any labels. With ``add``, they also start the index."""
        data = as_dataset(images) if y is None else as_dataset(images).labelled(y)
        self.image_shape_, self.pixel_range_ = data.image_shape, data.pixel_range
        vectors = self._fit_features(data)
        self.centre_ = vectors.mean(axis=0)
        vectors = vectors - self.centre_  # or float32 would lose the distances
        known, self.classifier_, self.classes_ = data.y >= 0, None, np.empty(0, object)
        if len(present := np.unique(data.y[known])) > 1:
            chosen = KernelELM() if self.classifier is None else clone(self.classifier)
            holds = hasattr(chosen, "predict_proba")
            require("classifier", chosen, holds, "one that has predict_proba")
            self.classifier_ = chosen.fit(vectors[known], data.y[known])
            self.classes_ = np.array(data.class_names, object)[present]
        self.taught_ = sorted(set().union(*_identities(data[known])))
        self.files_ = []
        self.parts_: list[Dataset] = []
        self.keys_: dict[str, int] = {}
        self.vectors_, self.predicted_, self.labels_ = vectors[:0], data.y[:0], data.labels[:0]
        return self._store(data, vectors) if add else self

    def add(self, images: Any) -> Self:
        """Index more images. One that is there already is passed over, or replaced if edited.

        Their labels are reported with the hits, and never used to rank.
        """
        data = self._conformed(images)
        return self._store(data, self._describe(data))

    def search(self, image: Any, k: int = 20, by: str | None = None) -> Hits:
        """The best ``k`` for an array, a file or its bytes. ``by="distance"`` ignores classes."""
        self._check_search(k, by)
        if not isinstance(image, Dataset):
            image = [np.array(image) if isinstance(image, list | tuple) else image]
        query = self._conformed(image)
        require("The query", query, len(query) == 1, "one image")
        vector = self._describe(query)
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

        A hit has the query's label. A query and its exact copies are left out of its own results,
        unless ``count_query``. Where the classifier ranks, queries that it was taught are left out.
        """
        self._check_search(k, by)
        data = self._conformed(queries)
        data = data[data.y >= 0]
        if not np.isin(data.labels.astype(str), [*filter(None, self.labels_)]).any():
            raise ValueError("No query has a label that an indexed image has, so nothing is a hit.")
        data = self._fair_queries(data, by)
        vectors, labels, found = self._describe(data), data.labels, []
        own_rows = [[]] * len(data) if count_query else self._own_rows(data)
        matches = {label: self.labels_ == label for label in set(labels)}
        blocks = slices(len(data), max(1, 2**21 // len(self.vectors_)))
        for block in progress(blocks, "Searching", len(blocks)):
            orders, _ = self._rank(vectors[block], by)
            for order, label, own in zip(orders, labels[block], own_rows[block], strict=True):
                hit = matches[label][order[~np.isin(order, own)]]
                at_k = retrieval.precision_at(hit, k), retrieval.recall_at(hit, k)
                found.append((*at_k, retrieval.average_precision(hit)))
        return dict(zip(("precision", "recall", "mAP"), np.mean(found, 0).tolist(), strict=True))

    def _fair_queries(self, data: Dataset, by: str | None) -> Dataset:
        """The queries whose own labels play no part in the ranking."""
        features_were_taught = any(tags.target_tags.required for tags in _tags(self.features_))
        if not features_were_taught and (self.classifier_ is None or by == "distance"):
            return data
        taught = set(self.taught_)
        is_new = [taught.isdisjoint(ids) for ids in _identities(self._thumbnails(data))]
        if any(is_new):
            return data[np.array(is_new)]
        advice = "" if features_were_taught else 'Give by="distance". Or else: '
        raise ValueError(
            f"fit was given every query's label, so the score would flatter. {advice}"
            "ImageIndex().fit(train, add=False).add(test).evaluate(test) scores new images."
        )

    def _own_rows(self, data: Dataset) -> list[list[int]]:
        """For each query, the indexed rows that have its pixels or come from its file."""
        rows_of = defaultdict(list)
        for ids in ([d for part in self.parts_ for d in digests(part.images)], self.files_):
            for row, digest in enumerate(ids):
                rows_of[digest].append(row)
        queries = _identities(self._thumbnails(data))
        return [[row for digest in ids for row in rows_of[digest]] for ids in queries]

    def _fit_features(self, data: Dataset) -> np.ndarray:
        features = ColorTextureFeatures() if self.features is None else self.features
        features = named_transformer(features)
        if not hasattr(features, "transform"):
            require("features", features, callable(features), '"dino", a transformer or a function')
            features = FunctionTransformer(features)
        self.features_ = clone(features, safe=False)
        self.read_size_ = size_for(self.features_, data)
        some = sample_at(data, self.read_size_)
        y = some.y if (some.y >= 0).all() else None

        def fitted(takes_rows: bool) -> np.ndarray:
            self.takes_rows_ = takes_rows
            if hasattr(self.features_, "fit"):
                self.features_.fit(some.X if takes_rows else some.images, y)
            return self._extract(data)

        try:
            return fitted(takes_rows=False)
        except ValueError:  # how an estimator says that it wants one row an image
            if self.read_size_ or any(t.input_tags.three_d_array for t in _tags(features)[:1]):
                raise
            return fitted(takes_rows=True)

    def _extract(self, data: Dataset) -> np.ndarray:
        if self.takes_rows_:
            vectors = np.asarray(self.features_.transform(data.X))
        else:
            vectors = features_at(self.features_, data, self.read_size_)
        return check_array(vectors.reshape(len(data), -1), dtype=np.float32, input_name="features")

    def _describe(self, data: Dataset) -> np.ndarray:
        return self._extract(data) - self.centre_

    def _conformed(self, images: Any) -> Dataset:
        check_is_fitted(self, "vectors_")
        return as_dataset(images, self.image_shape_, self.pixel_range_, self.read_size_)

    def _thumbnails(self, data: Dataset) -> Dataset:
        return data.resized(self.image_shape_[:2])

    def _store(self, data: Dataset, vectors: np.ndarray) -> Self:
        data = self._thumbnails(data)
        names, labels, files = list(data.names), data.labels, _file_digests(data)
        old_keys, old_rows = [*self.keys_], {file: row for row, file in enumerate(self.files_)}
        known = {row: old_rows[file] for row, file in enumerate(files) if file and file in old_rows}
        for row, old in known.items():  # a file keeps its name and label, however it is given
            names[row], labels[row] = old_keys[old][8:], labels[row] or self.labels_[old]
        keys = _keys(names, data.images)
        fresh = {key: row for row, key in enumerate(keys) if key not in self.keys_}
        if not (rows := [*fresh.values()]):
            return self
        # Only pixels, names and labels are kept: an index may be shared, and a path is private.
        part = Dataset(data.images, names=names).labelled(labels)
        if len(rows) < len(data):
            part, vectors = part[rows], vectors[rows]
        self._remove([known[row] for row in rows if row in known])
        if self.classifier_ is not None:
            predicted = self.classifier_.predict_proba(vectors).argmax(axis=1)
            self.predicted_ = np.concatenate([self.predicted_, predicted])
        self.keys_ |= {key: row for row, key in enumerate(fresh, len(self.keys_))}
        self.files_ = [*self.files_, *(files[row] for row in rows)]
        self.parts_.append(part)
        self.vectors_ = np.vstack([self.vectors_, vectors])
        self.labels_ = np.concatenate([self.labels_, part.labels])
        return self

    def _remove(self, rows: list[int]) -> None:
        if not rows:
            return
        stays = ~np.isin(np.arange(len(self.keys_)), rows)
        masks = np.split(stays, np.cumsum([*map(len, self.parts_)])[:-1])
        self.parts_ = [p[mask] for p, mask in zip(self.parts_, masks, strict=True) if mask.any()]
        self.keys_ = {key: row for row, key in enumerate(compress(self.keys_, stays))}
        self.files_ = [*compress(self.files_, stays)]
        self.vectors_, self.labels_ = self.vectors_[stays], self.labels_[stays]
        if self.classifier_ is not None:
            self.predicted_ = self.predicted_[stays]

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


def _keys(names: list[str], images: np.ndarray) -> list[str]:
    """What tells indexed images apart: eight digits of a checksum of the pixels, and a name."""
    pairs = zip(names, images, strict=True)
    return [f"{zlib.crc32(image.tobytes()):08x}{name}" for name, image in pairs]


def _file_digests(data: Dataset) -> list[str]:
    """For each row a digest of its file's path, or "" where it has no file."""
    paths = (os.fsencode(os.path.realpath(file)) for file in files_of(data))
    return [hashlib.sha256(path).hexdigest()[:32] for path in paths] or [""] * len(data)


def _identities(data: Dataset) -> list[set[str]]:
    """The digests by which each image is known again: of its pixels, and of its file."""
    return [{*ids} - {""} for ids in zip(digests(data.images), _file_digests(data), strict=True)]


def _tags(transformer: Any) -> list[Any]:
    """scikit-learn's tags of a transformer, or of each step of a pipeline."""
    steps = [step for _, step in getattr(transformer, "steps", [("", transformer)])]
    return [get_tags(step) for step in steps if isinstance(step, BaseEstimator)]
