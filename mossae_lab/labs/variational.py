"""Lesson 14: a variational autoencoder's map beside a plain one's, and units that collapse."""

from itertools import islice
from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.labs.controls import slider
from mossae_lab.labs.parts.live_model import WITHOUT_END, LiveModelLab
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.maths.variational import gaussian_kl
from mossae_lab.models.networks.variational import VariationalAutoencoder
from mossae_lab.plots import charts, images
from mossae_lab.plots.theme import GREY

BETA = (0.0, 0.1, 0.3, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0)
LAYERS = (128, 64)
COLLAPSED = 0.05  # nats


class VariationalLab(LiveModelLab):
    """A small variational autoencoder whose β can be moved, and which draws new images."""

    estimator = VariationalAutoencoder
    live = ("beta",)
    opening_steps, steps_per_frame = 600, 8

    def controls(self) -> dict[str, w.Widget]:
        return {
            "beta": slider("β  weight of the KL term", BETA, 1.0),
            "redraw": w.Button(description="Draw new images", icon="random"),
        }

    def parameters(self) -> dict[str, Any]:
        return {"n_hidden": 2, "layer_sizes": LAYERS} | super().parameters()

    def prepare(self) -> None:
        super().prepare()
        self.draws = 0

    def redraw(self) -> None:
        self.draws += 1


class PriorLab(VariationalLab):
    title = "Two maps of the code"
    panels = {
        "plain": "Plain: the same layers, and β = 0",
        "map": "",
        "plain_new": "Decoded from ×, drawn from a fitted Gaussian",
        "new": "Decoded from ×, drawn from N(0, I)",
    }
    grid = "plain map / plain_new new"
    rows = "5fr 2fr"
    presets = {"A weak prior": {"beta": 0.1}, "Strong": {"beta": 10.0}, "Collapse": {"beta": 100.0}}

    def prepare(self) -> None:
        super().prepare()
        self.shown = self.held_out.sample(700, self.seed)
        self.plain = VariationalAutoencoder(
            2, layer_sizes=LAYERS, beta=0, epochs=WITHOUT_END, anneal=False, random_state=self.seed
        )
        list(islice(self.plain.fit_steps(self.X), self.opening_steps))

    def draw(self) -> Pictures:
        epsilon = np.random.default_rng(self.draws).standard_normal((16, 2))
        h = self.plain.transform(self.shown.X)
        # The plain code has no prior, so it gets the Gaussian that fits it best.
        root = np.linalg.cholesky(np.cov(h.T, bias=True) + 1e-6 * np.eye(2))
        points = h.mean(axis=0) + epsilon @ root.T
        mu, log_var = self.model.posterior(self.shown.X)
        circle = {"type": "circle", "x0": -2, "x1": 2, "y0": -2, "y1": 2, "line_color": GREY}
        reach = 1.05 * max(np.abs(mu).max(), 3) * np.array([-1, 1])
        return {
            "plain": self.map(h, points, showlegend=False),
            "map": (
                f"Variational: each image's μ. A typical σ is {np.median(np.exp(log_var / 2)):.2f}",
                self.map(mu, epsilon, shapes=[circle], xaxis_range=reach, yaxis_range=reach),
            ),
            "plain_new": images.sheet(self.as_images(self.plain.inverse_transform(points)), 8),
            "new": images.sheet(self.as_images(self.model.inverse_transform(epsilon)), 8),
        }

    def map(self, h: np.ndarray, drawn: np.ndarray, **look: Any) -> Any:
        chart = charts.class_map(h, self.shown.y, self.shown.class_names, "h₁", "h₂", **look)
        cross = {
            "symbol": "x",
            "size": 11,
            "color": "black",
            "line": {"color": "white", "width": 1},
        }
        return chart.update_traces(marker_size=5).add_scatter(
            x=drawn[:, 0], y=drawn[:, 1], mode="markers", marker=cross, showlegend=False
        )


class CollapseLab(VariationalLab):
    title = "How many units are used?"
    panels = {"units": "", "new": "New images, from N(0, I)", "rebuilt": "Unseen images"}
    grid = "units new / rebuilt rebuilt"
    columns, rows = "3fr 2fr", "2fr 1fr"
    presets = {
        "No prior": {"beta": 0.0},
        "Some collapse": {"beta": 4.0},
        "All collapse": {"beta": 100.0},
    }
    restart_on = ("n_hidden",)

    def controls(self) -> dict[str, w.Widget]:
        return {
            "n_hidden": slider("k  units (restarts)", (2, 4, 8, 16, 32), 16)
        } | super().controls()

    def draw(self) -> Pictures:
        X, k = self.X_unseen, self.values.n_hidden
        self.kl = np.sort(gaussian_kl(*self.model.posterior(X)).mean(axis=0))[::-1]
        look: dict[str, Any] = {"yaxis_range": [0, max(3, 1.05 * self.kl[0])]}
        bars = charts.bars(range(1, k + 1), self.kl, "units, busiest first", "KL", "", **look)
        used = np.sum(self.kl > COLLAPSED)
        return {
            "units": (f"{used} of {k} units are in use, and carry {self.kl.sum():.1f} nats", bars),
            "new": images.sheet(self.as_images(self.model.sample(25, self.draws))),
            "rebuilt": self.pairs(X, self.model.reconstruct(X), 12),
        }
