"""Lesson 13: repairing a scribbled image, and noticing a class that training never saw."""

from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.experiments.odd_images import areas, oddness
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import remembered
from mossae_lab.labs.parts.live_model import LiveModelLab
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.labs.parts.scoring import LabelledLab
from mossae_lab.labs.parts.scribble import Scribble
from mossae_lab.maths.noise import BlockNoise
from mossae_lab.models.networks.autoencoder import Autoencoder
from mossae_lab.plots import charts, images

BAND = [[x / 20, 0.5] for x in range(5, 16)]
LOWER_HALF = [[x / 10, y / 10] for x in range(11) for y in range(6, 11)]
DAMAGES = ("nothing", "single pixels", "small blocks", "large blocks")
BLOCK_SIDES = {"small blocks": 1 / 7, "large blocks": 3 / 7}  # as shares of the image's
SHARE, SHOWN = 0.4, 10


class RepairLab(LiveModelLab):
    title = "Hide and repair"
    panels = {"one": "", "many": "", "loss": "Training"}
    grid = "one loss / many many"
    columns, rows = "3fr 2fr", "4fr 5fr"
    presets = {
        "Nothing hidden in training": {"damage": "nothing"},
        "Single pixels": {"damage": "single pixels"},
        "Half the image": {"scribble": LOWER_HALF, "passes": 1},
        "Too many passes": {"scribble": LOWER_HALF, "passes": 20},
    }
    estimator = Autoencoder
    restart_on, live, keeps = ("damage",), (), ("scribble",)
    opening_steps, steps_per_frame = 600, 8

    def controls(self) -> dict[str, w.Widget]:
        self.scribble = Scribble(value=BAND)
        return {
            "scribble": self.scribble,
            "clear": w.Button(description="Clear", icon="eraser"),
            "another": w.Button(description="Next unseen image", icon="image"),
            "damage": choice("hidden in training (restarts)", DAMAGES, "large blocks"),
            "passes": slider("passes", (1, 2, 3, 5, 20), 2),
        }

    def parameters(self) -> dict[str, Any]:
        damage, shape = self.values.damage, self.train.image_shape
        noise: float | BlockNoise = 0.0 if damage == "nothing" else SHARE
        if damage in BLOCK_SIDES:
            noise = BlockNoise(SHARE, max(round(BLOCK_SIDES[damage] * min(shape[:2])), 1), shape)
        return {"n_hidden": 256, "activation": "relu", "weight_decay": 0.0, "noise": noise}

    def prepare(self) -> None:
        super().prepare()
        self.order = np.random.default_rng(self.seed).permutation(len(self.unseen))

    def clear(self) -> None:
        self.scribble.value = self.values.scribble = []

    def another(self) -> None:
        self.order = np.roll(self.order, -1)

    def draw(self) -> Pictures:
        shown = self.unseen[self.order[:SHOWN]]
        self.scribble.picture = images.data_uri(shown.images[0])
        self.hidden = self.scribble.covered(self.values.scribble, shown.image_shape)
        self.repaired = self.model.repair(shown.X, self.hidden, self.values.passes)
        stages = {
            "original": images.to_rgb(shown.images),
            "scribbled": images.painted_over(shown.images, self.hidden),
            "repaired": images.to_rgb(self.as_images(self.repaired)),
        }
        first = images.gallery([tiles[0] for tiles in stages.values()], [*stages], 3)
        steps, losses = self.recent()
        curve = {"loss": (steps, losses[:, 0])}
        return {
            "one": ("The network never sees what is under the orange", first),
            "many": (self.errors(shown.X), images.rows(stages)),
            "loss": charts.lines(curve, "step", "loss J", yaxis_rangemode="tozero"),
        }

    def errors(self, X: np.ndarray) -> str:
        if not self.hidden.any():
            return "Other unseen images. Nothing is hidden yet"
        ours, mean = (
            np.mean((guess - X)[:, self.hidden] ** 2) for guess in (self.repaired, self.model.mean_)
        )
        return f"Squared error a hidden pixel: {ours:.3f}, where the mean image has {mean:.3f}"

    def code(self) -> str:
        part = "test" if len(self.test) else "train"
        return (
            f"import numpy as np\n\nfrom mossae_lab import BlockNoise\n\n{super().code()}"
            f"x = {part}.sample(256, seed={self.seed}).X[{self.order[:SHOWN].tolist()}]\n"
            f"hidden = np.isin(range(x.shape[1]), {np.flatnonzero(self.hidden).tolist()})\n"
            f"repaired = model.repair(x, hidden, passes={self.values.passes})\n"
        )


class OddLab(LabelledLab):
    title = "Leave a class out"
    panels = {
        "classes": "Click the class to leave out of training",
        "scores": "",
        "auc": "AUC: 1 is perfect, and 0.5 is chance",
        "oddest": "The oddest test images: ✓ is the left-out class, and ✗ a false alarm",
    }
    grid = "classes classes / scores auc / oddest oddest"
    columns, rows = "3fr 2fr", "2fr 5fr 2fr"
    listens = {"classes": "click"}
    presets = {
        "A tight code": {"k": 4},
        "A roomy code": {"k": 128},
        "Nearest neighbour": {"method": "nearest neighbour"},
    }

    def controls(self) -> dict[str, w.Widget]:
        return {
            "method": choice("score", ("autoencoder", "PCA", "nearest neighbour"), "autoencoder"),
            "k": slider("k  units, or components", (4, 8, 16, 32, 64, 128), 32),
        }

    def prepare(self) -> None:
        super().prepare()
        self.known = self.known.sample(2000, self.seed)
        self.classes = np.intersect1d(self.known.y, self.unseen.y)[:16].tolist()
        self.left_out = self.classes[0]

    def point(self, panel: str, pointer: Pointer) -> None:
        self.left_out = self.classes[pointer.index]

    @remembered
    def scores(self, left_out: int, k: int) -> dict[str, np.ndarray]:
        return oddness(self.known.X[self.known.y != left_out], self.unseen.X, k, self.seed)

    def draw(self) -> Pictures:
        names, is_odd = self.known.class_names, self.unseen.y == self.left_out
        scores = self.scores(self.left_out, self.values.k)
        score, self.auc = scores[self.values.method], areas(scores, is_odd)
        edges = np.linspace(0, score.max() + 1e-6, 26)
        shares = {
            name: ((edges[1:] + edges[:-1]) / 2, np.histogram(score[rows], edges)[0] / rows.sum())
            for name, rows in {"the other classes": ~is_odd, "the left-out class": is_odd}.items()
            if rows.any()
        }
        oddest = self.unseen[np.argsort(-score)[:14]]
        found = ["right" if y == self.left_out else "wrong" for y in oddest.y]
        return {
            "classes": images.gallery(
                self.known.images[[np.argmax(self.known.y == c) for c in self.classes]],
                [names[c] for c in self.classes],
                len(self.classes),
                marks=["chosen" if c == self.left_out else "" for c in self.classes],
            ),
            "scores": (
                f"Scores of test images, with “{names[self.left_out]}” left out",
                charts.lines(shares, "squared error", "share", yaxis_tickformat=".0%"),
            ),
            "auc": charts.bars(
                [name.split()[-1] for name in self.auc],
                [*self.auc.values()],
                "",
                "AUC",
                ".2f",
                yaxis_range=[0, 1],
            ),
            "oddest": images.gallery(oddest.images, [*oddest.labels], 14, marks=found),
        }

    def status(self) -> str:
        return f"Each method learned from {np.sum(self.known.y != self.left_out):,} images"

    def code(self) -> str:
        return (
            "from mossae_lab.experiments.odd_images import areas, oddness\n\n"
            f"{self.rows_code.format(self)}known = known.sample(2000, seed={self.seed})\n"
            f"usual = known.X[known.y != {self.left_out}]\n"
            f"scores = oddness(usual, unseen.X, k={self.values.k}, seed={self.seed})\n"
            f"auc = areas(scores, unseen.y == {self.left_out})\n"
        )
