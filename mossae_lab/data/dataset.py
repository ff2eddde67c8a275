"""A set of images with their labels, and the ways to divide it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mossae_lab.data.naming import number_classes
from mossae_lab.data.pixels import Size, resize_all, shrunk, to_uint8


class Dataset:
    """Images of one size, some or all of them labelled.

    Parameters
    ----------
    images : array (n, h, w) or (n, h, w, 3), or (n, d) where the shape is not known
        Pixels in 0…1, −1…1 or 0…255. They are kept as uint8.
    y : array (n,), optional
        Each image's index into ``class_names``; -1, the default, is unlabelled.
    class_names : sequence of str, optional
        The class numbers by default.
    names : sequence of str, optional
        File names. Row numbers by default, so that a part still knows where its rows came from.
    is_test : bool array (n,), optional
        The set's own split.
    skipped : mapping, optional
        The files that could not be read, each with the reason.

    Examples
    --------
    >>> data = Dataset(np.zeros((8, 4, 6)), [0, 0, 0, 0, 1, 1, 1, -1], ["cat", "dog"])
    >>> data
    Dataset(8 images, 4×6 grey, 2 classes, 1 unlabelled)
    >>> [part.y.tolist() for part in data.split()]
    [[0, 0, 0, 1, 1, -1], [0, 1]]
    """

    def __init__(
        self,
        images: ArrayLike,
        y: ArrayLike | None = None,
        class_names: Sequence[str] | None = None,
        names: Sequence[str] | None = None,
        is_test: ArrayLike | None = None,
        skipped: Mapping[str, str] | None = None,
    ) -> None:
        self._pixels = to_uint8(images)
        shape = self._pixels.shape
        if len(shape) < 2 or shape[3:] not in ((), (3,)):
            raise ValueError(f"Images must be (n, h, w) or (n, h, w, 3), but these are {shape}.")
        n = shape[0]
        y = np.full(n, -1) if y is None else np.asarray(y)
        if y.size and (y.dtype.kind not in "iu" or y.min() < -1):
            raise ValueError("y must hold indices into class_names, or -1. For names use labelled.")
        self.y = y.astype(np.int64)
        n_classes = self.y.max(initial=-1) + 1
        self.class_names = list(map(str, range(n_classes) if class_names is None else class_names))
        self.names = list(map(str, range(n) if names is None else names))
        self.is_test = np.zeros(n, bool) if is_test is None else np.asarray(is_test, bool)
        self.skipped = dict(skipped or {})
        if not self.y.shape == self.is_test.shape == (len(self.names),) == (n,):
            raise ValueError(
                f"There are {n} images, but {self.y.size} labels, {len(self.names)} names and "
                f"{self.is_test.size} rows in the split. Give one of each for every image."
            )
        if n_classes > len(self.class_names):
            raise ValueError(f"y goes up to {n_classes - 1}, past the end of {self.class_names}.")

    @property
    def images(self) -> np.ndarray:
        """uint8, (n, h, w) or (n, h, w, 3)."""
        if self._pixels.ndim == 2:
            raise ValueError(
                f"Rows of {self._pixels.shape[1]} pixels make no square image. "
                "Load them with image_shape=(height, width), or use only X."
            )
        return self._pixels

    @property
    def image_shape(self) -> tuple[int, ...]:
        """(h, w) or (h, w, 3)."""
        return self.images.shape[1:]

    @cached_property
    def X(self) -> np.ndarray:
        """float32 in [0, 1], one row an image."""
        rows = self._pixels.reshape(len(self), np.prod(self._pixels.shape[1:]))
        return np.divide(rows, 255, dtype=np.float32)

    @property
    def labels(self) -> np.ndarray:
        """Each image's class name, or ``None``."""
        return np.array([*self.class_names, None], object)[self.y]

    def __getstate__(self) -> dict[str, Any]:
        """``X`` is four times the size of the images, and quick to make again."""
        return {name: value for name, value in vars(self).items() if name != "X"}

    def __len__(self) -> int:
        return len(self._pixels)

    def __getitem__(self, rows: Any) -> "Dataset":
        """The rows chosen by a number, a slice, a list of numbers or a mask."""
        rows = np.atleast_1d(np.arange(len(self))[rows])
        names = [self.names[row] for row in rows]
        return self._with(
            images=self._pixels[rows], y=self.y[rows], names=names, is_test=self.is_test[rows]
        )

    def __repr__(self) -> str:
        shape = self._pixels.shape[1:]
        kind = ["pixels", "grey", "colour"][len(shape) - 1]
        parts = [f"{len(self):,} images", f"{'×'.join(map(str, shape[:2]))} {kind}"]
        counts = {
            "classes": len(self.class_names),
            "unlabelled": np.sum(self.y < 0),
            "skipped": len(self.skipped),
        }
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        return f"Dataset({', '.join(parts)})"

    def _with(self, **changes: Any) -> "Dataset":
        fields = ("y", "class_names", "names", "is_test", "skipped")
        return Dataset(
            **{"images": self._pixels, **{f: getattr(self, f) for f in fields}} | changes
        )

    def labelled(self, labels: Any) -> "Dataset":
        """The same images with these labels: a name, a number or ``None`` for each image."""
        y, class_names = number_classes(labels)
        return self._with(y=y, class_names=class_names)

    def resized(self, size: Size | None = None, color: bool | None = None) -> "Dataset":
        """The same set at ``size`` = (height, width), in colour or grey. ``None`` keeps either."""
        if size is None and color is None:
            return self
        return self._with(images=resize_all(self.images, size, color))

    def within(self, side: int | None) -> "Dataset":
        """The same set, shrunk in proportion if a side is longer than ``side``."""
        if side is None or max(self.image_shape[:2]) <= side:
            return self
        return self.resized(shrunk(self.image_shape[:2], side))

    def sample(self, n: int | None, seed: int | None = 0) -> "Dataset":
        """``n`` rows in their order, each class in proportion; all rows if there are no more.

        Labels are scarce, so labelled rows fill at least half of the sample where they can.
        """
        if n is None or n >= len(self):
            return self
        if n < 0:
            raise ValueError(f"Cannot sample {n} rows. Give a number from 0 up, or None for all.")
        place, class_size = _places(self.y, shuffle=True, seed=seed)
        order = np.argsort(place / class_size, kind="stable")
        known, unknown = order[self.y[order] >= 0], order[self.y[order] < 0]
        known = known[: max(-(-n * len(known) // len(self)), -(-n // 2))]
        return self[np.sort(np.concatenate([known, unknown[: n - len(known)]]))]

    def split(
        self,
        test_size: float | None = None,
        *,
        per_class: int | None = None,
        shuffle: bool = True,
        seed: int | None = 0,
    ) -> tuple["Dataset", "Dataset"]:
        """Training and test sets: the set's own, else a quarter of each class for the test.

        ``test_size`` asks for another share, even of a set with its own split. ``per_class`` trains
        on that many of each class, and tests on the set's own test rows, else on the rest. Without
        ``shuffle`` the first rows of a class train. Every class keeps a training image, and
        unlabelled rows train, unless no row has a label.
        """
        if test_size is not None and (per_class is not None or not 0 < test_size < 1):
            raise ValueError(f"test_size is {test_size}: give a share in (0, 1), or per_class.")
        if per_class is not None and per_class < 1:
            raise ValueError(f"per_class is {per_class}, but each class needs at least 1 image.")
        has_own = test_size is None and 0 < self.is_test.sum() < len(self)
        if has_own and per_class is None:
            return self[~self.is_test], self[self.is_test]
        pool = self[~self.is_test] if has_own else self
        place, class_size = _places(pool.y, shuffle, seed)
        n_test = np.maximum(np.round(class_size * (test_size or 0.25)), 1)
        trains = place < (per_class or np.maximum(class_size - n_test, 1))
        if (pool.y >= 0).any():
            trains |= pool.y < 0
        pool = pool._with(is_test=None)
        return pool[trains], self[self.is_test] if has_own else pool[~trains]


def _places(y: np.ndarray, shuffle: bool, seed: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place in the queue of its class, and that queue's length."""
    order = np.random.default_rng(seed).permutation(len(y)) if shuffle else np.arange(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    counts = np.bincount(y + 1)
    place = np.empty(len(y), int)
    place[order] = np.arange(len(y)) - np.repeat(counts.cumsum() - counts, counts)
    return place, counts[y + 1]
