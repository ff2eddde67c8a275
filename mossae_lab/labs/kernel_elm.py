"""Lesson 06: boundaries to shape by clicking, a map of C and scale, and the far distance."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import ipywidgets as w
import numpy as np
from sklearn.datasets import make_circles, make_moons

from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.labs.parts.scoring import NEEDS_LABELS
from mossae_lab.models.elm.elm import ELMClassifier
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.plots import charts, images
from mossae_lab.plots.kernels import accuracy_grid, plane, regions
from mossae_lab.progress import progress

KERNELS = {"Gaussian": "rbf", "wavelet": "wavelet", "multi-scale": "multiscale_wavelet"}
SCALES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 4.0, 8.0)
CS = (0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4)
FACTORS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16)
FACTOR_NAMES = [f"{factor:g}" if factor >= 1 else f"1/{1 / factor:g}" for factor in FACTORS]


def pattern(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two classes of points, within about −2…2."""
    rng = np.random.default_rng(seed)
    if name == "moons":
        X, y = make_moons(40, noise=0.15, random_state=seed)
        return (X - (0.5, 0.25)) * (1.1, 1.5), y
    if name == "rings":
        X, y = make_circles(50, noise=0.08, factor=0.45, random_state=seed)
        return 1.5 * X, y
    if name == "chequer":
        X = rng.uniform(-1.8, 1.8, (40, 2))
        return X, (np.cos(1.75 * X / 0.7).prod(axis=1) < 0).astype(int)
    y = np.arange({"two clouds": 40, "two points": 2}[name]) % 2
    return rng.normal(0, 0.3, (len(y), 2)) + np.outer(2 * y - 1, (1, 0)), y


def with_envelope(kernel: str, scale: float, C: float) -> KernelELM:
    """A kernel ELM whose Gaussian, or whose wavelet's envelope, is exp(−‖x − y‖²/2a²)."""
    if kernel == "rbf":
        return KernelELM(C=C, gamma=float(f"{1 / (2 * scale**2):.6g}"))
    return KernelELM(kernel, C, scale=scale if "wavelet" in kernel else None)


def _points_as_code(X: np.ndarray, y: np.ndarray) -> str:
    return f"X = {X.tolist()}\ny = {y.tolist()}\n"


class BoundaryLab(Lab):
    title = "Shape the boundary"
    panels = {"plane": "Click to add a point", "shape": "", "gram": ""}
    grid = "plane shape / plane gram"
    columns = "5fr 3fr"
    listens = {"plane": "click"}
    datasets, keeps = (), ("colour",)
    presets = {
        "Too narrow": {"scale": 0.1},
        "Too wide": {"scale": 8.0},
        "Fits every point": {"kernel": "rbf", "scale": 0.5, "C": 1e4},
        "Three random units": {"kernel": "elm", "n_hidden": 3},
        "A chequer suits it": {"pattern": "chequer", "scale": 0.7, "C": 1.0},
        "From scratch": {"pattern": "two points"},
    }

    def controls(self) -> dict[str, w.Widget]:
        colours = {"blue circle": 0, "orange square": 1, "green diamond": 2}
        kernels = {**KERNELS, "linear": "linear", "polynomial": "poly", "none: plain ELM": "elm"}
        return {
            "colour": choice("a click adds", colours, 1),
            "kernel": choice("kernel", kernels, "wavelet"),
            "scale": slider("a  scale", SCALES, 1.5),
            "C": slider("C  closeness of fit", CS, 10.0),
            "n_hidden": slider("k  units (plain ELM)", (1, 2, 3, 5, 10, 30, 100), 30),
            "pattern": choice("start from", ("moons", "rings", "chequer", "two points"), "moons"),
            "undo": w.Button(description="Undo the last point", icon="eraser"),
            "clear": w.Button(description="Remove my points", icon="trash"),
        }

    def prepare(self) -> None:
        self.added: dict[str, list[tuple[float, float, int]]] = defaultdict(list)  # by pattern

    def point(self, panel: str, pointer: Pointer) -> None:
        self.added[self.values.pattern].append((pointer.x, pointer.y, self.values.colour))

    def undo(self) -> None:
        del self.added[self.values.pattern][-1:]

    def clear(self) -> None:
        self.added[self.values.pattern].clear()

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The pattern's, and then those that the reader has added to it."""
        given = np.column_stack(pattern(self.values.pattern, self.seed))
        rows = np.vstack([given, *self.added[self.values.pattern]])
        return rows[:, :2].round(2), rows[:, 2].astype(int)

    def draw(self) -> Iterator[Pictures]:
        self.X, self.y = self.points()
        v, order = self.values, np.lexsort((self.X[:, 0], self.y))
        plain = ELMClassifier(v.n_hidden, v.C, random_state=self.seed)
        self.model = plain if v.kernel == "elm" else with_envelope(v.kernel, v.scale, v.C)
        self.model.fit(self.X, self.y)
        yield {"plane": regions(self.model.class_scores(plane(2.2, 150)), 2.2, self.X, self.y)}

        along = np.linspace(-3, 3, 241)
        line = np.column_stack([along, np.zeros_like(along)])
        if isinstance(self.model, ELMClassifier):
            units = self.model.hidden(line).T[:5]
            curves = {f"unit {j + 1}": (along, h) for j, h in enumerate(units)}
            heading, name, H = "Some random units, along x₁", "h", self.model.hidden(self.X[order])
            gram = H @ H.T
        else:
            curves = {"k": (along, self.model.kernel_(line, np.array([[1.0, 0]]))[:, 0])}
            heading, name = "The kernel: similarity to (1, 0)", "k"
            gram = self.model.kernel_.gram(self.X, order)
        yield {
            "shape": (heading, charts.lines(curves, "x₁", name, showlegend=False)),
            "gram": ("Gram matrix: orange +, blue −", images.sheet([gram], signed=True)),
        }

    def status(self) -> str:
        fitted, left_out = self.model.score(self.X, self.y), self.model.left_out_scores_
        unseen = np.mean(left_out.argmax(axis=1) == self.y[self.model.left_out_rows_])
        return f"{len(self.y)} points · {fitted:.0%} right · {unseen:.0%} right when left out"

    def code(self) -> str:
        return f"{_points_as_code(self.X, self.y)}model = ml.{self.model!r}.fit(X, y)\n"


class ScaleLab(Lab):
    title = "C and the scale"
    panels = {"map": "Leave-one-out accuracy, %. Click a cell", "gram": "", "curves": ""}
    grid = "map gram / map curves"
    columns, rows = "4fr 3fr", "2fr 3fr"
    listens = {"map": "click"}
    presets = {
        "Too narrow": {"factor": 1 / 8},
        "Too wide": {"factor": 16, "C": 0.1},
        "Wide, but C makes up": {"factor": 16, "C": 100.0},
        "Several scales": {"kernel": "multiscale_wavelet", "factor": 1 / 8},
    }

    def controls(self) -> dict[str, w.Widget]:
        return {
            "kernel": choice("kernel", KERNELS, "wavelet"),
            "factor": slider(
                "a  ÷ default scale", dict(zip(FACTOR_NAMES, FACTORS, strict=True)), 1
            ),
            "C": slider("C  closeness of fit", CS, 100.0),
        }

    def check_data(self) -> str:
        return "" if len(set(self.train.y) - {-1}) > 1 else NEEDS_LABELS

    def prepare(self) -> None:
        self.few = self.train[self.train.y >= 0].sample(300, self.seed)
        self.X = self.few.X.astype(float)  # narrow kernels underflow in float32
        self.gamma: Any = KernelELM(C=1).fit(self.X, self.few.y).gamma_
        self.scale: Any = KernelELM("wavelet", C=1).fit(self.X, self.few.y).scale_

    def widths(self, kernel: str, factor: float) -> dict[str, float]:
        if kernel == "rbf":
            return {"gamma": float(f"{self.gamma / factor**2:.3g}")}
        return {"scale": float(f"{self.scale * factor:.3g}")}

    @remembered
    def accuracy(self, kernel: str) -> np.ndarray:
        """A row for each C, and a column for each scale."""
        columns = []
        for factor in progress(FACTORS, "Leave-one-out", len(FACTORS)):
            model = KernelELM(kernel, CS).set_params(**self.widths(kernel, factor))
            columns.append([t["accuracy"] for t in model.fit(self.X, self.few.y).leave_one_out_])
        return np.transpose(columns)

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        self.widgets["factor"].index = int(np.clip(round(pointer.x), 0, len(FACTORS) - 1))
        self.widgets["C"].index = int(np.clip(round(pointer.y), 0, len(CS) - 1))
        return {}

    def draw(self) -> Iterator[Pictures]:
        v, Cs = self.values, [f"{C:g}" for C in CS]
        self.cell = column, row = FACTORS.index(v.factor), CS.index(v.C)
        grid = self.accuracy(v.kernel)
        yield {"map": accuracy_grid(grid, FACTOR_NAMES, Cs, "a ÷ default", "C", (column, row))}
        self.model = KernelELM(v.kernel, v.C).set_params(**self.widths(v.kernel, v.factor))
        rows = np.argsort(self.few.y, kind="stable")[:: 1 + len(self.X) // 160]
        gram = images.sheet([self.model.gram_matrix(self.X[rows])], signed=True)
        curves = {name: (FACTOR_NAMES, self.accuracy(k)[row]) for name, k in KERNELS.items()}
        chart = charts.lines(
            curves, "a ÷ default", "accuracy", True, xaxis_type="category", yaxis_tickformat=".0%"
        )
        yield {"gram": ("Gram matrix, sorted by class", gram), "curves": (f"At C = {v.C:g}", chart)}

    def status(self) -> str:
        accuracy = self.accuracy(self.values.kernel)[self.cell[::-1]]
        return f"{accuracy:.1%} of {len(self.X)} training images are right when left out"

    def code(self) -> str:
        return (
            f"few = train[train.y >= 0].sample(300, seed={self.seed})\n"
            f"model = ml.{self.model!r}.fit(few.X.astype(float), few.y)\n"
            "left_out = model.left_out_scores_  # one row for each of model.left_out_rows_\n"
        )


class FarLab(Lab):
    title = "Far from the data"
    panels = {"rbf": "Gaussian", "wavelet": "Wavelet"}
    datasets = ()
    presets = {
        "Close up": {"reach": 3},
        "Where float64 ends": {"reach": 50},
        "Chequer": {"pattern": "chequer", "scale": 0.7, "reach": 4},
    }

    def controls(self) -> dict[str, w.Widget]:
        return {
            "reach": slider("zoom out to", (3, 4, 6, 10, 20, 30, 50), 10),
            "scale": slider("a  both envelopes", SCALES[3:-2], 1.0),
            "pattern": choice("points", ("two clouds", "moons", "chequer"), "two clouds"),
        }

    def draw(self) -> Pictures:
        v, pictures = self.values, {}
        X, self.y = pattern(v.pattern, self.seed)
        self.X = X.round(2)
        self.models = [with_envelope(kernel, v.scale, 1.0) for kernel in self.panels]
        for (kernel, name), model in zip(self.panels.items(), self.models, strict=True):
            scores = model.fit(self.X, self.y).class_scores(plane(v.reach, 200))
            corner = np.abs(scores[0]).max()
            heading = f"{name}: the corner scores {f'{corner:.0e}' if corner else 'exactly 0'}"
            pictures[kernel] = heading, regions(scores, v.reach, self.X, self.y, fade=False)
        return pictures

    def status(self) -> str:
        return "Colour shows the winner, however faint its score. Blank means that every score is 0"

    def code(self) -> str:
        gaussian, wavelet = self.models
        fits = f"gaussian = ml.{gaussian!r}.fit(X, y)\nwavelet = ml.{wavelet!r}.fit(X, y)\n"
        return _points_as_code(self.X, self.y) + fits
