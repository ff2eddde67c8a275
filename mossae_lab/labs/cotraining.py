"""Lesson 08: pseudo-labels round by round, under three rules."""

import ipywidgets as w
import numpy as np

from mossae_lab.experiments import cotraining, views
from mossae_lab.experiments.splits import Rows, as_rows, holdout, keep_labels
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.models.semi_supervised.cotraining import CoTrainingClassifier
from mossae_lab.plots.pseudo_labels import accuracy_by_round, class_counts, class_sheet

RULES = {"balanced rule": "balanced", "paper's rule": "paper", "self-training": "self"}
VIEWS = {"networks, if stored": "stored", "networks (cnn extra)": "run", "the course's own": "own"}


class CoTrainingLab(Lab):
    title = "Co-training, round by round"
    panels = {"sheet": "", "accuracy": "Accuracy on unseen images", "counts": ""}
    grid, columns, rows = "sheet accuracy / sheet counts", "1fr 1fr", "6fr 5fr"
    presets = {
        "Confirmation bias": {"rule": "self"},
        "Unequal classes": {"ratio": 7, "per_class": 5},
        "Barely helps": {"dataset": "clipart", "per_class": 5},
    }
    default_dataset, max_side = "fashion-10k", 96

    def controls(self) -> dict[str, w.Widget]:
        return {
            "round": slider("round", range(7), 6),
            "rule": choice("rule", RULES, "balanced"),
            "per_class": slider("labels a class", (1, 2, 5, 10), 2),
            "views": choice("views", VIEWS, "stored"),
            "ratio": choice("class sizes", {"as they are": 1, "cut to 7 : 1": 7}, 1),
            "draw_number": slider("draw of labels", range(1, 6), 1),
        }

    def prepare(self) -> None:
        self.n_images = min(self.n_train, views.STORED_FASHION)
        self.sample = views.lesson_sample(self.data, self.n_images, self.seed)
        self.thumbnails = self.sample.within(40).images
        self.is_stored = bool((views.stored_rows(self.sample.images) >= 0).all())
        self.is_labelled = np.sum(np.bincount(self.sample.y + 1)[1:] > 1) > 1

    def uses_networks(self) -> bool:
        return self.values.views == "run" or (self.values.views == "stored" and self.is_stored)

    @remembered
    def described(self, networks: bool) -> views.Views:
        if networks:
            return views.network_views(self.sample)
        return views.course_views(self.sample, self.seed)

    @remembered
    def run(self, networks: bool, per_class: int, ratio: int, seed: int) -> tuple:
        """The training rows' numbers, their given labels, each rule's rounds, and the ceiling."""
        X, _, columns = self.described(networks)
        kept = cotraining.unequal_rows(self.sample.y, ratio, seed)
        (rows, truth), (unseen, answers) = as_rows(
            *holdout((kept, self.sample.y[kept]), seed), images=False
        )
        train, test = keep_labels(Rows(X[rows], truth), per_class, seed), Rows(X[unseen], answers)
        rounds = {
            name: cotraining.self_training_rounds(train, test)
            if rule == "self"
            else cotraining.cotraining_rounds(
                CoTrainingClassifier(None, columns, rule, random_state=seed), train, test
            )
            for name, rule in RULES.items()
        }
        ceiling = CoTrainingClassifier(views=columns, max_rounds=0).fit(train.X, truth)
        return rows, train.y, rounds, ceiling.score(*test)

    def draw(self) -> Pictures:
        v, names = self.values, self.sample.class_names
        if not self.is_labelled:
            needs = "This lab needs at least two classes with two labelled images each."
            return {"sheet": needs, "accuracy": "", "counts": ""}
        seed = self.seed + v.draw_number - 1
        rows, given, rounds, ceiling = self.run(self.uses_networks(), v.per_class, v.ratio, seed)
        rule = next(name for name in RULES if RULES[name] == v.rule)
        number = min(v.round, len(rounds[rule]) - 1)
        _, guesses, confidence = rounds[rule][number]
        truth = self.sample.y[rows]
        self.curves = {name: [state.accuracy for state in rounds[name]] for name in RULES}
        self.levels = {"all labels": ceiling, "labelled only": self.curves["balanced rule"][0]}
        wrong = np.sum((guesses >= 0) & (truth >= 0) & (guesses != truth))
        sheet = class_sheet(self.thumbnails[rows], names, truth, given, guesses, confidence)
        return {
            "sheet": ("Given labels (blue); pseudo-labels, surest first", sheet),
            "accuracy": accuracy_by_round(self.curves, self.levels, (rule, number)),
            "counts": (
                f"Round {number}: {np.sum(guesses >= 0)} pseudo-labels, {wrong} wrong",
                class_counts(names, truth, given, guesses),
            ),
        }

    def status(self) -> str:
        if not self.is_labelled:
            return ""
        where = " (stored)" if self.uses_networks() and self.is_stored else ""
        names = ", ".join(self.described(self.uses_networks()).names)
        used = f"{len(self.sample):,} of {len(self.data):,} images"
        return f"{used} · views: {names}{where} · an orange corner marks a wrong label"

    def code(self) -> str:
        v, seed = self.values, self.seed + self.values.draw_number - 1
        described = (
            "network_views(data)" if self.uses_networks() else f"course_views(data, {self.seed})"
        )
        model = f"ml.CoTrainingClassifier(None, columns, {v.rule!r}, random_state={seed})"
        rounds = (
            "self_training_rounds(" if v.rule == "self" else f"cotraining_rounds(\n    {model}, "
        )
        return (
            "from mossae_lab.experiments import cotraining, splits, views\n\n"
            f"data = views.lesson_sample(data, {self.n_images}, {self.seed})\n"
            f"X, _, columns = views.{described}\n"
            f"kept = cotraining.unequal_rows(data.y, {v.ratio}, {seed})\n"
            f"train, test = splits.holdout((X[kept], data.y[kept]), {seed})\n"
            f"train = splits.keep_labels(train, {v.per_class}, {seed})\n"
            f"rounds = cotraining.{rounds}train, test)\n"
            "print([state.accuracy for state in rounds])\n"
        )
