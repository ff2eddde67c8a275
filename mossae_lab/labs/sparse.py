"""Lesson 02: the sparse autoencoder's three penalties, and edge detectors."""

from typing import Any, ClassVar

import ipywidgets as w
import numpy as np

from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.parts.live_model import LiveModelLab
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.maths.losses import sparsity_penalty, squared_error, weight_penalty
from mossae_lab.maths.whitening import whiten_patches
from mossae_lab.models.networks.autoencoder import SparseAutoencoder
from mossae_lab.plots import charts

RHO = (0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
BETA = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
LAMBDA = (0.0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1)


class SparseLab(LiveModelLab):
    title = "Sparse autoencoder"
    panels = {
        "filters": "Filters: orange excites a unit, blue quietens it",
        "rebuilt": "Unseen images",
        "activity": "How active the units are",
        "loss": "The three parts of J",
    }
    grid = "filters rebuilt / filters activity / filters loss"
    columns, rows = "10fr 9fr", "5fr 8fr 9fr"
    presets = {
        "Pen strokes": {"steps": 1000},
        "Whole digits": {"sparsity_target": 0.02, "steps": 500},
        "No sparsity": {"sparsity_weight": 0.0, "steps": 500},
        "Too sparse": {"sparsity_target": 0.005, "sparsity_weight": 10.0, "steps": 500},
        "No weight decay": {"weight_decay": 0.0, "steps": 500},
        "Too much decay": {"weight_decay": 0.1, "sparsity_weight": 0.1, "steps": 500},
    }
    estimator = SparseAutoencoder
    restart_on: ClassVar[tuple[str, ...]] = ("n_hidden",)
    live: ClassVar[tuple[str, ...]] = (
        "sparsity_target",
        "sparsity_weight",
        "weight_decay",
        "noise",
    )
    opening_steps, steps_per_frame = 400, 4

    def controls(self) -> dict[str, w.Widget]:
        return {
            "sparsity_target": slider("ρ  target activation", RHO, 0.1),
            "sparsity_weight": slider("β  sparsity weight", BETA, 3.0),
            "weight_decay": slider("λ  weight decay", LAMBDA, 3e-3),
            "noise": slider("share of input hidden", (0.0, 0.1, 0.25, 0.5, 0.75), 0.0),
            "n_hidden": slider("k  units (restarts)", (16, 36, 64, 100, 196, 400), 100),
        }

    def draw(self) -> Pictures:
        v, X = self.values, self.X_unseen
        h = self.model.transform(X)
        rebuilt = self.model.inverse_transform(h)
        parts = {
            "error": squared_error(rebuilt, X)[0],
            "sparsity": sparsity_penalty(h, v.sparsity_target, v.sparsity_weight)[0],
            "decay": sum(weight_penalty(W, v.weight_decay)[0] for W in self.model.coefs_),
        }
        steps, losses = self.recent()
        curves = {name: (steps, losses[:, i]) for i, name in enumerate(parts)}
        now = " + ".join(f"{name} {value:.2f}" for name, value in parts.items())
        mark = (f"ρ = {v.sparsity_target:g}", v.sparsity_target)
        activity = charts.histogram(h, np.linspace(0, 1, 41), "activation h", "share", mark)
        return {
            "filters": self.filters(),
            "rebuilt": self.pairs(self.visible(X), self.visible(rebuilt), 7),
            "activity": (f"Activations: their mean is {h.mean():.3f}", activity),
            "loss": (f"J = {now}", charts.lines(curves, "step", "loss", yaxis_rangemode="tozero")),
        }

    def visible(self, rows: np.ndarray) -> np.ndarray:
        return rows


class EdgeLab(SparseLab):
    title = "Edges from photographs"
    datasets, default_dataset = ("photo-patches",), "photo-patches"
    presets = {
        "Edges": {"steps": 2000},
        "No sparsity": {"sparsity_weight": 0.0, "steps": 2000},
        "No whitening": {"whiten": False, "steps": 2000},
        "Over-complete": {"n_hidden": 100, "steps": 2000},
    }
    restart_on = ("n_hidden", "whiten")
    live = ("sparsity_target", "sparsity_weight", "weight_decay")
    opening_steps, steps_per_frame, batch_size = 1500, 15, 256

    def controls(self) -> dict[str, w.Widget]:
        return {
            "sparsity_target": slider("ρ  target activation", RHO, 0.02),
            "sparsity_weight": slider("β  sparsity weight", BETA, 3.0),
            "weight_decay": slider("λ  weight decay", LAMBDA, 3e-3),
            "n_hidden": slider("k  units (restarts)", (9, 16, 25, 49, 64, 100), 25),
            "whiten": choice("input (restarts)", {"whitened": True, "raw pixels": False}, True),
        }

    def parameters(self) -> dict[str, Any]:
        parameters = super().parameters()
        del parameters["whiten"]
        return parameters | {"decoder": "linear", "input_range": (0, 1)}

    def start(self) -> None:
        self.prepare()
        self.rows_code = "train.X"
        if self.values.whiten:
            self.X_unseen, self.X = whiten_patches(self.X_unseen, self.X), whiten_patches(self.X)
            self.rows_code = "whiten_patches(train.X)"
        super().start()

    def code(self) -> str:
        return "from mossae_lab.maths.whitening import whiten_patches\n\n" + super().code()

    def visible(self, rows: np.ndarray) -> np.ndarray:
        return 0.5 + rows / 2 if self.values.whiten else rows
