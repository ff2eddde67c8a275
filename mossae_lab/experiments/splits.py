"""Which rows train, validate and test in a comparison. ``Dataset`` does the drawing."""

from typing import NamedTuple

import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.labels import UNLABELLED
from mossae_lab.models.labels import encode_labels


class Rows(NamedTuple):
    """Inputs and their class numbers."""

    X: np.ndarray
    y: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.X[rows], self.y[rows])

    def labelled(self) -> "Rows":
        return self.take(self.y != UNLABELLED) if UNLABELLED in self.y else self


Data = Dataset | tuple


def _stand_in(y: np.ndarray) -> Dataset:
    """A set with these labels and no content, whose parts tell their rows by ``_numbers``."""
    return Dataset(np.zeros((len(y), 1), np.uint8), y)


def _numbers(part: Dataset) -> np.ndarray:
    return np.array(part.names, int)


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
    if isinstance(data, Dataset):
        train, test = data.split(test_size, per_class=per_class, seed=seed)
        return train.sample(n_train, seed), test.sample(n_test, seed)
    rows = Rows(np.asarray(data[0]), encode_labels(*data, semi_supervised=True)[1])
    train, test = _stand_in(rows.y).split(test_size, per_class=per_class, seed=seed)
    return (
        rows.take(_numbers(train.sample(n_train, seed))),
        rows.take(_numbers(test.sample(n_test, seed))),
    )


def as_rows(train: Data, test: Data, images: bool) -> tuple[Rows, Rows]:
    """Arrays for both parts, with one numbering of the classes and no unlabelled test row."""
    inputs, labels = [], []
    for part in (train, test):
        X, y = ((part.images if images else part.X), part.y) if isinstance(part, Dataset) else part
        if len(X) != len(y):
            raise ValueError(f"Found {len(X)} rows but {len(y)} labels. Give one for each row.")
        inputs.append(np.asarray(X))
        labels.append(np.asarray(y))
    together = np.concatenate(labels)
    codes = np.split(encode_labels(together, together, semi_supervised=True)[1], [len(labels[0])])
    if any((y == UNLABELLED).all() for y in codes):
        raise ValueError(
            "The split leaves no labelled row to train on, or none to test on. "
            "Label at least two images of each class."
        )
    return Rows(inputs[0], codes[0]), Rows(inputs[1], codes[1]).labelled()


def keep_labels(train: Rows, per_class: int | None, seed: int) -> Rows:
    """The same rows, with all but ``per_class`` labels of each class hidden."""
    if per_class is None:
        return train
    y = train.y.copy()
    y[_numbers(_stand_in(y).split(per_class=per_class, seed=seed)[1])] = UNLABELLED
    return Rows(train.X, y)


def validation_splits(
    train: Rows, repeats: int, tuning_rows: int | None, seed: int
) -> list[tuple[Rows, Rows]]:
    """(fit, validate) pairs that hold out a quarter; none where no class has two labels."""
    splits = []
    for draw in np.random.SeedSequence(seed).generate_state(repeats).tolist():
        fit, validate = _stand_in(train.y).sample(tuning_rows, draw).split(seed=draw)
        if len(validate):
            splits.append((train.take(_numbers(fit)), train.take(_numbers(validate))))
    return splits
