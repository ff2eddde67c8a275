"""Lesson 15: augmentations to tick, and the classes that gather without a label."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.experiments.probing import probe
from mossae_lab.labs.controls import slider, tick
from mossae_lab.labs.parts.live_model import LiveModelLab
from mossae_lab.labs.parts.moving_map import move_map
from mossae_lab.labs.parts.panel import Picture, Pictures
from mossae_lab.maths.augmentations import Augmentations, augment
from mossae_lab.models.networks.contrastive import ContrastiveEncoder
from mossae_lab.models.networks.mossae import MOSSAE
from mossae_lab.models.networks.training import Step
from mossae_lab.plots import charts, comparisons, images

TICKED = {"shear": 0.3, "zoom": 0.25, "shift": 0.07, "elastic": 0.1, "brightness": 0.4, "flip": 0.5}
NONE = dict.fromkeys(TICKED, False) | {"rotation": 0}
SIDE, MOSSAE_ROWS = 14, 3000


class ContrastiveLab(LiveModelLab):
    title = "Contrastive learning"
    panels = {
        "map": "Unseen images, near those with like codes",
        "views": "Two views of each image",
        "accuracy": "With five labels a class",
    }
    grid = "map views / map accuracy"
    columns, rows = "6fr 5fr", "2fr 3fr"
    presets = {
        "No augmentation": NONE,
        "Brightness only": NONE | {"brightness": True},
        "Any way up": {"rotation": 180},
        "Mirrors": {"flip": True},
        "Cold": {"temperature": 0.05},
    }
    estimator = ContrastiveEncoder
    live = ("temperature", "rotation", *TICKED)
    rows_code = f"train.within({SIDE}).images"
    opening_steps, steps_per_frame = 400, 10

    def controls(self) -> dict[str, w.Widget]:
        return {
            "temperature": slider("τ  temperature", (0.05, 0.1, 0.2, 0.5, 1.0, 2.0), 0.5),
            "rotation": slider("rotation, in degrees", (0, 17, 45, 90, 180), 17),
            **{name: tick(name, name != "flip") for name in TICKED},
        }

    def parameters(self) -> dict[str, Any]:
        ticked = {name: most if getattr(self.values, name) else 0 for name, most in TICKED.items()}
        return super().parameters() | ticked

    def prepare(self) -> None:
        self.X = self.train.within(SIDE).images
        self.pool, self.unseen = (
            self.train.sample(300, self.seed),
            self.held_out.sample(400, self.seed),
        )
        self.small = [part.within(SIDE).images for part in (self.pool, self.unseen)]
        mossae = MOSSAE(random_state=self.seed)
        mossae.fit(self.train.sample(MOSSAE_ROWS, self.seed).within(SIDE).X)
        fused = (mossae.transform(part.within(SIDE).X) for part in (self.pool, self.unseen))
        self.rivals = {
            "pixels": self.score(self.pool.X, self.unseen.X),
            "MOSSAE": self.score(*fused),
        }

    def score(self, F: np.ndarray, F_test: np.ndarray) -> float:
        return probe(F, self.pool.y, F_test, self.unseen.y, draws=3)

    def start(self) -> None:
        super().start()
        self.points = np.random.default_rng(self.seed).normal(0, 0.01, (len(self.unseen), 2))
        self.mapped_at = -100

    def training(self) -> Iterator[Step]:
        while True:
            yield self.run.step(SimpleNamespace(**self.parameters()), self.live)

    def draw(self) -> Pictures:
        pool, unseen = (self.model.codes(part) for part in self.small)
        # The map takes a step for each one of training, so that it keeps up.
        self.points = move_map(
            self.points, unseen[-1], min(len(self.history) - self.mapped_at, 150)
        )
        self.mapped_at = len(self.history)
        bare = {"xaxis_visible": False, "yaxis_visible": False}
        return {
            "map": charts.class_map(
                self.points, self.unseen.y, self.data.class_names, "", "", **bare
            ),
            "views": self.views(),
            "accuracy": self.accuracy(pool, unseen),
        }

    def views(self) -> Picture:
        now, rng = self.parameters(), np.random.default_rng(self.seed)
        most = Augmentations(*(now[name] for name in Augmentations._fields))
        x = self.as_images(self.unseen.sample(7, self.seed).X)
        return images.rows(
            {"image": x, "view 1": augment(x, most, rng), "view 2": augment(x, most, rng)}
        )

    def accuracy(self, pool: list[np.ndarray], unseen: list[np.ndarray]) -> Picture:
        if np.isnan(self.rivals["pixels"]):
            return "An accuracy needs labelled images of two classes."
        self.scores = self.rivals | {
            f"layer {i + 1}": self.score(pool[i], unseen[i]) for i in range(len(pool))
        }
        return comparisons.ranking(self.scores, "layer 3").update_xaxes(
            range=[min(0.4, *self.scores.values()) - 0.03, 1.1], tickvals=np.linspace(0, 1, 6)
        )
