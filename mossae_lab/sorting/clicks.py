"""Labelling by clicks, without the widgets: the labels, the model, and what to show next."""

import copy
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.label_book import LEFT_OUT, LabelBook
from mossae_lab.experiments.labelling import random_order, suggest
from mossae_lab.models.images.audit import ODD
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.models.storage.files import save
from mossae_lab.sorting.decisions import findings_in
from mossae_lab.sorting.estimate import cross_validate, fair_sample, without_left_out_figures
from mossae_lab.sorting.sort import Sorted, sort_images, write_frame

N_SUGGESTED = 60


class ClickedLabels:
    """``given`` with the labels of ``book``. ``features`` are the ``model``'s, a row an image.

    Attributes
    ----------
    labelled, left_out : the set with every click so far, and a mask of the images set aside.
    learned : ``labelled`` as it was at the last ``train``.
    P, guesses : each image's class probabilities and likeliest class; ``None`` without two classes.
    checked : whether each image of a fair sample is classified correctly when its label is hidden.
    changed : the share of guesses that the last new labels changed, or ``None``.
    """

    def __init__(
        self, given: Dataset, book: LabelBook, model: ImageClassifier, features: np.ndarray
    ) -> None:
        self.given, self.book, self.model, self.features = given, book, model, features
        self.P: np.ndarray | None = None
        self.guesses: np.ndarray | None = None
        self.changed: float | None = None
        self.checked = np.array([], bool)
        self.learned = given.labelled([None] * len(given))
        self.train()

    def read_book(self) -> None:
        self.labelled, self.left_out = self.book.apply(self.given), self.book.left_out(self.given)

    def train(self) -> None:
        self.read_book()
        if np.array_equal(self.labelled.labels, self.learned.labels):
            return
        self.learned, before = self.labelled, self.guesses
        self.P = self.guesses = self.changed = None
        if len(self.learned.class_names) > 1:
            self.P = self.model.fit_head(self.features, self.learned).head_proba(self.features)
            self.guesses = self.model.classes_[self.P.argmax(axis=1)]
            self.changed = None if before is None else float(np.mean(self.guesses != before))
            sample = fair_sample(self.learned, self.left_out)
            self.checked = cross_validate(self.model, self.features, self.learned, sample)

    def toggle(self, row: int, label: str) -> None:
        """Give an image this label, or take it back."""
        self.book.toggle(self.given.names[row], label, self.given)
        self.read_book()

    def correct(self, row: int, label: str, suggested: str) -> None:
        """Change an image's label to the one that the audit suggested, or back."""
        new = label if self.labelled.labels[row] == suggested else suggested
        self.book.assign({self.given.names[row]: new}, self.given)
        self.read_book()

    def leave_out(self, row: int, label: str | None) -> None:
        """Set an image aside, or bring it back with the ``label`` that it had."""
        new = label if self.left_out[row] else LEFT_OUT
        self.book.assign({self.given.names[row]: new}, self.given)
        self.read_book()

    def rename(self, old: str, new: str) -> None:
        """Give every image of one class another name, and train."""
        self.read_book()
        names = itertools.compress(self.given.names, self.labelled.labels == old)
        self.book.assign(dict.fromkeys(names, new), self.given)
        if self.guesses is not None:
            self.guesses = np.where(self.guesses == old, new, self.guesses)
        self.train()

    def most_useful(self, seed: int) -> np.ndarray:
        done = (self.labelled.y >= 0) | self.left_out
        return suggest(self.features, done, self.P, N_SUGGESTED, seed)

    def at_random(self) -> np.ndarray:
        """The rows that have no label yet, in the order in which they join the fair sample."""
        order = random_order(self.given)
        return order[((self.labelled.y < 0) & ~self.left_out)[order]]

    def like(self, row: int) -> np.ndarray:
        return euclidean_distances(self.features[[row]], self.features)[0].argsort()

    def latest(self) -> np.ndarray:
        """The rows that have a label or were set aside, from the last click back."""
        age = {name: -place for place, name in enumerate(self.book.read(), 1)}
        rows = np.flatnonzero((self.labelled.y >= 0) | self.left_out)
        return rows[np.argsort([age.get(self.given.names[row], 0) for row in rows], kind="stable")]

    def audit(self) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        """The audit's table, and the rows of each kind of finding. A copy follows its original."""
        table = findings_in(self.labelled, self.features)
        doubt, oddness = table["label_doubt"], table["oddness"]
        row_of = {name: row for row, name in enumerate(self.given.names)}
        pairs = [(row_of[first], row) for row, first in table["copy_of"].dropna().items()]
        return table, {
            "doubtful": doubt[doubt > 0.5].sort_values(ascending=False).index.to_numpy(),
            "odd": oddness[oddness > ODD].sort_values(ascending=False).index.to_numpy(),
            "copies": np.array(pairs, int).ravel(),
        }

    def save(self) -> tuple[Path, Path]:
        """The model and its table, under the first number that is free, so that none is lost."""
        assert self.P is not None
        folder = self.book.folder
        n = next(n for n in itertools.count(1) if not any(folder.glob(f"*-{n}.*")))
        model, table = folder / f"model-{n}.mossae", folder / f"predictions-{n}.csv"
        save(without_left_out_figures(self.model), model)
        columns = {
            "file": self.given.names,
            "label": self.guesses,
            "confidence": self.P.max(axis=1).astype(float),
            "given label": self.learned.labels,
        }
        write_frame(pd.DataFrame(columns), table)
        return model, table

    def sort(self) -> Sorted:
        """Sort copies into the book's own folder."""
        self.read_book()
        out, model = self.book.folder / "sorted", copy.copy(self.model)
        return sort_images(self.labelled, out, model, self.features, left_out=self.left_out)
