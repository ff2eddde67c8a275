"""Which rows train, validate and test in a comparison. ``data/splitting.py`` draws them."""

from typing import NamedTuple

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.labels import UNLABELLED, match_classes, number_classes
from mossae_lab.data.splitting import first_copies, fold_rows, hide_labels, sample_rows, split_rows
from mossae_lab.models.labels import encode_labels, label_column


class Rows(NamedTuple):
    """Inputs and their class numbers."""

    X: np.ndarray
    y: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.X[rows], self.y[rows])

    def labelled(self) -> "Rows":
        return self.take(self.y != UNLABELLED) if UNLABELLED in self.y else self

    def sample(self, n: int | None, seed: int) -> "Rows":
        return self.take(sample_rows(self.y, n, seed))

    def split(
        self, test_size: float | None, per_class: int | None, seed: int
    ) -> tuple["Rows", "Rows"]:
        copies = first_copies(self.X)
        train, test = split_rows(self.y, test_size, per_class=per_class, seed=seed, copies=copies)
        return self.take(train), self.take(test)


Data = Dataset | tuple


def holdout(
    data: Data,
    seed: int,
    *,
    test_size: float | None = None,
    per_class: int | None = None,
    n_train: int | None = None,
    n_test: int | None = None,
) -> tuple[Data, Data]:
    """``Dataset.split``, then at most ``n_train`` and ``n_test`` rows, for a set or for (X, y)."""
    if not isinstance(data, Dataset):
        data = Rows(np.asarray(data[0]), encode_labels(*data, semi_supervised=True)[1])
    train, test = data.split(test_size, per_class=per_class, seed=seed)
    return train.sample(n_train, seed), test.sample(n_test, seed)


def folds(
    data: Data,
    seed: int,
    *,
    n_folds: int = 5,
    n_train: int | None = None,
    n_test: int | None = None,
) -> tuple[Data, Data]:
    """Cross-validation, a fold a seed: seeds 0 to ``n_folds`` − 1 test every image once.

    A set with a test part of its own keeps it. At most ``n_train`` and ``n_test`` rows are used.
    """
    if not isinstance(data, Dataset):
        data = Rows(np.asarray(data[0]), encode_labels(*data, semi_supervised=True)[1])
    elif 0 < data.is_test.sum() < len(data):
        return holdout(data, seed, n_train=n_train, n_test=n_test)
    parts = fold_rows(data.y, first_copies(data.X), seed, n_folds)
    train, test = (data[rows] if isinstance(data, Dataset) else data.take(rows) for rows in parts)
    return train.sample(n_train, seed), test.sample(n_test, seed)


def as_rows(train: Data, test: Data, images: bool) -> tuple[Rows, Rows]:
    """Arrays for both parts, with their classes matched by name, and no unlabelled test row."""
    (X, labels), (X_test, test_labels) = _arrays(train, images), _arrays(test, images)
    if isinstance(train, Dataset):
        y, classes = number_classes(labels)
    else:
        found, y = encode_labels(X, labels, semi_supervised=True)
        classes = found.tolist()
    y_test = match_classes(test_labels, classes) if classes else y[:0]
    if not np.isin(y_test, range(len(classes))).any():
        raise ValueError(
            "The split leaves no labelled row to train on, or none of those classes to test on. "
            "Label at least two different images of each class."
        )
    return Rows(X, y), Rows(X_test, y_test).labelled()


def count_training_rows(train: Rows, test: Rows) -> int:
    """The training rows, less any test rows that a transductive split shows without labels."""
    unlabelled = train.X[train.y == UNLABELLED]
    if not len(unlabelled):
        return len(train.y)
    copies = first_copies(np.concatenate([test.X, unlabelled]))[len(test.X) :]
    return len(train.y) - int(np.sum(copies < len(test.X)))


def keep_labels(train: Rows, per_class: int | None, seed: int) -> Rows:
    """The same rows, with all but ``per_class`` labels of each class hidden."""
    return Rows(train.X, hide_labels(train.y, per_class, seed))


def validation_splits(
    train: Rows, repeats: int, tuning_rows: int | None, seed: int
) -> list[tuple[Rows, Rows]]:
    """(fit, validate) pairs that hold out a quarter; none where no class has two labels."""
    draws = np.random.SeedSequence(seed).generate_state(repeats).tolist()
    splits = [train.sample(tuning_rows, draw).split(None, None, draw) for draw in draws]
    return [(fit, validate.labelled()) for fit, validate in splits if len(validate.y)]


def _arrays(part: Data, images: bool) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(part, Dataset):
        return part.images if images else part.X, part.labels
    X, y = part
    if len(X) != len(y):
        raise ValueError(f"Found {len(X)} rows but {len(y)} labels. Give one for each row.")
    return np.asarray(X), label_column(y)
