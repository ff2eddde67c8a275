"""A set of images with their labels, and the ways to divide it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mossae_lab.data.labels import UNLABELLED, has_label, number_classes
from mossae_lab.data.pixels import Size, find_range, resize_all, shrunk, to_uint8
from mossae_lab.data.splitting import first_copies, sample_rows, split_rows
from mossae_lab.parameters import require_flag

FIELDS = ("y", "class_names", "names", "is_test", "skipped", "origin", "pixel_range", "folder")
MOST_LISTED = 12  # classes, or things left out, in a description


class Dataset:
    """Images of one size, some or all of them labelled.

    Parameters
    ----------
    images : array (n, h, w) or (n, h, w, 3), or (n, d) where the shape is not known
        Pixels in 0…1, −1…1 or 0…255. They are kept as uint8.
    y : array (n,), optional
        Each image's index into ``class_names``; -1, the default, is unlabelled. Without
        ``class_names`` it may also hold names, or the two classes -1 and 1.
    class_names : sequence of str, optional
        The class numbers by default.
    names : sequence of str, optional
        File names. Row numbers by default, so that a part still knows where its rows came from.
    is_test : bool array (n,), optional
        The set's own split.
    skipped : mapping, optional
        Each file, table, column or array that was left unread, with the reason.
    origin : mapping, optional
        Where the ``"labels"`` and the ``"split"`` came from, in words.
    pixel_range : (black, white), optional
        The values in the source that became 0 and 255. ``None`` where the source held bytes.
    folder : path, optional
        Where ``names`` are files, so that they can be read again at another size.

    Examples
    --------
    >>> data = Dataset(np.arange(192).reshape(8, 4, 6), [0, 0, 0, 0, 1, 1, 1, -1], ["cat", "dog"])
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
        *,
        origin: Mapping[str, str] | None = None,
        pixel_range: tuple[float, float] | None = None,
        folder: Path | None = None,
    ) -> None:
        images = np.asarray(images)
        if images.dtype != np.uint8 and images.size:
            pixel_range = pixel_range or find_range(images)
            images = to_uint8(images, pixel_range)
        images = images[..., 0] if images.shape[3:] == (1,) else images
        self._pixels = images.astype(np.uint8, copy=False)
        shape = self._pixels.shape
        if len(shape) < 2 or shape[3:] not in ((), (3,)):
            raise ValueError(f"Images must be (n, h, w) or (n, h, w, 3), but these are {shape}.")
        n = shape[0]
        if y is not None and class_names is None and not _are_class_numbers(y):
            y, class_names = number_classes(np.asarray(y, object))
        y = np.full(n, UNLABELLED) if y is None else np.asarray(y)
        if y.size and (y.dtype.kind not in "iu" or y.min() < -1):
            raise ValueError("y must hold indices into class_names, or -1. For names use labelled.")
        self.y = y.astype(np.int64)
        n_classes = self.y.max(initial=-1) + 1
        self.class_names = list(map(str, range(n_classes) if class_names is None else class_names))
        self.names = list(map(str, range(n) if names is None else names))
        self.is_test = np.zeros(n, bool) if is_test is None else np.asarray(is_test, bool)
        self.skipped, self.origin = dict(skipped or {}), dict(origin or {})
        self.pixel_range, self.folder = pixel_range, folder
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
        return self.describe() if self.origin else self._summary()

    def describe(self) -> str:
        """How the set was read: its labels, classes, split, pixel range and omissions."""
        lines = [self._summary()]
        if "labels" in self.origin:
            lines.append(f"Labels: {self.origin['labels']}")
        if self.class_names:
            sizes = np.bincount(self.y[self.y >= 0], minlength=len(self.class_names))
            counts = [f"{name} ({n:,})" for name, n in zip(self.class_names, sizes, strict=True)]
            lines.append(f"Classes: {_listing(counts)}")
        if "split" in self.origin:
            count = f" ({self.is_test.sum():,} test images)" if self.is_test.any() else ""
            lines.append(f"Split: {self.origin['split']}{count}")
        black, white = self.pixel_range or (0, 255)
        lines.append(f"Pixels: {black:g} is black and {white:g} is white")
        by_reason = defaultdict(list)
        for name, reason in self.skipped.items():
            by_reason[reason].append(name)
        for reason, names in list(by_reason.items())[:MOST_LISTED]:
            lines.append(f"Left out: {_listing(names, 3)}: {reason}")
        if len(by_reason) > MOST_LISTED:
            lines.append("Left out: more, which data.skipped lists")
        return "\n  ".join(lines)

    def _summary(self) -> str:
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

    def arguments(self) -> dict[str, Any]:
        """The arguments from which ``Dataset`` makes this set again."""
        return {"images": self._pixels} | {name: getattr(self, name) for name in FIELDS}

    def _with(self, **changes: Any) -> "Dataset":
        return Dataset(**self.arguments() | changes)

    def labelled(self, labels: Any) -> "Dataset":
        """The same images with these labels: a name, a number or ``None`` for each image."""
        y, class_names = number_classes(labels)
        origin = {what: how for what, how in self.origin.items() if what != "labels"}
        return self._with(y=y, class_names=class_names, origin=origin)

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
        return self if n is None or n >= len(self) else self[sample_rows(self.y, n, seed)]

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
        unlabelled rows train, unless no row has a label. Exact copies of an image count as one,
        and stay on one side.
        """
        require_flag("shuffle", shuffle)
        train, test = split_rows(
            self.y,
            test_size,
            per_class=per_class,
            shuffle=shuffle,
            seed=seed,
            is_test=self.is_test,
            copies=first_copies(self._pixels),
        )
        keeps_own = test_size is None and 0 < self.is_test.sum() < len(self)
        origin = {what: how for what, how in self.origin.items() if what != "split"}
        whole = self if keeps_own else self._with(is_test=None, origin=origin)
        return whole[train], whole[test]


def _are_class_numbers(y: ArrayLike) -> bool:
    y = np.asarray(y)
    return y.dtype.kind not in "OUS" and not (y.ndim == 1 and has_label(y)[y == -1].any())


def _listing(items: Sequence[str], most: int = MOST_LISTED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
