"""Lesson 10: label images by clicking, train, check, audit and sort."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.label_book import LabelBook
from mossae_lab.data.loading import BUNDLED
from mossae_lab.data.naming import composed, natural_key
from mossae_lab.experiments.labelling import with_few_labels
from mossae_lab.labs.controls import choice, slider, tick
from mossae_lab.labs.frame import Lab, Source, remembered
from mossae_lab.labs.parts.name_box import NameBox
from mossae_lab.labs.parts.panel import Picture, Pictures, Pointer
from mossae_lab.models.images.image_classifier import ImageClassifier
from mossae_lab.plots import images
from mossae_lab.plots.folder_map import folder_map, map_points
from mossae_lab.plots.text import note
from mossae_lab.progress import quietly
from mossae_lab.sorting.clicks import ClickedLabels
from mossae_lab.sorting.decisions import LEAST_AUDITED
from mossae_lab.sorting.estimate import in_words
from mossae_lab.sorting.output import REPORT

PAGE = 20
VIEWS = {
    "useful": "Most useful to label",
    "random": "At random, for a check",
    "alike": "Like the last one clicked",
    "labelled": "Labelled, latest first",
    "doubtful": "Audit: doubtful labels",
    "odd": "Audit: odd images",
    "copies": "Audit: copies",
}
CORRECTIONS = {
    "doubtful": "click to accept the class after →",
    "odd": "click to leave one out",
    "copies": "click to leave one out",
}


class LabellingLab(Lab):
    """``features`` is ``ImageClassifier``'s. Bundled sets are for practice, and hide labels."""

    title = "Label, train, check, sort"
    panels = {"page": "", "verdict": "How good is it?", "map": ""}
    grid = "page verdict / page map"
    columns, rows = "5fr 3fr", "4fr 5fr"
    listens = {"page": "click", "map": "click"}
    presets = {
        "No labels yet": {"practice": 0},
        "Spot check": {"show": "random"},
        "Audit every label": {"practice": "all", "show": "doubtful"},
    }
    default_dataset = "clipart"
    max_side = None
    restart_on = ("practice", "pretrained")
    keeps = ("new_class", "new_name", "brush", "pretrained")

    def __init__(
        self,
        dataset: Source | None = None,
        seed: int = 0,
        n_train: int = 10_000,
        features: Any = "auto",
    ):
        self.opens_pretrained = features == "dino"
        self.other_features = "auto" if self.opens_pretrained else features
        super().__init__(dataset, seed, n_train)

    def controls(self) -> dict[str, w.Widget]:
        self.brush = w.Select(options=(), rows=7, tooltip="The class that a click gives")
        new_class, new_name = NameBox("New class"), NameBox("Rename the chosen class")
        new_class.observe(self.add_class, "value")
        new_name.observe(self.rename_class, "value")
        amounts = {"none": 0, "3 a class": 3, "10 a class": 10, "all": "all"}
        return {
            "pretrained": tick("Pretrained (88 MB)", self.opens_pretrained),
            "new_class": new_class,
            "brush": self.brush,
            "new_name": new_name,
            "show": choice("", {text: view for view, text in VIEWS.items()}, "useful"),
            "turn_page": w.Button(description="Next page", icon="arrow-right"),
            "learn": w.Button(description="Train", icon="bolt", button_style="primary"),
            "sort": w.Button(description="Sort into folders", icon="folder-open"),
            "save": w.Button(description="Save model and table", icon="save"),
            "practice": slider("labels given", amounts, 3),
        }

    def prepare(self) -> None:
        self.pool: Dataset | None = None

    def start(self) -> None:
        self.is_practice = self.dataset in BUNDLED
        self.widgets["practice"].layout.display = "" if self.is_practice else "none"
        if self.pool is None:
            self.pool = self.data.sample(self.n_train if self.is_practice else None, self.seed)
            self.book, self.last, self.brush.options = LabelBook(self.book_name()), 0, ()
        self.model, self.features = self.described(self.values.pretrained)
        given = with_few_labels(self.pool, self.labels_given(), self.seed)
        self.clicks = ClickedLabels(given, self.book, self.model, self.features)
        self.learn()

    @remembered
    def described(self, pretrained: bool) -> tuple[ImageClassifier, np.ndarray]:
        model = ImageClassifier(
            "dino" if pretrained else self.other_features, random_state=self.seed
        )
        return model, model.fit_features(self.pool).transform(self.pool)

    @remembered
    def mapped(self, pretrained: bool) -> tuple[np.ndarray, np.ndarray]:
        return map_points(self.described(pretrained)[1], self.seed)

    def book_name(self) -> str:
        """A ``Dataset`` that was handed over has no name or path, so its pixels name it."""
        if self.dataset not in self.given_datasets:
            return str(self.dataset)
        return f"dataset-{hashlib.sha256(self.data.images.tobytes()).hexdigest()[:8]}"

    def labels_given(self) -> int | None:
        """For each class; ``None`` is all."""
        return self.values.practice if self.is_practice and self.values.practice != "all" else None

    # Typing and clicking, in the kernel's thread.

    def offer(self, *classes: str, without: str | None = None) -> None:
        chosen, classes_now = self.brush.value, {*self.brush.options, *classes} - {without}
        self.brush.options = sorted(classes_now, key=natural_key)
        self.brush.value = chosen if chosen in classes_now else None

    def typed_class(self, change: Any) -> str:
        """The name in a text box, which is emptied. A class that exists keeps its spelling."""
        name, change.owner.value = " ".join(composed(change.new).split()), ""
        return {old.casefold(): old for old in self.brush.options}.get(name.casefold(), name)

    def add_class(self, change: Any) -> None:
        if name := self.typed_class(change):
            self.offer(name)
            self.brush.value = name

    def rename_class(self, change: Any) -> None:
        if not (new := self.typed_class(change)):
            return
        if (old := self.brush.value) is None or new in self.brush.options:
            problem = "Choose the class to rename" if old is None else f"“{new}” is a class already"
            self.engine.submit(self.act, None, problem)
            return
        self.offer(new, without=old)
        self.brush.value = new
        self.engine.submit(self.act, partial(self.rename, old, new), f"Renamed “{old}”")

    def on_point(self, panel: str, pointer: Pointer) -> None:
        """A click means the image and the class of this moment, however long it has to queue."""
        if panel == "map":
            super().on_point(panel, pointer)
            return
        clicks, view, rows, findings = self.on_screen
        if pointer.index is None or pointer.index >= len(rows):
            return
        self.last = row = rows[pointer.index]
        if view == "doubtful":
            action = partial(clicks.correct, row, *findings.loc[row, ["label", "suggested"]])
        elif view in CORRECTIONS:
            action = partial(clicks.leave_out, row, findings.loc[row, "label"])
        elif self.brush.value:
            action = partial(clicks.toggle, row, self.brush.value)
        else:
            self.engine.submit(self.act, None, "Choose a class first, or name a new one")
            return
        self.engine.submit(self.act, action, "")

    # The work, in the lab's thread.

    def act(self, action: Callable[[], None] | None, news: str) -> None:
        if action:
            with quietly():  # so that no later event cuts it short
                action()
        self.clicks.read_book()  # a restart may have come between the click and now
        self.news = news
        self.engine.refresh()

    def rename(self, old: str, new: str) -> None:
        self.clicks.rename(old, new)
        self.learn()

    def point(self, panel: str, pointer: Pointer) -> None:
        """A click on the map shows the images around that place."""
        rows, points = self.mapped(self.values.pretrained)
        self.last = rows[np.square(points - (pointer.x, pointer.y)).sum(axis=1).argmin()]
        self.widgets["show"].value = self.values.show = "alike"
        self.view_of_queue = ""

    def learn(self) -> None:
        self.clicks.train()
        self.offer(*self.clicks.labelled.class_names)
        self.view_of_queue, self.findings = "", None
        self.mapped_guesses: Any = "not drawn yet"
        self.news = "Train needs labels of two classes" if self.clicks.P is None else ""

    def save(self) -> None:
        self.learn()
        if self.clicks.P is not None:
            model, table = self.clicks.save()
            self.news = f"Saved {model.name} and {table.name} in mossae-work/{model.parent.name}"

    def sort(self) -> None:
        self.learn()
        report = self.clicks.sort().files[REPORT]
        self.news = f"Sorted. Open {Path('mossae-work', *report.parts[-3:])}"

    def turn_page(self) -> None:
        self.queue: np.ndarray = self.queue[PAGE:]
        if not len(self.queue):
            self.view_of_queue = ""

    def rows_for(self, view: str) -> np.ndarray:
        if view in CORRECTIONS:
            self.findings, found = self.clicks.audit()
            return found[view]
        if view == "alike":
            return self.clicks.like(self.last)
        rows = self.clicks.most_useful(self.seed) if view == "useful" else np.array([], int)
        rows = self.clicks.at_random() if view == "random" else rows
        return rows if len(rows) else self.clicks.latest()

    def draw(self) -> Iterator[Pictures]:
        view, guesses = self.values.show, self.clicks.guesses
        if view != self.view_of_queue:  # otherwise images stay put under the pointer
            self.queue, self.view_of_queue = self.rows_for(view), view
        rows = self.queue[:PAGE]
        self.on_screen: tuple = self.clicks, view, rows, self.findings
        action = f"click each “{self.values.brush}”" if self.values.brush else "choose a class"
        heading = f"{VIEWS[view]} · {CORRECTIONS.get(view, action)}"
        if view in ("useful", "random") and not len(self.clicks.at_random()):
            heading = f"Every image has a label · {action}"
        yield {"page": (heading, self.page(rows, view)), "verdict": self.verdict()}
        if self.mapped_guesses is not guesses:
            rows, points = self.mapped(self.values.pretrained)
            marked = np.full(len(rows), None) if guesses is None else guesses[rows]
            heading = f"Map of {len(rows):,} {'images' if guesses is None else 'guesses'}"
            yield {"map": (f"{heading} · click to look", folder_map(points, marked))}
            self.mapped_guesses = guesses

    def page(self, rows: np.ndarray, view: str) -> Picture:
        if not len(rows) and view == "doubtful":
            return f"None found. A class's labels are checked once it has {LEAST_AUDITED}."
        if not len(rows):
            return "There are no such images."
        clicks, labels = self.clicks, self.clicks.labelled.labels

        def caption(place: int, row: int) -> tuple[str, str]:
            file = clicks.given.names[row].rpartition("/")[2]
            if clicks.left_out[row]:
                return "left out", "wrong"
            if view == "doubtful":
                suggested = self.on_screen[3].loc[row, "suggested"]
                accepted = labels[row] == suggested
                return (suggested, "right") if accepted else (f"{labels[row]}\n→ {suggested}", "")
            if view == "copies":
                return f"{'← its copy' if place % 2 else 'first'}\n{file}", ""
            if labels[row]:
                return labels[row], "chosen"
            if clicks.guesses is None or view == "random":  # a guess would sway the check
                return file, ""
            return f"{clicks.guesses[row]}?", ""

        captions, marks = zip(*map(caption, range(len(rows)), rows), strict=True)
        height, width = clicks.given.image_shape[:2]
        columns = 4 if width > 1.2 * height or view == "copies" else 5
        return images.gallery(clicks.given[rows].within(96).images, captions, columns, marks=marks)

    def verdict(self) -> Picture:
        clicks, learned = self.clicks, self.clicks.learned
        if clicks.guesses is None or self.pool is None:
            steps = "1. Name a class, and click its images.", "2. Do the same for the others."
            return note(*steps, "3. Press Train.", "A second click takes a label back.")
        lines = ["To find out, show “At random”, label the whole page, and press Train."]
        if len(clicks.checked):
            lines = [f"{in_words(clicks.checked)}."]
        if clicks.changed is not None:
            lines.append(f"The last Train changed {clicks.changed:.1%} of the guesses.")
        hidden = (learned.y < 0) & (self.pool.y >= 0)
        if self.is_practice and hidden.any() and {*learned.class_names} <= {*self.pool.class_names}:
            right = (clicks.guesses == self.pool.labels)[hidden]
            lines.append(f"By this practice set's hidden labels: {right.mean():.0%}.")
        counts = np.bincount(learned.y[learned.y >= 0])
        fewest = f"Fewest labels: “{learned.class_names[counts.argmin()]}”, with {counts.min()}."
        return note(*lines, fewest)

    def status(self) -> str:
        labelled, left_out = self.clicks.labelled, self.clicks.left_out
        parts = [f"{np.sum(labelled.y >= 0):,} of {len(labelled):,} images labelled"]
        if left_out.any():
            parts.append(f"{left_out.sum():,} left out")
        if lost := self.book.lost(self.data):
            parts.append(f"{len(lost):,} of your labels have lost their image, such as {lost[0]}")
        if changed := np.sum(labelled.labels != self.clicks.learned.labels):
            parts.append(f"{changed} changed since Train, and saved")
        return " · ".join(filter(None, [*parts, self.news]))

    def code(self) -> str:
        lines = ["from mossae_lab.data.label_book import LabelBook"]
        if self.labels_given() is not None:
            lines.append("from mossae_lab.experiments.labelling import with_few_labels")
        if self.is_practice:
            lines.append(f"data = data.sample({self.n_train}, seed={self.seed})")
        if self.labels_given() is not None:
            lines.append(f"data = with_few_labels(data, {self.labels_given()}, seed={self.seed})")
        lines.append(f"data = LabelBook({self.book_name()!r}).apply(data)")
        if self.clicks.P is not None:
            lines += [f"model = ml.{self.model!r}.fit(data)", "table = model.predict_table(data)"]
        return "\n".join(lines) + "\n"
