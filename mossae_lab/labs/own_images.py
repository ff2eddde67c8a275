"""Lesson 10: label images by clicking, train, look at the mistakes, and save."""

import itertools
import os
from typing import Any

import ipywidgets as w
import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.label_book import LabelBook
from mossae_lab.data.loading import BUNDLED
from mossae_lab.data.naming import composed, natural_key
from mossae_lab.data.readers.tables import write_table
from mossae_lab.experiments.labelling import fair_results, random_order, suggest, with_few_labels
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab
from mossae_lab.labs.parts.panel import Picture, Pictures, Pointer
from mossae_lab.maths.queries import wilson_interval
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.models.storage.files import save
from mossae_lab.plots import images
from mossae_lab.plots.text import note

PAGE = 20
VIEWS = {
    "useful": "Most useful to label",
    "random": "At random, for a check",
    "alike": "Like the last one clicked",
    "mistakes": "Mistakes: label → guess",
    "labelled": "Labelled, latest first",
}


class LabellingLab(Lab):
    """``features`` is ``ImageClassifier``'s. Bundled sets are for practice, and hide labels."""

    title = "Label, train, check, save"
    panels = {"page": "", "verdict": "How good is it?", "mistakes": ""}
    grid = "page verdict / page mistakes"
    columns, rows = "5fr 3fr", "3fr 2fr"
    listens = {"page": "click"}
    presets = {
        "No labels yet": {"practice": 0},
        "Spot check": {"show": "random"},
        "Mistakes with every label": {"practice": "all", "show": "mistakes"},
    }
    default_dataset = "clipart"
    max_side = None
    restart_on = ("practice",)
    keeps = ("new_class", "brush")

    def __init__(
        self,
        dataset: str | os.PathLike[str] | None = None,
        seed: int = 0,
        n_train: int = 10_000,
        features: Any = "auto",
    ):
        self.model = ImageClassifier(features, random_state=seed)
        super().__init__(dataset, seed, n_train)

    def controls(self) -> dict[str, w.Widget]:
        self.brush = w.Select(options=(), rows=9, tooltip="The class that a click gives")
        new_class = w.Text(placeholder="New class, then Enter", continuous_update=False)
        new_class.observe(self.add_class, "value")
        amounts = {"none": 0, "3 a class": 3, "10 a class": 10, "all": "all"}
        return {
            "new_class": new_class,
            "brush": self.brush,
            "show": choice("Show", {text: view for view, text in VIEWS.items()}, "useful"),
            "turn_page": w.Button(description="Next page", icon="arrow-right"),
            "learn": w.Button(description="Train", icon="bolt", button_style="primary"),
            "save": w.Button(description="Save model and table", icon="save"),
            "practice": slider("labels given", amounts, 3),
        }

    def prepare(self) -> None:
        self.pool: Dataset | None = None

    def start(self) -> None:
        self.is_practice = self.dataset in BUNDLED
        self.widgets["practice"].layout.display = "" if self.is_practice else "none"
        if self.pool is None:
            pool = self.data.sample(self.n_train if self.is_practice else None, self.seed)
            self.features = self.model.fit_features(pool).transform(pool)
            self.pool, self.book, self.last = pool, LabelBook(str(self.dataset)), 0
            self.brush.options = ()
        self.given = with_few_labels(self.pool, self.labels_given(), self.seed)
        self.learn()
        self.offer(*self.labelled.class_names)
        if self.labels_given() != 0:
            self.offer(*self.pool.class_names)

    def labels_given(self) -> int | None:
        """For each class; ``None`` is all."""
        return self.values.practice if self.is_practice and self.values.practice != "all" else None

    def offer(self, *classes: str) -> None:
        chosen = self.brush.value
        self.brush.options = sorted({*self.brush.options, *classes}, key=natural_key)
        self.brush.value = chosen

    def add_class(self, change: Any) -> None:
        if name := " ".join(composed(change.new).split()):
            name = {old.casefold(): old for old in self.brush.options}.get(name.casefold(), name)
            self.offer(name)
            self.brush.value, change.owner.value = name, ""

    def on_point(self, panel: str, pointer: Pointer) -> None:
        """A click means the image and the class of this moment, however long it has to queue."""
        book, pool, rows = self.on_screen
        if pointer.index is not None and pointer.index < len(rows):
            row = rows[pointer.index]
            self.engine.submit(self.label, book, pool, row, self.brush.value)

    def label(self, book: LabelBook, data: Dataset, row: int, label: str | None) -> None:
        self.news = "" if label else "Choose a class first, or name a new one"
        if label:
            book.toggle(data.names[row], label, data)
        if book is self.book:
            self.last, self.labelled = row, book.apply(self.given)
        self.engine.refresh()

    def learn(self) -> None:
        self.labelled = self.learned = self.book.apply(self.given)
        self.P, self.wrong, self.view_of_queue = None, {}, ""
        self.news = "Train needs labels of two classes"
        if len(self.labelled.class_names) > 1:
            model = self.model.fit_head(self.features, self.labelled)
            self.P, self.news = model.head_proba(self.features), ""
            mixed = np.random.default_rng(self.seed).permutation(len(model.loo_rows_))
            guesses = zip(model.loo_rows_[mixed], model.loo_predictions_[mixed], strict=True)
            labels = self.labelled.labels
            self.wrong = {row: guess for row, guess in guesses if guess != labels[row]}
            self.verdict = self.accuracy_note()

    def save(self) -> None:
        """Under the first number that is free, so that nothing saved earlier is lost."""
        self.learn()
        if self.P is None:
            return
        folder = self.book.folder
        n = next(n for n in itertools.count(1) if not any(folder.glob(f"*-{n}.*")))
        save(self.model, folder / f"model-{n}.mossae")
        guesses, confidence = self.model.classes_[self.P.argmax(1)], self.P.max(1)
        columns = (
            self.learned.names,
            guesses,
            confidence.astype(float).round(4),
            self.learned.labels,
        )
        header = ["file", "label", "confidence", "given label"]
        write_table(folder / f"predictions-{n}.csv", header, zip(*columns, strict=True))
        self.news = f"Saved model-{n}.mossae and predictions-{n}.csv in mossae-work/{folder.name}"

    def turn_page(self) -> None:
        self.queue: np.ndarray = self.queue[PAGE:]
        if not len(self.queue):
            self.view_of_queue = ""

    def rows_for(self, view: str) -> np.ndarray:
        known = self.labelled.y >= 0
        if view == "useful" and not known.all():
            return suggest(self.features, known, self.P, 3 * PAGE, self.seed)
        if view == "random":
            order = random_order(self.labelled)
            return order if known.all() else order[~known[order]]
        if view == "alike":
            return euclidean_distances(self.features[[self.last]], self.features)[0].argsort()
        if view == "labelled":
            age = {name: -place for place, name in enumerate(self.book.read(), 1)}
            ages = np.array([age.get(name, 0) for name in self.labelled.names])
            return np.flatnonzero(known)[ages[known].argsort(kind="stable")]
        return np.array(list(self.wrong), int)

    def draw(self) -> Pictures:
        view = self.values.show
        if view != self.view_of_queue:  # otherwise images stay put under the pointer
            self.queue, self.view_of_queue = self.rows_for(view), view
        rows = self.queue[:PAGE]
        self.on_screen = self.book, self.given, rows
        if view == "useful" and not (self.learned.y < 0).any():
            view = "mistakes"
        height, width = self.given.image_shape[:2]
        columns = 4 if width > 1.2 * height else 5
        page = self.gallery(rows, columns, view) if len(rows) else "There are no such images."
        action = f"click each “{self.values.brush}”" if self.values.brush else "choose a class"
        pictures: dict[str, Any] = {"page": (f"{VIEWS[view]} · {action}", page)}
        if self.P is None:
            steps = "1. Name a class, and click its images.", "2. Do the same for the others."
            advice = note(*steps, "3. Press Train.", "A second click takes a label back.")
            return pictures | {"verdict": advice, "mistakes": ("Mistakes", "None to show yet.")}
        wrong = self.gallery(np.array(list(self.wrong), int)[:3], 3, "mistakes")
        heading = f"Mistakes ({len(self.wrong):,}): label → guess"
        return pictures | {"verdict": self.verdict, "mistakes": (heading, wrong)}

    def gallery(self, rows: np.ndarray, columns: int, view: str) -> Picture:
        captions, marks = [], []
        labels, learned = self.labelled.labels, self.learned.labels
        for row in rows:
            label, guess = labels[row], self.wrong.get(row)
            if view == "mistakes" and guess and label == learned[row]:
                caption, mark = f"{label}\n→ {guess}", "wrong"
            elif label:
                caption, mark = label, "chosen"
            elif self.P is None or view == "random":  # a guess would sway the check
                caption, mark = self.given.names[row].rpartition("/")[2], ""
            else:
                caption, mark = f"{self.model.classes_[self.P[row].argmax()]}?", ""
            captions.append(caption)
            marks.append(mark)
        return images.gallery(self.given[rows].within(96).images, captions, columns, marks=marks)

    def accuracy_note(self) -> Picture:
        assert self.P is not None and self.pool is not None
        fair, n = fair_results(self.model, self.learned), len(self.model.loo_rows_)
        lines = ["For a fair estimate, show “At random” and label every image on the page."]
        if len(fair) >= min(10, n):
            low, high = wilson_interval(fair.sum(), len(fair))
            lines = [
                f"Fair estimate: {fair.mean():.0%} right, probably {low:.0%} to {high:.0%}, from "
                f"{len(fair):,} random images, each left out in turn."
            ]
        if len(fair) < n:
            lines.append(
                f"Of {n:,} labelled images, {self.model.loo_accuracy_:.0%} are right when left out."
            )
        if self.is_practice and (hidden := (self.learned.y < 0) & (self.pool.y >= 0)).any():
            right = self.model.classes_[self.P.argmax(1)] == self.pool.labels
            lines.append(f"By this practice set's hidden labels, {right[hidden].mean():.0%} right.")
        counts = np.bincount(self.learned.y[self.learned.y >= 0])
        fewest = self.learned.class_names[counts.argmin()]
        warning = " With so few, leaving one out costs accuracy." if np.median(counts) < 10 else ""
        return note(*lines, f"Fewest labels: “{fewest}”, with {counts.min()}.{warning}")

    def status(self) -> str:
        changed = np.sum(self.labelled.labels != self.learned.labels)
        parts = [f"{np.sum(self.labelled.y >= 0):,} of {len(self.labelled):,} images labelled"]
        if changed:
            parts.append(f"{changed} changed since Train, and saved")
        if lost := self.book.lost(self.data):
            parts.append(f"{len(lost):,} of your labels have lost their image, such as {lost[0]}")
        return " · ".join(filter(None, [self.news, *parts]))

    def code(self) -> str:
        lines = ["from mossae_lab.data.label_book import LabelBook"]
        if self.labels_given() is not None:
            lines.append("from mossae_lab.experiments.labelling import with_few_labels")
        if self.is_practice:
            lines.append(f"data = data.sample({self.n_train}, seed={self.seed})")
        if self.labels_given() is not None:
            lines.append(f"data = with_few_labels(data, {self.labels_given()}, seed={self.seed})")
        lines.append(f"data = LabelBook({self.dataset!r}).apply(data)")
        if self.P is not None:
            lines += [f"model = ml.{self.model!r}.fit(data)", "table = model.predict_table(data)"]
        return "\n".join(lines) + "\n"
