"""Lesson 09: what each layer of patch filters sees, and what its features are worth."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.labs.controls import choice, slider, tick
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.panel import Pictures, Pointer
from mossae_lab.models.elm.kernel_elm import KernelELM
from mossae_lab.models.networks.patch_autoencoder import PatchAutoencoder
from mossae_lab.plots import charts, images
from mossae_lab.plots.patches import favourites, heat, outlined
from mossae_lab.plots.text import Html
from mossae_lab.plots.theme import ORANGE, SKY
from mossae_lab.progress import progress

EPOCHS = {"learned": 4, "random": 0}
GRIDS = (1, 2, 4, 7, 10)


class ResponseLab(Lab):
    title = "What does each layer see?"
    panels = {
        "image": "Point at the image",
        "choose": "Click another image",
        "filters": "What excites each filter of layer 1 most",
        "maps1": "Where layer 1's filters fire",
        "maps2": "Where 16 of layer 2's fire",
        "like1": "Like this place, to layer 1",
        "like2": "Like this place, to layer 2",
    }
    grid = "image maps1 maps2 / choose like1 like2 / filters filters filters"
    rows = "17fr 11fr 7fr"
    listens = {"image": "hover", "choose": "click"}
    presets = {
        "Tiny patches": {"patch_size": 3},
        "Random filters": {"epochs": 0},
        "Colour": {"dataset": "clipart"},
    }
    default_dataset, max_side = "fashion-10k", 36

    def controls(self) -> dict[str, w.Widget]:
        return {
            "patch_size": slider("p  patch side", (3, 5, 7), 5),
            "epochs": choice("filters", EPOCHS, 4),
            "whiten": tick("whiten the patches", True),
        }

    def prepare(self) -> None:
        self.images = self.train.sample(150, self.seed).images
        self.choices = np.unique(np.linspace(0, len(self.images) - 1, 12).astype(int))
        self.on_reset()

    def on_reset(self) -> None:
        """Point just inside the object's leftmost part."""
        self.chosen = self.choices[-1]
        image = np.atleast_3d(self.images[self.chosen]).mean(axis=2)
        x, y = divmod(np.argmax(np.abs(image - image[0, 0]).T > 100), len(image))
        self.place = np.minimum(np.array([y - 0.5, x + 3.5]) / image.shape, 0.999).clip(0)

    def model(self, patch_size: int, epochs: int, whiten: bool) -> PatchAutoencoder:
        return PatchAutoencoder(
            (16, 64), patch_size=patch_size, epochs=epochs, whiten=whiten, random_state=self.seed
        )

    @remembered
    def fitted(self, patch_size: int, epochs: int, whiten: bool) -> tuple[Html, list]:
        """A picture of the first layer's filters, and each layer's responses to the images."""
        model = self.model(patch_size, epochs, whiten).fit(self.train.images)
        responses = model.responses(self.images)
        return favourites(self.images[::3], responses[0][::3], patch_size, 16), responses

    def point(self, panel: str, pointer: Pointer) -> None:
        if panel == "image":
            self.place = np.clip([pointer.y, pointer.x], 0, 0.999)
        elif pointer.index is not None:
            self.chosen = self.choices[pointer.index]

    def draw(self) -> Pictures:
        filters, responses = self.fitted(*vars(self.values).values())
        # How far a unit sees: its patch, whose cells in layer 2 each stand for several pixels.
        p, cell = self.values.patch_size, responses[0].shape[1] / responses[1].shape[1]
        reaches = {ORANGE: p, SKY: 2 * round((p * cell + p - 2) / 2) + 1}
        pictures = {
            "image": images.sheet([outlined(self.images[self.chosen], self.place, reaches, 8)]),
            "choose": images.sheet(self.images[self.choices], 6),
            "filters": filters,
        }
        for layer, (maps, colour) in enumerate(zip(responses, reaches, strict=True), 1):
            shown = heat(maps[self.chosen, ..., :16])
            own = [outlined(m, self.place, {colour: 1}, 2 * layer) for m in shown]
            box = {colour: reaches[colour]}
            alike = [outlined(self.images[i], at, box, 2) for i, at in self.most_alike(maps)]
            pictures[f"maps{layer}"] = images.sheet(own)
            pictures[f"like{layer}"] = images.sheet(alike, 4)
        return pictures

    def most_alike(self, maps: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """The eight other images, with a place in each, that respond most like this place."""
        size = np.array(maps.shape[1:3])
        here = maps[self.chosen][tuple((self.place * size).astype(int))]
        gaps = np.square(maps - here).sum(axis=-1).reshape(len(maps), -1)
        cells = np.transpose(np.unravel_index(gaps.argmin(axis=1), size))
        best = [i for i in np.argsort(gaps.min(axis=1)) if i != self.chosen][:8]
        return [(i, (cells[i] + 0.5) / size) for i in best]

    def status(self) -> str:
        return (
            "The small square is what a unit of layer 1 sees, and the large one a unit of layer 2"
        )

    def code(self) -> str:
        return (
            f"model = ml.{self.model(**vars(self.values))!r}.fit(train.images)\n"
            f"shown = train.sample(150, seed={self.seed}).images\n"
            f"first, second = model.responses(shown[[{self.chosen}]])\n"
        )


class GridLab(Lab):
    title = "Filters, grid and layers"
    panels = {"layers": "", "grids": "", "filters": "What excites layer 1's first filters most"}
    grid = "layers grids / filters filters"
    rows = "4fr 1fr"
    presets = {
        "No sense of place": {"grid": 1},
        "Few filters": {"n_filters": 4},
        "Random filters": {"epochs": 0},
        "Colour": {"dataset": "clipart", "grid": 4},
    }
    default_dataset, max_side = "fashion-10k", 32

    def controls(self) -> dict[str, w.Widget]:
        return {
            "n_filters": slider("k  filters in layer 1", (4, 8, 16, 32), 16),
            "epochs": choice("filters", EPOCHS, 4),
            "grid": slider("g  pooling grid", GRIDS, 7),
            "first": tick("fuse layer 1", True),
            "second": tick("fuse layer 2", True),
            "third": tick("fuse layer 3", False),
        }

    def prepare(self) -> None:
        self.few, self.unseen = (
            self.train.sample(1000, self.seed),
            self.test.sample(1000, self.seed),
        )

    def model(self, n_filters: int, epochs: int) -> PatchAutoencoder:
        sizes = (n_filters, 2 * n_filters, 2 * n_filters)
        return PatchAutoencoder(sizes, epochs=epochs, random_state=self.seed)

    @remembered
    def fitted(self, n_filters: int, epochs: int) -> tuple[PatchAutoencoder, dict]:
        """The model, and a place for the accuracies that it has given."""
        return self.model(n_filters, epochs).fit(self.few.images), {}

    @remembered
    def codes(self, n_filters: int, epochs: int, grid: int) -> list[list[np.ndarray]]:
        model = copy(self.fitted(n_filters, epochs)[0]).set_params(grid=grid)
        return [model.rescale(self.few.images).codes(d.images) for d in (self.few, self.unseen)]

    @remembered
    def accuracy_on_pixels(self) -> float:
        return self._score(self.few.X, self.unseen.X)

    def accuracy(self, grid: int, fuse: tuple[int, ...]) -> float:
        filters = self.values.n_filters, self.values.epochs
        known = self.fitted(*filters)[1]
        if (grid, fuse) not in known:
            parts = self.codes(*filters, grid)
            known[grid, fuse] = self._score(*(np.hstack([c[i - 1] for i in fuse]) for c in parts))
        return known[grid, fuse]

    def _score(self, train: np.ndarray, test: np.ndarray) -> float:
        head = KernelELM(C=30).fit(train[self.few.y >= 0], self.few.y[self.few.y >= 0])
        return head.score(test, self.unseen.y)

    @property
    def fuse(self) -> tuple[int, ...]:
        v = self.values
        return tuple(i for i, ticked in enumerate((v.first, v.second, v.third), 1) if ticked)

    def draw(self) -> Iterator[Pictures]:
        v = self.values
        some = self.few.sample(20, self.seed).images
        responses = self.fitted(v.n_filters, v.epochs)[0].responses(some)[0]
        yield {"filters": favourites(some, responses[..., :16], 3, 16)}
        if not ((self.few.y >= 0).any() and (self.unseen.y >= 0).any()):
            wanted = "This lab needs two or more labelled images a class."
            yield {"layers": ("Accuracy", wanted), "grids": ("Accuracy by grid", wanted)}
            return
        sets: dict[str, tuple[int, ...]] = {f"layer {i}": (i,) for i in (1, 2, 3)}
        if len(self.fuse) > 1:
            sets[" + ".join(map(str, self.fuse))] = self.fuse
        self.scores = {"pixels": self.accuracy_on_pixels()}
        self.scores |= {name: self.accuracy(v.grid, fuse) for name, fuse in sets.items()}
        look: dict[str, Any] = {"yaxis_tickformat": ".0%"}
        bars = charts.bars([*self.scores], [*self.scores.values()], "", "accuracy", ".1%", **look)
        yield {"layers": (f"Unseen images, on a grid of {v.grid}", bars)}
        self.curves: dict[str, tuple[list, list]] = {name: ([], []) for name in sets}
        for grid in progress(GRIDS, "Trying each grid", len(GRIDS)):
            for name, fuse in sets.items():
                self.curves[name][0].append(grid)
                self.curves[name][1].append(self.accuracy(grid, fuse))
        curves = {name.removeprefix("layer "): curve for name, curve in self.curves.items()}
        chart = charts.lines(curves, "grid", "accuracy", True, xaxis_tickvals=GRIDS, **look)
        yield {"grids": ("The same layers on every grid", chart)}

    def status(self) -> str:
        return (
            f"A kernel ELM learns from {len(self.few):,} images, and {len(self.unseen):,} test it"
        )

    def code(self) -> str:
        v = self.values
        model = self.model(v.n_filters, v.epochs).set_params(grid=v.grid, fuse=self.fuse or None)
        return (
            f"train, test = train.sample(1000, {self.seed}), test.sample(1000, {self.seed})\n"
            f"patches = ml.{model!r}.fit(train.images)\n"
            "train = train[train.y >= 0]\n"
            "head = ml.KernelELM(C=30).fit(patches.transform(train.images), train.y)\n"
            "accuracy = head.score(patches.transform(test.images), test.y)\n"
        )
