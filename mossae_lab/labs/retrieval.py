"""Lesson 07: search by example, and five classifiers against the number of training images."""

import math
from collections.abc import Iterator
from itertools import product

import ipywidgets as w
import numpy as np
import pandas as pd

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.images import read_image
from mossae_lab.experiments.kernel_paper import FIVE_CLASSIFIERS, TRAINING_SIZES, five_classifiers
from mossae_lab.labs.controls import choice, slider
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.panel import Picture, Pictures, Pointer
from mossae_lab.labs.parts.scoring import NEEDS_LABELS
from mossae_lab.labs.parts.upload import Upload
from mossae_lab.maths.retrieval import average_precision, precision_at, recall_at
from mossae_lab.models.images.color_texture import BLOCKS, SIDE, ColorTextureFeatures
from mossae_lab.models.images.embedding_cache import digests
from mossae_lab.models.images.image_index import Hits, ImageIndex
from mossae_lab.plots import charts, images
from mossae_lab.plots.text import table

FEATURES = {"all four blocks": BLOCKS, "colour only": BLOCKS[:1]}
FEATURES |= {f"{block} only": (block,) for block in BLOCKS[1:]}
MAX_TEST = 1000


class PhotoLab(Lab):
    """A lab on colour and texture, which need images at their full size."""

    default_dataset, max_side = "clipart", SIDE
    datasets = ("clipart", "fashion-10k", "digits")


class SearchLab(PhotoLab):
    title = "Search by example"
    panels = {"pick": "Click any image to search by it", "query": "", "hits": "", "curve": ""}
    grid = "pick pick / query hits / curve hits"
    columns, rows = "2fr 5fr", "4fr 6fr 7fr"
    listens = {"pick": "click", "hits": "click"}
    keeps = ("upload",)
    presets = {
        "By distance": {"by": "distance"},
        "Colour alone": {"by": "distance", "blocks": ("color",)},
        "Edges alone": {"by": "distance", "blocks": ("edges",)},
        "Among all images": {"everything": True},
    }

    def controls(self) -> dict[str, w.Widget]:
        rankings = {"class, then distance": "classifier", "distance alone": "distance"}
        return {
            "by": choice("rank by", rankings, "classifier"),
            "blocks": choice("features", FEATURES, BLOCKS),
            "k": slider("k  results", (6, 12, 20, 35, 48), 12),
            "everything": choice("search among", {"unseen images": False, "all": True}, False),
            "shuffle": w.Button(description="Offer other images", icon="random"),
            "upload": Upload(),
        }

    def check_data(self) -> str:
        return "" if len(self.data) > 1 else "A search needs several images. Give a folder."

    def prepare(self) -> None:
        self.taught = digests(self.train.images[self.train.y >= 0])
        self.offers, self.uploaded = 0, self.values.upload
        self.shuffle()
        self.ask(self.offered, len(self.offered) // 3)

    def shuffle(self) -> None:
        pool = self.held_out
        self.offered, self.offers = pool.sample(12, self.seed + self.offers), self.offers + 1

    def ask(self, among: Dataset | Hits, row: int) -> None:
        self.query, self.name, self.label = among.images[row], among.names[row], among.labels[row]
        self.is_upload = False

    @remembered
    def index(self, blocks: tuple[str, ...], everything: bool) -> tuple[ImageIndex, np.ndarray]:
        """The index, and a digest of each of its images, by which copies are known."""
        index = ImageIndex(ColorTextureFeatures(blocks)).fit(self.train, add=False)
        index.add(self.data if everything else self.test)
        return index, np.concatenate([digests(part.images) for part in index.parts_])

    def searches_everything(self) -> bool:
        """Without labels there is no classifier to keep images from."""
        return self.values.everything or len(self.test) < 2 or bool((self.train.y < 0).all())

    def point(self, panel: str, pointer: Pointer) -> None:
        self.ask(self.offered if panel == "pick" else self.shown, pointer.index)

    def draw(self) -> Iterator[Pictures]:
        v = self.values
        if v.upload != self.uploaded:
            self.uploaded = _, name, content = v.upload
            self.query = read_image(content, self.train.image_shape[:2])
            self.name, self.label, self.is_upload = name, None, True
        index, contents = self.index(v.blocks, self.searches_everything())
        self.by = "distance" if index.classifier_ is None else v.by
        hits = index.search(self.query, len(index.vectors_), self.by)
        query = digests(self.query[None])[0]
        is_query = (contents[hits.rows] == query) & (not self.is_upload)
        hits, self.n_copies = hits[~is_query], int(is_query.sum())
        self.shown, self.verdict = hits[: v.k], hits.query_class
        # The classifier knows the labels of the images that taught it, so those score nothing.
        taught = self.taught if self.by == "classifier" else []
        self.is_taught, untaught = query in taught, ~np.isin(contents[hits.rows], taught)
        scorable = self.label is not None and not self.is_taught
        self.relevant = (hits.labels[untaught] == self.label) & scorable
        self.n_unscored = len(hits) - len(self.relevant)
        marks = [
            "" if None in (self.label, label) else "right" if label == self.label else "wrong"
            for label in self.shown.labels
        ]
        captions = [a or b for a, b in zip(self.shown.labels, self.shown.names, strict=True)]
        found = images.gallery(
            self.shown.images, captions, math.ceil((1.25 * v.k) ** 0.5), marks=marks
        )
        chosen = ["chosen" if name == self.name else "" for name in self.offered.names]
        labels = [label or "" for label in self.offered.labels]
        ranking = f"the classifier says {self.verdict}" if self.verdict else "by distance alone"
        if self.is_taught:
            ranking = f"the classifier was taught that this is {self.label}"
        yield {
            "hits": (f"The best {len(self.shown)} of {len(hits):,}: {ranking}", found),
            "query": ("The query", images.gallery([self.query], [self.label or self.name], 1)),
            "pick": images.gallery(self.offered.images, labels, 12, marks=chosen),
        }
        yield {"curve": ("Down the whole ranking", self.curve())}

    def curve(self) -> Picture:
        if self.is_taught:
            return "This image taught the classifier, so a score would flatter it."
        if not self.relevant.any():
            return "No other image is known to be of this one's class, so nothing can be scored."
        ranks = (np.flatnonzero(self.relevant) + 1).tolist()
        recall, precision = (
            [f(self.relevant, k) for k in ranks] for f in (recall_at, precision_at)
        )
        points = np.r_[0, recall], np.r_[precision[0], precision]
        axis = {"range": [0, 1.04], "dtick": 0.5}
        return charts.lines({"": points}, "recall", "precision", xaxis=axis, yaxis=axis)

    def status(self) -> str:
        k, relevant = min(len(self.shown), len(self.relevant)), self.relevant
        if not relevant.any():
            return ""
        taught = f", nor the {self.n_unscored:,} images that taught" if self.n_unscored else ""
        return (
            f"Precision at {k}: {precision_at(relevant, k):.2f} · recall: "
            f"{recall_at(relevant, k):.2f} · average precision: {average_precision(relevant):.2f}"
            f" · not counting the query{taught}"
        )

    def code(self) -> str:
        v = self.values
        among = "data" if self.searches_everything() else "test"
        query = repr(self.name) if self.is_upload else f"data[data.names.index({self.name!r})]"
        return (
            f"index = ml.ImageIndex(ml.{ColorTextureFeatures(v.blocks)!r})\n"
            f"index.fit(train, add=False).add({among})\n"
            f"hits = index.search({query}, k={v.k + self.n_copies}, by={self.by!r})\n"
        )


class SizesLab(PhotoLab):
    title = "Five classifiers"
    panels = {"curves": "Accuracy on unseen images", "table": ""}
    columns = "3fr 2fr"
    restart_on = ("blocks",)
    opening_steps = len(TRAINING_SIZES)
    presets = {"Colour alone": {"blocks": ("color",)}, "One label a class": {"size": 1}}

    def controls(self) -> dict[str, w.Widget]:
        return {
            "blocks": choice("features (restarts)", FEATURES, BLOCKS),
            "size": slider("table: labels a class", TRAINING_SIZES, 10),
        }

    def check_data(self) -> str:
        return "" if len(set(self.test.y) - {-1}) > 1 else NEEDS_LABELS

    def prepare(self) -> None:
        self.n_test = min(self.n_train, MAX_TEST)
        self.test = self.test.sample(self.n_test, self.seed)

    def start(self) -> None:
        features = ColorTextureFeatures(self.values.blocks)
        self.parts = [(features.transform(part.images), part.y) for part in (self.train, self.test)]
        self.tables: list[pd.DataFrame] = []

    def training(self) -> Iterator[None]:
        train, test = self.parts
        for seed, size in product(range(self.seed, self.seed + 10), TRAINING_SIZES):
            self.tables.append(five_classifiers(train, test, [size], [seed], budget=0))
            yield None

    def draw(self) -> Pictures:
        if not self.tables:
            return {"curves": "Press Play.", "table": ("Results", "")}
        results, size = pd.concat(self.tables), self.values.size
        means = results.groupby(["method", "per_class"]).accuracy.mean()
        curves = {name: (means[name].index, means[name]) for name in FIVE_CLASSIFIERS}
        chart = charts.lines(
            curves, "labels a class, at most", "accuracy", True, yaxis_tickformat=".0%"
        )
        here = results[results.per_class == size].groupby("method", sort=False)
        summary = {"%": 100 * here.accuracy.mean(), "±": 100 * here.accuracy.std()}
        summary["ms"] = 1000 * here.classification_time.median()
        shown = table(pd.DataFrame(summary).rename_axis(None), "{:.1f}")
        return {"curves": chart, "table": (f"With {size} a class: mean, sd and time", shown)}

    def status(self) -> str:
        draws = -(-len(self.tables) // len(TRAINING_SIZES))
        return f"The mean of {draws} of 10 draws of labels, on {len(self.test):,} unseen images"

    def code(self) -> str:
        draws = max(-(-len(self.tables) // len(TRAINING_SIZES)), 1)
        return (
            "from mossae_lab.experiments.kernel_paper import five_classifiers\n\n"
            f"test = test.sample({self.n_test}, seed={self.seed})\n"
            f"features = ml.{ColorTextureFeatures(self.values.blocks)!r}\n"
            "train, test = [(features.transform(part.images), part.y) for part in (train, test)]\n"
            f"sizes, seeds = {TRAINING_SIZES}, range({self.seed}, {self.seed + draws})\n"
            "results = five_classifiers(train, test, sizes, seeds, budget=0)\n"
        )
