"""Lesson 04: fusing layers, maps of eight reductions, and their race."""

from collections.abc import Iterator
from typing import Any

import ipywidgets as w
import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix
from sklearn.svm import SVC

from mossae_lab.experiments.lineups import Capped, reductions
from mossae_lab.experiments.method import Method, configured
from mossae_lab.labs.controls import slider, tick
from mossae_lab.labs.frame import remembered
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.labs.parts.scoring import LabelledLab, RaceLab
from mossae_lab.models.networks.mossae import MOSSAE
from mossae_lab.plots import charts, comparisons, images

LAYERS = ("layer1", "layer2", "layer3")


class FusionLab(LabelledLab):
    title = "Fuse the layers"
    panels = {
        "scores": "",
        "confusion": "Click a cell to open it, and again to close it",
        "mistakes": "",
    }
    grid = "scores confusion / mistakes mistakes"
    rows = "7fr 3fr"
    listens = {"confusion": "click"}
    presets = {
        "Deepest layer only": {"layer1": False, "layer2": False, "layer3": True},
        "All three": {"layer3": True},
        "Bare activations": {"scaling": False},
        "Few labels": {"n_labels": 100},
    }

    def controls(self) -> dict[str, w.Widget]:
        sizes = zip(LAYERS, MOSSAE().layer_sizes, strict=True)
        return {
            **{n: tick(f"layer {n[-1]}: {size} units", n != "layer3") for n, size in sizes},
            "scaling": tick("standardise layers", True),
            "n_labels": slider("labelled images", (50, 100, 300, 1000), 1000),
            "C": slider("C  cost of an error", (0.1, 1.0, 10.0, 100.0), 10.0),
            "all_mistakes": w.Button(description="Show all mistakes", icon="th"),
        }

    def prepare(self) -> None:
        super().prepare()
        self.model = MOSSAE(random_state=self.seed).fit(self.train.X)
        self.pca = Capped(PCA(random_state=self.seed), sum(self.model.layer_sizes)).fit(
            self.train.X
        )

    def start(self) -> None:
        self.cell: tuple[int, int] | None = None

    def all_mistakes(self) -> None:
        self.cell = None

    @property
    def fuse(self) -> tuple[int, ...]:
        return tuple(i for i, name in enumerate(LAYERS, 1) if getattr(self.values, name))

    def answers(self, features: Any, n_labels: int, C: float) -> np.ndarray:
        few = self.known.sample(n_labels, self.seed)
        return SVC(C=C).fit(features(few.X), few.y).predict(features(self.unseen.X))

    @remembered
    def fused(self, fuse: tuple[int, ...], scaling: bool, *svm: Any) -> np.ndarray:
        return self.answers(self.model.set_params(fuse=fuse, scaling=scaling).transform, *svm)

    @remembered
    def linear(self, dimension: int, *svm: Any) -> np.ndarray:
        return self.answers(lambda X: self.pca.transform(X)[:, :dimension], *svm)

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        if not self.fuse:
            return {}
        last = len(self.data.class_names) - 1
        cell = min(max(round(pointer.y), 0), last), min(max(round(pointer.x), 0), last)
        self.cell = None if cell == self.cell else cell
        return self.mistakes()

    def draw(self) -> Iterator[Pictures]:
        v, names = self.values, self.data.class_names
        if not self.fuse:
            nothing = ("No layer is ticked", "Tick at least one layer.")
            yield {"scores": nothing, "confusion": "", "mistakes": ("No answers", "")}
            return
        dimension = sum(self.model.layer_sizes[i - 1] for i in self.fuse)
        self.predicted = self.fused(self.fuse, v.scaling, v.n_labels, v.C)
        self.scores = {"your fusion": self.accuracy(self.predicted)}
        heading = f"{self.scores['your fusion']:.1%} right, from {dimension} numbers an image"
        counts = confusion_matrix(self.unseen.y, self.predicted, labels=range(len(names)))
        self.screens["scores"].title = heading  # the answer comes first, and its rivals follow
        yield {"confusion": comparisons.confusion(counts, names), **self.mistakes()}
        for i in (1, 2, 3):
            alone = self.fused((i,), v.scaling, v.n_labels, v.C)
            self.scores[f"layer {i} alone"] = self.accuracy(alone)
        dimension = min(dimension, self.pca.reduction_.n_components_)
        self.scores[f"PCA, {dimension}"] = self.accuracy(self.linear(dimension, v.n_labels, v.C))
        yield {"scores": (heading, comparisons.ranking(self.scores, "your fusion"))}

    def accuracy(self, predicted: np.ndarray) -> float:
        return float(np.mean(predicted == self.unseen.y))

    def mistakes(self) -> Pictures:
        y, names = self.unseen.y, self.data.class_names
        rows, heading = np.flatnonzero(self.predicted != y), "Mistakes, as true class → answer"
        if self.cell:
            true, answer = self.cell
            rows = np.flatnonzero((y == true) & (self.predicted == answer))
            heading = f"True class “{names[true]}”, answer “{names[answer]}”"
        shown = rows[np.linspace(0, len(rows) - 1, min(len(rows), 8)).astype(int)]
        captions = [f"{names[y[i]]} → {names[self.predicted[i]]}" for i in shown]
        marks = ["right" if y[i] == self.predicted[i] else "wrong" for i in shown]
        gallery = images.gallery(self.unseen.images[shown], captions, 8, marks=marks)
        return {"mistakes": (f"{heading} (showing {len(shown)} of {len(rows)})", gallery)}

    def status(self) -> str:
        return f"A tick refits only the SVM: {self.sizes(self.values.n_labels)}"

    def code(self) -> str:
        v = self.values
        return (
            f"from sklearn.svm import SVC\n\n{self.rows_code.format(self)}"
            f"model = ml.MOSSAE(random_state={self.seed}).fit(train.X)\n"
            f"model.set_params(fuse={self.fuse}, scaling={v.scaling})\n"
            f"few = known.sample({v.n_labels}, seed={self.seed})\n"
            f"svm = SVC(C={v.C}).fit(model.transform(few.X), few.y)\n"
            "print(svm.score(model.transform(unseen.X), unseen.y))\n"
        )


FLAT = reductions([2])
MAPS = {f"map{i}": name for i, name in enumerate(FLAT)}
NEIGHBOURS = ("Isomap", "LLE")


class MapsLab(LabelledLab):
    title = "Eight maps"
    panels = MAPS | {"here": ""}
    grid = "map0 map1 map2 map3 / map4 map5 map6 map7 / here here here here"
    rows = "3fr 3fr 2fr"
    listens = dict.fromkeys(MAPS, "hover")
    presets = {
        "Too few neighbours": {"n_neighbors": 3},
        "Many neighbours": {"n_neighbors": 100},
        "Clothes": {"dataset": "fashion-10k"},
    }

    def controls(self) -> dict[str, w.Widget]:
        return {"n_neighbors": slider("graph neighbours", (3, 6, 12, 24, 100), 12)}

    def prepare(self) -> None:
        super().prepare()
        self.shown = self.unseen.sample(400, self.seed)
        self.known = self.known.sample(1000, self.seed)
        self.at = "map0", 0
        self.charts: dict[str, Any] = {}

    @remembered
    def mapped(self, name: str, n_neighbors: int | None) -> tuple[np.ndarray, Any]:
        """The unseen images on a map that was learned from others, and its chart."""
        settings = {"reduction__n_neighbors": n_neighbors} if n_neighbors else {}
        method = reductions([40])[name] if name == "MOSSAE" else FLAT[name]
        model = configured(method.features, settings, self.seed).fit(self.known.X, self.known.y)
        points = model.transform(self.shown.X)
        if name == "MOSSAE":
            points = PCA(2).fit(model.transform(self.known.X)).transform(points)
        points = np.pad(points, ((0, 0), (0, 1)))[:, :2]  # LDA of two classes has one column
        bare = {"xaxis_visible": False, "yaxis_visible": False, "showlegend": False}
        margin = {"l": 4, "r": 4, "t": 4, "b": 4}
        chart = charts.class_map(points, self.shown.y, self.shown.class_names, "", "", **bare)
        return points, chart.update_traces(marker_size=4).update_layout(margin=margin)

    def map_of(self, panel: str) -> tuple[np.ndarray, Any]:
        name = MAPS[panel]
        return self.mapped(name, self.values.n_neighbors if name in NEIGHBOURS else None)

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        gaps = self.points[panel] - (pointer.x, pointer.y)
        nearest = np.vecdot(gaps, gaps).argmin() if pointer.index is None else pointer.index
        self.at = panel, int(nearest)
        return self.neighbours()

    def neighbours(self) -> Pictures:
        panel, row = self.at
        gaps = self.points[panel] - self.points[panel][row]
        rows = [row, *(i for i in np.argsort(np.vecdot(gaps, gaps))[:10] if i != row)][:10]
        y = self.shown.y[rows]
        marks = ["chosen", *("right" if label == y[0] else "wrong" for label in y[1:])]
        gallery = images.gallery(
            self.shown.images[rows], list(self.shown.labels[rows]), 10, marks=marks
        )
        return {"here": (f"An image, and its neighbours on the map of {MAPS[panel]}", gallery)}

    def draw(self) -> Iterator[Pictures]:
        self.points = {}
        for panel in MAPS:
            self.points[panel], chart = self.map_of(panel)
            if chart is not self.charts.get(panel):
                yield {panel: chart}
                self.charts[panel] = chart
        yield self.neighbours()

    def status(self) -> str:
        sizes = f"{len(self.shown):,} images, on maps learned from {len(self.known):,} others"
        return f"{sizes}. Point at any map. Only LDA saw the classes"

    def code(self) -> str:
        return (
            f"{self.rows_code.format(self)}"
            f"model = ml.baselines.LandmarkIsomap(2, n_neighbors={self.values.n_neighbors}, "
            f"n_landmarks=500, random_state={self.seed})\n"
            f"model.fit(known.sample(1000, seed={self.seed}).X)\n"
            f"points = model.transform(unseen.sample(400, seed={self.seed}).X)\n"
            "# mossae_lab.experiments.lineups.reductions([2]) has the other seven\n"
        )


class DimensionLab(RaceLab):
    title = "Dimension and time"
    panels = {"dimension": "Accuracy against dimension", "time": "Accuracy against time"}
    presets = {"Few images": {"n": 100}, "The SVM's time": {"time": "classification_time"}}
    dimensions = (10, 40, 160)
    lineup_code = f"[lineups.reductions([k]) for k in {dimensions}]"

    def lineups(self) -> list[dict[str, Method]]:
        return [reductions([k]) for k in self.dimensions]

    def pictures(self) -> Pictures:
        table = self.table.drop_duplicates(["method", "dimension"])
        by_dimension = comparisons.accuracy_against(table, "dimension", "numbers an image")
        return {"dimension": by_dimension, **self.against_time(table)}
