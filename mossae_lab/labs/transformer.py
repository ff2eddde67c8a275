"""Lesson 16: five features in two numbers, and the features that fire at a spot of a picture."""

from collections.abc import Iterator

import ipywidgets as w
import numpy as np
from scipy.sparse import csr_array

from mossae_lab.experiments.tokens import patch_tokens
from mossae_lab.labs.controls import slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.live_model import Steering
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.maths.superposition import planted, recovered
from mossae_lab.models.networks.top_k import TopKAutoencoder
from mossae_lab.models.networks.training import Step
from mossae_lab.plots import charts, images, tokens

POINTS = 3000
OFFERED, FEATURES_SHOWN, EXAMPLES, MOST_IMAGES = 12, 4, 4, 700


class SuperpositionLab(Lab):
    title = "Superposition"
    panels = {"plane": "", "neuron": "What one neuron says of each feature"}
    columns = "3fr 2fr"
    datasets = ()
    presets = {
        "Features are common": {"chance": 0.8},
        "Too few units": {"n_hidden": 3},
        "k = 2": {"k": 2},
        "Nine features": {"n_features": 9, "n_hidden": 16},
    }
    restart_on = ("n_features", "chance", "n_hidden", "k")
    opening_steps, steps_per_frame = 400, 3

    def controls(self) -> dict[str, w.Widget]:
        return {
            "n_features": slider("planted features", (3, 4, 5, 7, 9), 5),
            "chance": slider("chance that each is on", (0.02, 0.05, 0.1, 0.2, 0.4, 0.8), 0.05),
            "n_hidden": slider("m  units", (3, 5, 8, 16), 8),
            "k": slider("k  units kept", (1, 2), 1),
        }

    def start(self) -> None:
        v = self.values
        self.directions, self.X = planted(v.n_features, v.chance, POINTS, self.seed)
        self.run = Steering(
            TopKAutoencoder, (self.X,), n_hidden=v.n_hidden, k=v.k, random_state=self.seed
        )
        self.model = self.run.model

    def training(self) -> Iterator[Step]:
        while True:
            yield self.run.step(self.values, ())

    def draw(self) -> Pictures:
        D, h = self.model.coefs_[1], self.model.transform(self.X)
        is_used = (h > 0).any(axis=0)
        self.found, n = recovered(self.directions, D), len(self.directions)
        answers = charts.bars(range(1, n + 1), self.directions[:, 1], "feature", "neuron 2", ".2f")
        return {
            "plane": (
                f"{self.found} of the {n} planted directions are found",
                tokens.directions(self.X[:1500], self.directions, D[is_used]),
            ),
            "neuron": answers,
        }

    def status(self) -> str:
        explained = self.model.explained_variance(self.X)
        return f"Step {len(self.run.history):,} · {explained:.1%} of the variance is explained"

    def code(self) -> str:
        v = self.values
        return (
            "from mossae_lab.maths.superposition import planted\n\n"
            f"directions, X = planted({v.n_features}, {v.chance}, {POINTS}, seed={self.seed})\n"
            f"{self.run.code('X')}"
        )


class FeatureLab(Lab):
    title = "Inside a transformer"
    panels = {"picture": "Click a spot", "offered": "Or choose another picture", "features": ""}
    grid = "picture features / offered features"
    columns, rows = "2fr 3fr", "2fr 1fr"
    listens = {"picture": "click", "offered": "click"}
    presets = {"Few features": {"n_hidden": 64}, "One at a time": {"k": 1}}
    datasets, default_dataset, max_side = ("clipart",), "clipart", None

    def controls(self) -> dict[str, w.Widget]:
        return {
            "n_hidden": slider("m  features", (64, 128, 256, 512, 1024), 512),
            "k": slider("k  kept for a token", (1, 4, 8, 16), 8),
            "others": w.Button(description="Other pictures", icon="image"),
        }

    def prepare(self) -> None:
        self.pictures = self.train.sample(MOST_IMAGES, self.seed)
        (self.tokens,) = patch_tokens(self.pictures)
        self.order = np.random.default_rng(self.seed).permutation(len(self.pictures))
        offered = self.order[:OFFERED]
        self.row, self.spot = offered[self.pictures.y[offered].argmin()], (1, 1)

    @remembered
    def trained(self, n_hidden: int, k: int) -> tuple[TopKAutoencoder, csr_array]:
        rows = self.tokens.reshape(-1, self.tokens.shape[-1])
        model = TopKAutoencoder(n_hidden, k, random_state=self.seed).fit(rows)
        return model, model.sparse_codes(rows)

    def others(self) -> None:
        self.order = np.roll(self.order, -OFFERED)
        self.row = self.order[0]

    def point(self, panel: str, pointer: Pointer) -> None:
        if panel == "offered":
            self.row = self.order[pointer.index]
        else:
            _, n_rows, n_columns, _ = self.tokens.shape
            self.spot = int(pointer.y * n_rows), int(pointer.x * n_columns)

    def draw(self) -> Pictures:
        _, codes = self.trained(self.values.n_hidden, self.values.k)
        grid, pictures = self.tokens.shape[:3], self.pictures.images
        self.h = codes[[np.ravel_multi_index((self.row, *self.spot), grid)]].toarray()[0]
        firing = np.argsort(-self.h)[: min(FEATURES_SHOWN, self.values.k)]
        strips = {}
        for j in firing:
            maps = codes[:, [j]].toarray().reshape(grid)
            here = tokens.best_examples(pictures[[self.row]], maps[[self.row]], 1)
            best = tokens.best_examples(pictures, maps, EXAMPLES)
            strips[f"#{j}: {self.h[j]:.1f}"] = np.concatenate([here, best])
        offered = self.order[:OFFERED]
        marks = ["chosen" if row == self.row else "" for row in offered]
        heading = "Its strongest features: lit here, and on their best examples"
        return {
            "picture": images.sheet([tokens.outlined(pictures[self.row], self.spot, grid[1:])]),
            "offered": images.gallery(pictures[offered], [""] * len(offered), 6, marks=marks),
            "features": (heading, images.rows(strips)),
        }

    def status(self) -> str:
        count = np.prod(self.tokens.shape[:3])
        return f"The features were learned from {count:,} tokens, with no labels"

    def code(self) -> str:
        model, _ = self.trained(self.values.n_hidden, self.values.k)
        return (
            "from mossae_lab.experiments.tokens import patch_tokens\n\n"
            f"(tokens,) = patch_tokens(train.sample({MOST_IMAGES}, seed={self.seed}))\n"
            f"model = ml.{model!r}.fit(tokens.reshape(-1, tokens.shape[-1]))\n"
            f"h = model.transform([tokens[{self.row}, {self.spot[0]}, {self.spot[1]}]])[0]\n"
        )
