"""Lesson 03: a stack built layer by layer, and what pre-training is worth."""

from collections.abc import Iterator
from itertools import product

import ipywidgets as w
import numpy as np

from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.labs.parts.scoring import LabelledLab
from mossae_lab.models.networks.stacked import StackedSparseAutoencoder
from mossae_lab.models.networks.stacked_classifier import StackedAutoencoderClassifier
from mossae_lab.models.networks.training import Step
from mossae_lab.plots import charts, images

SHAPES = {"100, 49, 25": (100, 49, 25), "64, 25, 9": (64, 25, 9), "49, 16, 4": (49, 16, 4)}
LAYERS = ("layer1", "layer2", "layer3")


class StackLab(Lab):
    title = "Build a stack"
    panels = dict.fromkeys(LAYERS, "") | {"loss": "", "rebuilt": "Unseen images", "unit": ""}
    grid = "layer1 layer2 layer3 / loss loss rebuilt / loss loss unit"
    rows = "9fr 4fr 4fr"
    listens = dict.fromkeys(LAYERS, "click")
    presets = {
        "The finished stack": {"steps": 10_000},
        "Too narrow": {"layer_sizes": SHAPES["49, 16, 4"], "steps": 10_000},
        "Too sparse": {"sparsity_target": 0.02, "sparsity_weight": 3.0, "steps": 10_000},
    }
    restart_on = ("layer_sizes", "sparsity_target", "sparsity_weight")
    opening_steps, steps_per_frame = 960, 8

    def controls(self) -> dict[str, w.Widget]:
        return {
            "layer_sizes": choice("units in each layer", SHAPES, SHAPES["100, 49, 25"]),
            "sparsity_target": slider("ρ  target activation", (0.02, 0.05, 0.1, 0.2, 0.3), 0.2),
            "sparsity_weight": slider("β  sparsity weight", (0.0, 0.03, 0.1, 0.3, 1.0, 3.0), 0.1),
        }

    def prepare(self) -> None:
        self.probe = self.held_out.sample(600, self.seed)

    def start(self) -> None:
        epochs = -(-320 // -(-len(self.train) // 128))  # at least 320 steps a stage
        self.model = StackedSparseAutoencoder(
            **{name: getattr(self.values, name) for name in self.restart_on},
            weight_decay=3e-4,
            epochs=epochs,
            finetune_epochs=epochs,
            batch_size=128,
            random_state=self.seed,
        )
        self.steps = self.model.fit_steps(self.train.X)
        self.history = [next(self.steps)]
        self.errors: dict[str, dict[int, float]] = {}
        self.unit = (0, 0)

    def training(self) -> Iterator[Step]:
        for step in self.steps:
            self.history.append(step)
            if step.number % 20 == 0:
                error = -self.model.score(self.probe.X[::3])
                self.errors.setdefault(step.stage, {})[len(self.history)] = error
            yield step

    def point(self, panel: str, pointer: Pointer) -> None:
        if pointer.index is not None and LAYERS.index(panel) < len(self.model.coefs_) // 2:
            self.unit = (LAYERS.index(panel), pointer.index)

    def draw(self) -> Pictures:
        X, shape = self.probe.X, self.probe.image_shape
        codes = self.model.codes(X)
        pictures: dict = {
            name: (f"Layer {i}", "Waiting for the layer before it.")
            for i, name in enumerate(LAYERS, 1)
        }
        for i, (name, h) in enumerate(zip(LAYERS, codes, strict=False), 1):
            excites = (h - h.mean(axis=0)).T @ X  # each unit's covariance with each pixel
            sheet = images.sheet(excites.reshape(-1, *shape), signed=True)
            pictures[name] = (f"Layer {i}: what excites each unit", sheet)
        layer, unit = self.unit
        best = np.argsort(-codes[layer][:, unit])[:10]
        shown = np.linspace(0, len(X) - 1, 4).astype(int)
        rebuilt = self.model.inverse_transform(codes[-1][shown]).reshape(-1, *shape)
        curves = {stage: ([*at], [*at.values()]) for stage, at in self.errors.items()}
        chart = charts.lines(curves, "step", "loss", yaxis_rangemode="tozero", showlegend=True)
        return pictures | {
            "loss": ("Loss in pixels on unseen images, through all the layers so far", chart),
            "rebuilt": images.rows({"input": self.probe.images[shown], "rebuilt": rebuilt}),
            "unit": (
                f"Favourites of layer {layer + 1}, unit {unit + 1}",
                images.sheet(self.probe.images[best], 5),
            ),
        }

    def status(self) -> str:
        step = self.history[-1]
        return (
            f"{step.stage}: step {step.number} of {step.total} · click a unit to see its favourites"
        )

    def code(self) -> str:
        return (
            f"model = ml.{self.model!r}\nsteps = model.fit_steps(train.X)\n"
            f"for _ in range({len(self.history)}):\n    next(steps)\n"
        )


class LabelsLab(LabelledLab):
    title = "How many labels?"
    panels = {"accuracy": "Accuracy on unseen images", "given": "Three labels a class"}
    columns = "3fr 1fr"
    presets = {
        "Few unlabelled images": {"pool": 100},
        "No noise": {"noise": 0.0},
        "Clothes": {"dataset": "fashion-10k"},
    }
    per_class = (1, 3, 10, 30, 100)

    def controls(self) -> dict[str, w.Widget]:
        return {
            "pool": slider("pre-train on", (100, 300, 1000, 3000, 10_000), 10_000),
            "noise": slider("share of input hidden", (0.0, 0.25, 0.5), 0.25),
            "draw_number": slider("which images get labels", range(1, 6), 1),
        }

    @remembered
    def stack(self, pool: int, noise: float) -> StackedSparseAutoencoder:
        stack = StackedSparseAutoencoder(
            (100, 64),
            sparsity_target=0.1,
            sparsity_weight=1.0,
            weight_decay=3e-3,
            epochs=12 if min(pool, len(self.train)) >= 5000 else None,
            noise=noise,
            finetune_epochs=0,
            random_state=self.seed,
        )
        return stack.fit(self.train.sample(pool, self.seed).X)

    def classifier(self, noise: float) -> StackedAutoencoderClassifier:
        return StackedAutoencoderClassifier(
            (100, 64), epochs=0, noise=noise, batch_size=32, random_state=self.seed
        )

    def prepare(self) -> None:
        self.scores: dict[tuple, float] = {}

    def draw(self) -> Iterator[Pictures]:
        """Each point appears as soon as its network is trained."""
        v = self.values
        parts = [self.train.split(per_class=k, seed=v.draw_number)[0] for k in self.per_class]
        by_size = {int((few.y >= 0).sum()): few for few in parts}
        order = np.argsort(parts[1].y, kind="stable")
        yield {"given": images.sheet(parts[1].images[order[parts[1].y[order] >= 0][:36]], 3)}
        pools = {"pre-trained without labels": v.pool, "from random weights": None}
        self.curves: dict[str, tuple[list, list]] = {name: ([], []) for name in pools}
        for name, (n, few) in product(reversed(pools), by_size.items()):
            if (key := (pools[name], v.noise, v.draw_number, n)) not in self.scores:
                yield self.chart(list(by_size))
                stack = self.stack(v.pool, v.noise) if pools[name] else None
                model = self.classifier(v.noise).fit(few.X, few.y, stack=stack)
                self.scores[key] = model.score(self.test.X, self.test.y)
            self.curves[name][0].append(n)
            self.curves[name][1].append(self.scores[key])
        yield self.chart(list(by_size))

    def chart(self, sizes: list[int]) -> Pictures:
        across: dict = {"type": "log", "tickvals": sizes}
        across["range"] = np.log10([0.8 * sizes[0], 1.25 * sizes[-1]])
        look: dict = {"xaxis": across, "yaxis_tickformat": ".0%", "showlegend": True}
        return {"accuracy": charts.lines(self.curves, "labelled images", "accuracy", True, **look)}

    def status(self) -> str:
        pool = min(self.values.pool, len(self.train))
        return f"Pre-trained on {pool:,} images. Try several draws before you believe a gap"

    def code(self) -> str:
        v = self.values
        return (
            f"stack = ml.{self.stack(v.pool, v.noise)!r}\n"
            f"stack.fit(train.sample({v.pool}, seed={self.seed}).X)\n"
            f"model = ml.{self.classifier(v.noise)!r}\n"
            f"accuracy = {{}}\nfor k in {self.per_class}:\n"
            f"    few = train.split(per_class=k, seed={v.draw_number})[0]\n"
            "    fits = (model.fit(few.X, few.y, stack=start) for start in (stack, None))\n"
            "    accuracy[k] = [fit.score(test.X, test.y) for fit in fits]\n"
            "print(accuracy)\n"
        )
