"""Lesson 01: an autoencoder in training, a map of its code, and a walk between two codes."""

from typing import Any

import ipywidgets as w
import numpy as np
from sklearn.decomposition import PCA

from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.live_model import LiveModelLab
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.maths.losses import squared_error
from mossae_lab.models.networks.autoencoder import Autoencoder, EncoderDecoder
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder
from mossae_lab.plots import charts, images

RATES = (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0)
SIZES = (2, 4, 9, 16, 25, 36, 64, 100)


class TrainingLab(LiveModelLab):
    title = "Autoencoder"
    panels = {
        "rebuilt": "Unseen images, and what is left of them after the bottleneck",
        "filters": "Filters: one column of W₁ each",
        "loss": "",
    }
    grid = "rebuilt rebuilt / filters loss"
    columns, rows = "2fr 3fr", "1fr 2fr"
    presets = {
        "Tight bottleneck": {"n_hidden": 2, "steps": 400},
        "Roomy": {"n_hidden": 100, "steps": 400},
        "Linear, like PCA": {"activation": "linear", "steps": 400},
        "Learning rate too low": {"learning_rate": 1e-4, "steps": 400},
        "Learning rate too high": {"learning_rate": 1.0, "steps": 400},
    }
    estimator = Autoencoder
    restart_on, live = ("n_hidden", "activation", "solver"), ("learning_rate",)
    opening_steps, steps_per_frame = 100, 3

    def controls(self) -> dict[str, w.Widget]:
        return {
            "learning_rate": slider("η  learning rate", RATES, 0.01),
            "n_hidden": slider("k  units (restarts)", SIZES, 25),
            "activation": choice("activation (restarts)", ("sigmoid", "linear"), "sigmoid"),
            "solver": choice("optimiser (restarts)", {"Adam": "adam", "SGD": "sgd"}, "adam"),
        }

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"decoder": self.values.activation}

    def prepare(self) -> None:
        super().prepare()
        pca = PCA(min(SIZES[-1], *self.X.shape), svd_solver="randomized", random_state=0)
        kept = pca.fit(self.X).explained_variance_.cumsum() * (1 - 1 / len(self.X))
        self.pca_loss = (self.X.var(axis=0).sum(dtype=float) - kept).clip(0) / 2

    def draw(self) -> Pictures:
        X, k = self.X_unseen, self.values.n_hidden
        rebuilt = self.model.reconstruct(X)
        steps, losses = self.recent()
        floor = self.pca_loss[:k][-1]
        curves: dict[str, Any] = {
            "autoencoder": (steps, losses[:, 0]),
            f"PCA with {k} components": ([0, max(len(self.history), 10)], [floor, floor]),
        }
        chart = charts.lines(curves, "step", "training loss", yaxis_rangemode="tozero")
        return {
            "rebuilt": self.pairs(X, rebuilt, 11),
            "filters": self.filters(),
            "loss": (f"Training loss; on unseen images, {squared_error(rebuilt, X)[0]:.2f}", chart),
        }


class CodeLab(Lab):
    """A lab that looks inside a trained autoencoder of one of three kinds."""

    def kinds(self) -> w.Widget:
        return choice("autoencoder", ("linear", "sigmoid", "deep"), "deep")

    @remembered
    def trained(self, kind: str, k: int) -> EncoderDecoder:
        epochs = 10 if len(self.train) >= 5000 else None
        shared: dict[str, Any] = {"epochs": epochs, "random_state": self.seed}
        model: EncoderDecoder = Autoencoder(k, activation=kind, decoder=kind, **shared)
        if kind == "deep":
            model = StackedSparseAutoencoder(
                (64, k), sparsity_target=0.5, sparsity_weight=0.0, learning_rate=0.02, **shared
            )
        return model.fit(self.train.X)


class CodeMapLab(CodeLab):
    title = "A map of the code"
    panels = {"map": "Point anywhere on the map", "here": "", "plane": "The whole map, decoded"}
    grid = "map here / map plane"
    columns, rows = "5fr 3fr", "1fr 2fr"
    listens = {"map": "hover"}
    presets = {"Linear, like PCA": {"kind": "linear"}, "One sigmoid layer": {"kind": "sigmoid"}}

    def controls(self) -> dict[str, w.Widget]:
        shares = {f"{share:.0%}": float(share) for share in np.linspace(0, 1, 21).round(2)}
        return {
            "kind": self.kinds(),
            "across": slider("h₁  across the map", shares, 0.5),
            "up": slider("h₂  up the map", shares, 0.5),
        }

    def start(self) -> None:
        self.shown = self.train.sample(800, self.seed)

    @remembered
    def chart(self, kind: str) -> tuple[np.ndarray, np.ndarray, Pictures]:
        """The map's corners, and the pictures that pointing leaves alone."""
        model = self.trained(kind, 2)
        h = model.transform(self.shown.X)
        low, high = h.min(axis=0), h.max(axis=0)
        across, up = np.meshgrid(np.linspace(0, 1, 10), np.linspace(1, 0, 10))
        plane = low + np.stack([across.ravel(), up.ravel()], axis=1) * (high - low)
        pictures = {
            "map": charts.class_map(h, self.shown.y, self.shown.class_names, "h₁", "h₂"),
            "plane": images.sheet(self.as_images(model.inverse_transform(plane))),
        }
        return low, high, pictures

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        self.h = [pointer.x, pointer.y]
        return self.decoded()

    def decoded(self) -> Pictures:
        image = self.as_images(self.trained(self.values.kind, 2).inverse_transform([self.h]))
        return {"here": (f"h = ({self.h[0]:.2f}, {self.h[1]:.2f}) decodes to", images.sheet(image))}

    def draw(self) -> Pictures:
        v = self.values
        low, high, pictures = self.chart(v.kind)
        self.h = (low + (v.across, v.up) * (high - low)).tolist()
        return {**pictures, **self.decoded()}

    def status(self) -> str:
        return "The colours are for you: the autoencoder never saw a label"

    def code(self) -> str:
        return (
            f"model = ml.{self.trained(self.values.kind, 2)!r}.fit(train.X)\n"
            f"h = model.transform(train.X)\nimage = model.inverse_transform([{self.h}])\n"
        )


class MorphLab(CodeLab):
    title = "From one image to another"
    panels = {"pick": "Click to choose the two ends", "now": "", "path": "The whole way"}
    grid = "pick now / path path"
    columns, rows = "3fr 2fr", "4fr 3fr"
    listens = {"pick": "click"}
    presets = {"Linear, like PCA": {"kind": "linear"}, "A tight code": {"n_hidden": 4}}

    def controls(self) -> dict[str, w.Widget]:
        return {
            "t": slider("t  share of the way", np.linspace(0, 1, 21).round(2).tolist(), 0.5),
            "n_hidden": slider("k  units", (4, 9, 16, 36), 9),
            "kind": self.kinds(),
        }

    def prepare(self) -> None:
        self.offered = self.train.sample(24, self.seed)
        self.ends = [len(self.offered) // 8, len(self.offered) * 5 // 12]

    def point(self, panel: str, pointer: Pointer) -> None:
        self.ends = [self.ends[1], pointer.index]

    def draw(self) -> Pictures:
        model = self.trained(self.values.kind, self.values.n_hidden)
        x = self.offered.X[self.ends]
        t = np.array([*np.linspace(0, 1, 9), self.values.t])
        mix = np.stack([1 - t, t], axis=1)
        pixels = self.as_images(mix @ x)
        codes = self.as_images(model.inverse_transform(mix @ model.transform(x)))
        names = dict(zip(self.ends, ("from", "to"), strict=True))
        captions = [names.get(row, "") for row in range(len(self.offered))]
        marks = ["chosen" if caption else "" for caption in captions]
        both = images.gallery([pixels[-1], codes[-1]], ["mixing pixels", "mixing codes"], 2)
        return {
            "pick": images.gallery(self.offered.images, captions, 8, marks=marks),
            "now": (f"At t = {self.values.t:g}", both),
            "path": images.rows({"mixing pixels": pixels[:-1], "mixing codes": codes[:-1]}),
        }

    def code(self) -> str:
        return (
            f"model = ml.{self.trained(self.values.kind, self.values.n_hidden)!r}.fit(train.X)\n"
            f"h = model.transform(train.sample(24, seed={self.seed}).X[{self.ends}])\n"
            f"t = {self.values.t}\nimage = model.inverse_transform([(1 - t) * h[0] + t * h[1]])\n"
        )
