"""The recommended road from images to labels: learned features, and a kernel ELM on them."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.labels import has_label
from mossae_lab.maths.queries import leave_one_out_interval
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.images.image_input import FixedFeatures, as_dataset
from mossae_lab.models.images.joined_views import JoinedViews
from mossae_lab.models.images.named_features import (
    Mixture,
    course_mixture,
    dino_mixture,
    named_transformer,
)
from mossae_lab.models.images.neighbours import unfamiliar
from mossae_lab.models.images.vit import ViTFeatures
from mossae_lab.models.images.wanted_size import features_at, sample_at, size_for
from mossae_lab.models.labels import accuracy, encode_labels, label_column
from mossae_lab.models.semi_supervised.self_training import self_train
from mossae_lab.parallel import slices
from mossae_lab.parameters import require, require_flag
from mossae_lab.progress import progress, quietly

GAMMA = 0.25  # for features with a total variance of 1
LARGE_SET = 12_000  # past this many images, wide features are reduced
BLOCK_PIXELS = 2_500_000
LEAST_POOL, POOL = 20, 2000  # the fewest and the most unlabelled images to guess labels for
PLENTY_OF_LABELS = 1000  # past which guesses add nothing


class ImageClassifier(ClassifierMixin, BaseEstimator):
    """Learns features from all the images, and a kernel ELM from those that have labels.

    ``X`` is a ``Dataset``, anything that ``load_dataset`` takes (a folder, one file), an array of
    images, one image, or a list of files or images. ``y`` is needed only where ``X`` has no labels
    of its own; ``None`` and -1 mean no label. Predictions have one row for each image.

    Parameters
    ----------
    features : "auto" for a ``PatchAutoencoder`` that suits the images, and for photos
        ``ColorTextureFeatures`` too; "dino" for ``ViTFeatures``, whose layers are mixed with those
        as suits the images; a ``CNNFeatures`` model, such as "resnet"; any transformer of images;
        or a list of these, which are joined. All but "auto" may download weights on first use.
    C : the kernel ELM's C.
    use_unlabelled : whether to guess labels for unlabelled images, where that is likely to help.
    random_state : seeds the filters and the samples.

    Attributes
    ----------
    classes_ : the classes that have a labelled image, in the order of ``predict_proba``'s columns.
    loo_accuracy_, loo_interval_ : the share of labelled images that are classified correctly when
        each in turn is left out, and a 95% interval for the accuracy on new images. The share is
        pessimistic with few labels and ignores guessed ones; the interval allows for both. It
        assumes labels chosen at random, and can miss where they were suggested.
    loo_rows_, loo_predictions_ : those images (about 1,000 at most), and what each was taken for.
    n_guessed_ : the number of unlabelled images that were trained on, under a guessed label.
    why_no_guesses_ : a sentence, if that number is 0.
    views_, shares_ : the fitted ``views_.transformers``, and each one's share of the distances.
    pixel_range_ : the training images' black and white, which hold for later images too.
    view_sizes_ : the size at which each view reads photos again, or ``None``.
    head_ : the ``KernelELM``.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> train, test = ml.load_dataset("digits").split(per_class=20)
    >>> model = ml.ImageClassifier().fit(train)
    >>> model.predict(test.images[0]).tolist() == [test.labels[0]], model.score(test) > 0.9
    (True, True)
    """

    def __init__(
        self,
        features: Any = "auto",
        *,
        C: float = 40.0,
        use_unlabelled: bool = True,
        random_state: Any = 0,
    ):
        self.features = features
        self.C = C
        self.use_unlabelled = use_unlabelled
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """``fit_features``, then ``fit_head``."""
        data = as_dataset(X)
        classes, codes = _encode(data, data if y is None else y)
        rows = self.fit_features(data)._rows_in_use(codes)
        self._fit_head(self.transform(data[rows]), classes, codes[rows])
        self.loo_rows_: np.ndarray = rows[self.loo_rows_]
        return self

    def fit_features(self, X: Any) -> Self:
        """Learn the features, which needs no labels."""
        require_flag("use_unlabelled", self.use_unlabelled)
        data = as_dataset(X)
        for stale in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, stale)
        self.image_shape_, self.pixel_range_ = data.image_shape, data.pixel_range
        views, weights = zip(*self._views(data), strict=True)
        self.view_sizes_ = sizes = [size_for(view, data) for view in views]
        for view, size in zip(views, sizes, strict=True):
            if not isinstance(view, FixedFeatures):
                view.fit(sample_at(data, size).images)
        fitted = list(views)
        is_large = len(data) > LARGE_SET
        rows = np.random.default_rng(0).permutation(len(data))[: 6000 if is_large else 200]
        sample = self._each_view(fitted, data[rows])
        self.views_ = JoinedViews.of(fitted, weights, sample, reduce=is_large)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each image's features, to keep for ``fit_head`` and ``head_proba``."""
        check_is_fitted(self, "views_")
        return _in_blocks(self._features, self._later_images(X))

    def fit_head(self, features: np.ndarray, y: ArrayLike | Dataset) -> Self:
        """Learn from labels, given ``transform``'s rows. It is quick enough for every click."""
        check_is_fitted(self, "views_")
        classes, codes = _encode(features, y)
        rows = self._rows_in_use(codes)
        self._fit_head(features[rows], classes, codes[rows])
        self.loo_rows_ = rows[self.loo_rows_]
        return self

    def head_proba(self, features: np.ndarray) -> np.ndarray:
        """``predict_proba``, given ``transform``'s rows."""
        check_is_fitted(self, "head_")
        return self.head_.predict_proba(self.views_.reweighted(features, self.shares_))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of ``classes_``, (n, classes)."""
        check_is_fitted(self, "head_")
        data = self._later_images(X)
        return _in_blocks(lambda block: self.head_proba(self._features(block)), data)

    def head_table(self, features: np.ndarray) -> pd.DataFrame:
        """Each image's ``label``, ``confidence`` and ``unfamiliar``, given ``transform``'s rows."""
        p = self.head_proba(features)
        taught = self.head_.X_fit_[:POOL]  # in a random order
        smallest_class = np.unique(self.head_.predict(taught), return_counts=True)[1].min()
        far = unfamiliar(self.views_.reweighted(features, self.shares_), taught, smallest_class)
        labels = self.classes_[p.argmax(axis=1)]
        return pd.DataFrame({"label": labels, "confidence": p.max(axis=1), "unfamiliar": far})

    def predict(self, X: Any, none_of_these: bool = False) -> np.ndarray:
        """Each image's likeliest class; with ``none_of_these``, ``None`` if it is unfamiliar."""
        if none_of_these:
            table = self._table(X)
            return np.where(table["unfamiliar"], np.array(None), table["label"].to_numpy(object))
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_table(self, X: Any) -> pd.DataFrame:
        """Each image's ``file``, predicted ``label`` and ``confidence``.

        With "dino" there is also ``unfamiliar``: whether the image is far from those that were
        trained on, and may be of none of the classes. So are 2% to 5% of their own.
        """
        table = self._table(X)
        uses_dino = any(isinstance(view, ViTFeatures) for view in self.views_.transformers)
        return table if uses_dino else table.drop(columns="unfamiliar")

    def score(self, X: Any, y: ArrayLike | None = None) -> float:
        """The accuracy on the labelled images. Classes are matched by name."""
        check_is_fitted(self, "head_")
        data = self._later_images(X)
        labels, names = (data.labels, data.class_names) if y is None else (label_column(y), None)
        check_consistent_length(data, labels)
        if not (known := has_label(labels, self.classes_)).any():
            raise ValueError(f"None of the {len(data)} images has a label to score against.")
        predicted = np.full(len(data), None)
        predicted[known] = self.predict(data[known])
        return accuracy(predicted, labels, self.classes_, class_names=names)

    def _table(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "head_")
        data = self._later_images(X)
        parts = [self.head_table(self.transform(data[b])) for b in slices(len(data), 2 * POOL)]
        table = pd.concat(parts, ignore_index=True)
        table.insert(0, "file", data.names)
        return table

    def _later_images(self, X: Any) -> Dataset:
        largest = max(filter(None, self.view_sizes_), key=math.prod, default=None)
        return as_dataset(X, self.image_shape_, self.pixel_range_, largest)

    def _each_view(self, transformers: list[Any], data: Dataset) -> Iterator[np.ndarray]:
        small = data.resized(self.image_shape_[:2])
        for transformer, size in zip(transformers, self.view_sizes_, strict=True):
            yield np.asarray(features_at(transformer, data if size else small, size), np.float32)

    def _features(self, data: Dataset) -> np.ndarray:
        return self.views_.join(self._each_view(self.views_.transformers, data))

    def _views(self, data: Dataset) -> Mixture:
        """The transformers to fit, each with its usual weight."""
        kinds = self.features if isinstance(self.features, list | tuple) else [self.features]
        known = all(isinstance(kind, str) or hasattr(kind, "transform") for kind in kinds)
        wanted = '"auto", "dino", the name of a CNN such as "resnet", a transformer, or several'
        require("features", self.features, known and len(kinds) > 0, wanted)
        views = []
        for kind in kinds:
            if kind == "auto":
                views += course_mixture(self.image_shape_, self.random_state)
            elif kind == "dino":
                views += dino_mixture(data, self.random_state)
            else:
                views.append((clone(named_transformer(kind)), 1.0))
        return views

    def _rows_in_use(self, codes: np.ndarray) -> np.ndarray:
        """The labelled rows, then a pool of the others."""
        labelled, others = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
        if not self.use_unlabelled or len(labelled) > PLENTY_OF_LABELS or len(others) < LEAST_POOL:
            return labelled
        return np.append(labelled, np.random.default_rng(0).permutation(others)[:POOL])

    def _fit_head(self, features: np.ndarray, classes: np.ndarray, codes: np.ndarray) -> None:
        n_labelled = int((codes >= 0).sum())
        new_head = partial(KernelELM, C=self.C, gamma=GAMMA)
        shares = self.views_.choose_shares(features[:n_labelled], codes[:n_labelled], new_head)
        features = self.views_.reweighted(features, shares)
        head = new_head().fit(features[:n_labelled], codes[:n_labelled])
        order = np.argsort(head.left_out_rows_)
        left_out, predicted = head.left_out_rows_[order], head.left_out_scores_[order].argmax(1)
        guessing = 0, "It is off, or there are plenty of labels, or too few images without one."
        if n_labelled < len(codes):
            guessing = self_train(head, features, codes)
        self.classes_, self.shares_, self.head_ = classes, shares, head
        self.n_guessed_, self.why_no_guesses_ = guessing
        self.loo_rows_, self.loo_predictions_ = left_out, classes[predicted]
        right = int((predicted == codes[left_out]).sum())
        self.loo_accuracy_ = right / len(left_out)
        self.loo_interval_ = leave_one_out_interval(
            right, len(left_out), n_labelled / len(classes), guessed=self.n_guessed_ > 0
        )


def _encode(X: Any, y: ArrayLike | Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The classes that have a labelled row, and each row's index into them, or -1."""
    check_consistent_length(X, y)
    labels = np.where(y.y < 0, np.nan, y.y) if isinstance(y, Dataset) else y
    classes, codes = encode_labels(X, labels, semi_supervised=True)
    if isinstance(y, Dataset):
        classes = np.array(y.class_names, object)[classes.astype(int)]
    if len(classes) < 2:
        raise ValueError(
            f"Every labelled image is of the class {classes.tolist()[0]!r}. "
            "Label at least one image of another class."
        )
    return classes, codes


def _in_blocks(function: Callable[[Dataset], np.ndarray], data: Dataset) -> np.ndarray:
    """``function(data)``, with the memory of a block and one progress bar."""
    size = max(BLOCK_PIXELS // max(math.prod(data.image_shape[:2]), 28 * 28), 100)
    if len(data) <= size:
        return function(data)
    blocks, results = slices(len(data), size), []
    for block in progress(blocks, "Features", len(blocks)):
        with quietly():
            results.append(function(data[block]))
    return np.concatenate(results)
