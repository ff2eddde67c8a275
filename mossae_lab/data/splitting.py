"""Which rows train and which test. Class numbers go in, and row numbers come out."""

import numpy as np

from mossae_lab.data.labels import UNLABELLED


def row_hashes(X: np.ndarray) -> list[int]:
    """A number for each row, which its exact copies share."""
    contents = map(repr, X.tolist()) if X.dtype.hasobject else (row.tobytes() for row in X)
    return [hash(row) for row in contents]


def first_copies(X: np.ndarray) -> np.ndarray:
    """For each row, the number of the first row that is exactly the same.

    >>> first_copies(np.array([[1, 2], [3, 4], [1, 2]])).tolist()
    [0, 1, 0]
    """
    first: dict[int, int] = {}
    return np.array([first.setdefault(row, i) for i, row in enumerate(row_hashes(X))], int)


def split_rows(
    y: np.ndarray,
    test_size: float | None = None,
    *,
    per_class: int | None = None,
    shuffle: bool = True,
    seed: int | None = 0,
    is_test: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the test rows, as ``Dataset.split`` describes them.

    ``is_test`` is the set's own split. Rows that share a number in ``copies`` stay on one side;
    where the set's own split parts them, the training copy is left out.
    """
    if test_size is not None and (per_class is not None or not 0 < test_size < 1):
        raise ValueError(f"test_size is {test_size}: give a share in (0, 1), or per_class.")
    if per_class is not None and per_class < 1:
        raise ValueError(f"per_class is {per_class}, but each class needs at least 1 image.")
    copies = np.arange(len(y)) if copies is None else copies
    if is_test is None or test_size is not None or not 0 < is_test.sum() < len(y):
        trains = _draw(y, copies, test_size, per_class, shuffle, seed)
        return np.flatnonzero(trains), np.flatnonzero(~trains)
    train = np.flatnonzero(~np.isin(copies, copies[is_test]))
    if not len(train):
        raise ValueError(
            "Every training image is also among the set's test images, so no score would be fair. "
            "Draw another split, with split(0.25)."
        )
    if per_class is not None:
        train = train[_draw(y[train], copies[train], None, per_class, shuffle, seed)]
    return train, np.flatnonzero(is_test)


def fold_rows(
    y: np.ndarray, copies: np.ndarray, seed: int, n_folds: int = 5, test_folds: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The training and test rows of one turn of stratified cross-validation.

    Seeds 0 to ``n_folds`` − 1 take the folds in turn, and later ones shuffle afresh. As in
    ``split_rows``, copies stay together, unlabelled rows train, and each class keeps a row to
    train on.

    >>> [fold_rows(np.zeros(4, int), np.arange(4), seed, 2)[1].tolist() for seed in (0, 1)]
    [[1, 2], [0, 3]]
    """
    if not 0 < test_folds < n_folds:
        raise ValueError(f"n_folds is {n_folds}, but must be more than the {test_folds} that test.")
    shuffle, turn = divmod(seed, n_folds)
    group, group_y = _groups(y, copies)
    place, _ = places_in_class(group_y, seed=shuffle)
    fold = np.argsort(np.lexsort((place, group_y))) % n_folds  # dealt out, class after class
    trains = ((fold - turn) % n_folds >= test_folds) | (group_y == UNLABELLED)
    trains |= (place == 0) & ~np.isin(group_y, group_y[trains])
    return np.flatnonzero(trains[group]), np.flatnonzero(~trains[group])


def sample_rows(y: np.ndarray, n: int | None, seed: int | None = 0) -> np.ndarray:
    """``n`` rows in their order, as ``Dataset.sample`` describes them."""
    if n is None or n >= len(y):
        return np.arange(len(y))
    if n < 0:
        raise ValueError(f"Cannot sample {n} rows. Give a number from 0 up, or None for all.")
    place, class_size = places_in_class(y, seed=seed)
    order = np.argsort(place / class_size, kind="stable")
    known, unknown = order[y[order] != UNLABELLED], order[y[order] == UNLABELLED]
    known = known[: max(-(-n * len(known) // len(y)), -(-n // 2))]
    return np.sort(np.concatenate([known, unknown[: n - len(known)]]))


def hide_labels(y: np.ndarray, per_class: int | None, seed: int | None = 0) -> np.ndarray:
    """``y`` with all but ``per_class`` labels of each class hidden; with ``None``, none."""
    y = y.copy()
    if per_class is not None:
        y[split_rows(y, per_class=per_class, seed=seed)[1]] = UNLABELLED
    return y


def places_in_class(
    y: np.ndarray, shuffle: bool = True, seed: int | None = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the rows of its class, and the size of that class."""
    order = np.random.default_rng(seed).permutation(len(y)) if shuffle else np.arange(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    counts = np.bincount(y + 1)
    place = np.empty(len(y), int)
    place[order] = np.arange(len(y)) - np.repeat(counts.cumsum() - counts, counts)
    return place, counts[y + 1]


def _groups(y: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group of copies, and each group's label: it has one if any of its rows has."""
    _, group = np.unique(copies, return_inverse=True)
    group_y = np.full(group.max(initial=-1) + 1, UNLABELLED)
    np.maximum.at(group_y, group, y)
    return group, group_y


def _draw(
    y: np.ndarray,
    copies: np.ndarray,
    test_size: float | None,
    per_class: int | None,
    shuffle: bool,
    seed: int | None,
) -> np.ndarray:
    """A mask of the training rows. Each group of copies is drawn as one row."""
    group, group_y = _groups(y, copies)
    place, class_size = places_in_class(group_y, shuffle, seed)
    n_test = np.maximum(np.round(class_size * (test_size or 0.25)), 1)
    trains = place < (per_class or np.maximum(class_size - n_test, 1))
    if (y != UNLABELLED).any():
        trains |= group_y == UNLABELLED
    return trains[group]
