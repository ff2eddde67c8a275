"""Lesson 05: softmax regression in training, three kinds of likeness, and SAESR's race."""

from collections.abc import Iterator
from itertools import count

import ipywidgets as w
import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.decomposition import PCA

from mossae_lab.experiments.lineups import feature_learners
from mossae_lab.experiments.method import Method
from mossae_lab.labs.controls import slider, tick
from mossae_lab.labs.frame import remembered
from mossae_lab.labs.parts.live_model import Steering
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.labs.parts.scoring import LabelledLab, RaceLab
from mossae_lab.models.networks.saesr import SAESR
from mossae_lab.models.networks.softmax import SoftmaxRegression
from mossae_lab.models.networks.training import Step
from mossae_lab.plots import charts, comparisons, images
from mossae_lab.plots.theme import style

DECAYS = (0.0, 1e-4, 1e-3, 0.01, 0.1, 1.0)


class SoftmaxLab(LabelledLab):
    title = "Softmax regression"
    panels = {"regions": "", "templates": "On all the pixels: a column of W a class", "scores": ""}
    grid = "regions templates / regions scores"
    rows = "2fr 3fr"
    presets = {
        "Over-fitting": {"n": 100, "weight_decay": 0.0, "steps": 400},
        "Heavy decay": {"weight_decay": 1.0, "steps": 400},
        "Rate too high": {"learning_rate": 1.0, "batch_size": 16, "steps": 400},
        "Rate too low": {"learning_rate": 1e-4, "steps": 400},
    }
    restart_on, live = ("n", "batch_size"), ("learning_rate", "weight_decay")
    opening_steps, steps_per_frame = 60, 2

    def controls(self) -> dict[str, w.Widget]:
        return {
            "learning_rate": slider("η  learning rate", (1e-4, 1e-3, 0.01, 0.03, 0.1, 1.0), 0.03),
            "weight_decay": slider("λ  weight decay", DECAYS, 1e-3),
            "batch_size": slider("batch (restarts)", (4, 16, 64, 256), 64),
            "n": slider("images (restarts)", (30, 100, 300, 1000), 1000),
        }

    def prepare(self) -> None:
        super().prepare()
        self.pca = PCA(2, random_state=self.seed).fit(self.known.X)

    def start(self) -> None:
        few = self.few = self.known.sample(self.values.n, self.seed)
        first = {name: getattr(self.values, name) for name in (*self.live, "batch_size")}
        first |= {"solver": "sgd", "random_state": self.seed}
        self.points = self.pca.transform(few.X)
        self.runs = [Steering(SoftmaxRegression, (X, few.y), **first) for X in (few.X, self.points)]
        self.model, self.flat = (run.model for run in self.runs)
        self.history: list[tuple[int, float, float]] = []

    def training(self) -> Iterator[list[Step]]:
        for step in count():
            if not self.history or step > 1.03 * self.history[-1][0]:
                scores = (self.model.score(part.X, part.y) for part in (self.few, self.unseen))
                self.history.append((step, next(scores), next(scores)))
            yield [run.step(self.values, self.live) for run in self.runs]

    def draw(self) -> Pictures:
        names = [self.few.class_names[k] for k in self.model.classes_]
        shown = np.linspace(0, len(self.few) - 1, min(len(self.few), 300)).astype(int)
        plane = comparisons.decision_map(
            self.points[shown],
            np.searchsorted(self.model.classes_, self.few.y[shown]),
            names,
            lambda places: self.flat.predict_proba(places).argmax(axis=1),
        )
        flat_score = self.flat.score(self.pca.transform(self.unseen.X), self.unseen.y)
        steps, seen, unseen = np.transpose(self.history or [(0, np.nan, np.nan)])
        curves = {"training images": (steps, seen), "unseen images": (steps, unseen)}
        axis = {"tickformat": ".0%", "range": [0, 1.03]}
        W = self.model.coef_[:10].reshape(-1, *self.few.image_shape)
        return {
            "regions": (f"On two numbers an image: {flat_score:.0%} right", plane),
            "templates": images.gallery(W, names[:10], 5, signed=True),
            "scores": (
                f"On all the pixels: {self.model.score(self.unseen.X, self.unseen.y):.1%} right",
                charts.lines(curves, "step", "accuracy", yaxis=axis),
            ),
        }

    def status(self) -> str:
        step = f"Step {self.steps_taken:,}" if self.steps_taken else "Untrained: press Play"
        return f"{step} · {self.sizes(self.values.n)}"

    def code(self) -> str:
        few = f"few = train[train.y >= 0].sample({self.values.n}, seed={self.seed})\n"
        return few + self.runs[0].code("few.X, few.y")


KINDS = {"pixels": "Pixels", "code": "Sparse code", "outputs": "SAESR"}


class LikenessLab(LabelledLab):
    title = "What is alike?"
    panels = KINDS | {"nearest": "The chosen image, then its nearest by each measure"}
    grid = "pixels code outputs / nearest nearest nearest"
    rows = "5fr 4fr"
    listens = dict.fromkeys(KINDS, "click")
    presets = {
        "Trained apart": {"joint": False},
        "Few labels": {"n_labels": 30},
        "Heavy decay": {"weight_decay": 0.03},
    }

    def controls(self) -> dict[str, w.Widget]:
        return {
            "joint": tick("train both together", True),
            "weight_decay": slider("λ  weight decay", (1e-5, 1e-4, 1e-3, 0.01, 0.03), 1e-4),
            "n_labels": slider("labelled images", (30, 100, 300, 1000), 1000),
            "place": slider("chosen image", {f"{i}%": i / 100 for i in range(100)}, 0.44),
        }

    def prepare(self) -> None:
        super().prepare()
        shown = self.unseen.sample(200, self.seed)
        self.shown = shown[np.argsort(shown.y, kind="stable")]

    @remembered
    def distances(self, joint: bool, weight_decay: float, n_labels: int) -> dict[str, np.ndarray]:
        few = self.known.sample(n_labels, self.seed)
        model = SAESR(joint=joint, weight_decay=weight_decay, random_state=self.seed)
        X = self.shown.X
        outputs = model.fit(few.X, few.y).transform(X)
        features = {"pixels": X, "code": model.autoencoder_.transform(X), "outputs": outputs}
        return {kind: cdist(rows, rows) for kind, rows in features.items()}

    def point(self, panel: str, pointer: Pointer) -> Pictures:
        self.widgets["place"].index = min(max(int(100 * pointer.y), 0), 99)
        return {}

    def draw(self) -> Pictures:
        v, y = self.values, self.shown.y
        row, pictures, nearest = int(v.place * len(y)), {}, {}
        self.shares = {}
        for kind, gaps in self.distances(v.joint, v.weight_decay, v.n_labels).items():
            order = np.argsort(gaps - np.eye(len(y)), axis=1, kind="stable")
            self.shares[kind] = np.mean(y[order[:, :10][:, 1:]] == y[:, None])
            closeness = (1 - rankdata(gaps).reshape(gaps.shape) / gaps.size) ** 5
            tile = images.to_rgb(closeness[None])
            tile[0, row] = (230, 159, 0)
            pictures[kind] = f"{KINDS[kind]}: {self.shares[kind]:.0%} alike", images.sheet(tile)
            nearest[KINDS[kind]] = self.shown.images[order[row, :10]]
        return {**pictures, "nearest": images.rows(nearest)}

    def status(self) -> str:
        n_labels = min(self.values.n_labels, len(self.known))
        return f"{n_labels:,} labels · click a row · “alike”: near neighbours of the same class"

    def code(self) -> str:
        v = self.values
        return (
            f"{self.rows_code.format(self)}few = known.sample({v.n_labels}, seed={self.seed})\n"
            f"model = ml.SAESR(joint={v.joint}, weight_decay={v.weight_decay}, "
            f"random_state={self.seed}).fit(few.X, few.y)\n"
            "code, outputs = model.autoencoder_.transform(unseen.X), model.transform(unseen.X)\n"
        )


class TimeLab(RaceLab):
    title = "Accuracy and time"
    panels = {"accuracy": "Six features, one SVM (C = 10)", "time": "Accuracy against time"}
    columns = "2fr 3fr"
    presets = {
        "Few images": {"n": 100},
        "The SVM's time": {"time": "classification_time"},
        "Clothes": {"dataset": "fashion-10k"},
    }
    lineup_code = "[lineups.feature_learners()]"

    def lineups(self) -> list[dict[str, Method]]:
        return [feature_learners()]

    def pictures(self) -> Pictures:
        scores = self.table.set_index("method").accuracy.dropna().sort_values(ascending=False)
        # Each method has the colour and the symbol that it has in the other chart.
        styles = [style([*self.methods[0]].index(name)) for name in scores.index]
        markers = {key: [each[key] for each in styles] for key in style(0)}
        ranking = comparisons.ranking(scores.to_dict()).update_traces(marker=markers)
        return {"accuracy": ranking, **self.against_time(self.table)}
