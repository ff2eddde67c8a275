"""Lesson 00: draw a digit, and watch it encoded, rebuilt and classified."""

from typing import Any

import ipywidgets as w
import numpy as np

from mossae_lab.data.drawing import drawing_to_image
from mossae_lab.labs.controls import slider, tick
from mossae_lab.labs.frame import Lab, remembered
from mossae_lab.labs.parts.pad import Pad
from mossae_lab.labs.parts.panel import Pictures
from mossae_lab.models.networks.autoencoder import SparseAutoencoder
from mossae_lab.models.networks.stacked_classifier import StackedAutoencoderClassifier
from mossae_lab.plots import charts, images


class DrawLab(Lab):
    title = "Draw a digit"
    panels = {"seen": "", "code": "", "rebuilt": "Rebuilt from the code alone", "guess": ""}
    grid = "seen code rebuilt / guess guess guess"
    rows = "6fr 5fr"
    presets = {
        "A tight code": {"n_hidden": 9},
        "A roomy code": {"n_hidden": 196},
        "No centring": {"centre": False},
    }
    keeps = ("pad",)

    def controls(self) -> dict[str, w.Widget]:
        self.pad = Pad()
        return {
            "pad": self.pad,
            "clear": w.Button(description="Clear", icon="eraser"),
            "another": w.Button(description="Next unseen image", icon="image"),
            "n_hidden": slider("k  numbers in the code", (4, 9, 16, 36, 64, 100, 196), 64),
            "centre": tick("centre my drawing", True),
        }

    def prepare(self) -> None:
        unseen = self.held_out
        self.unseen = unseen[np.random.default_rng(self.seed).permutation(len(unseen))[:200]]
        self.row = 0
        self.classifier = None
        if (self.train.y >= 0).any():
            self.classifier = StackedAutoencoderClassifier(
                (128,), epochs=4, finetune_epochs=self.epochs(), random_state=self.seed
            ).fit(self.train.X, self.train.y)

    def epochs(self) -> int | None:
        return 10 if len(self.train) >= 5000 else None

    @remembered
    def autoencoder(self, n_hidden: int) -> SparseAutoencoder:
        model = SparseAutoencoder(n_hidden, 0.2, 0.3, epochs=self.epochs(), random_state=self.seed)
        return model.fit(self.train.X)

    def clear(self) -> None:
        self.pad.value = self.values.pad = b""

    def another(self) -> None:
        self.clear()
        self.row = (self.row + 1) % len(self.unseen)

    def on_reset(self) -> None:
        self.row = 0

    def image(self) -> np.ndarray:
        if not self.values.pad:
            return self.unseen.images[self.row]
        ink = self.pad.ink(self.values.pad)
        return drawing_to_image(ink, self.train.image_shape, self.values.centre)

    def draw(self) -> Pictures:
        image, k = self.image(), self.values.n_hidden
        x = image.reshape(1, -1).astype(np.float32) / 255
        model = self.autoencoder(k)
        h = model.transform(x)
        whose = "Your drawing" if self.values.pad else "Unseen image"
        return {
            "seen": (f"{whose}: {x.size:,} numbers", images.sheet([image])),
            "code": (f"Its code: {k} numbers", images.sheet(h.reshape(k, 1, 1))),
            "rebuilt": images.sheet(model.inverse_transform(h).reshape(1, *image.shape)),
            "guess": self.guess(x),
        }

    def guess(self, x: np.ndarray) -> tuple:
        if self.classifier is None:
            return (
                "No guess",
                "These images have no labels, so there are no classes to choose from.",
            )
        p = self.classifier.predict_proba(x)[0]
        names = [self.train.class_names[c] for c in self.classifier.classes_]
        top = np.sort(np.argsort(-p)[:12])
        look: dict[str, Any] = {"yaxis_range": [0, 1.05], "yaxis_tickformat": ".0%"}
        chart = charts.bars([names[i] for i in top], p[top], "class", "probability", ".0%", **look)
        return f"The classifier says: {names[p.argmax()]}", chart

    def status(self) -> str:
        return f"Both models learned from {len(self.train):,} images a moment ago, on this computer"

    def code(self) -> str:
        lines = [
            f"pixels = bytes.fromhex({self.image().tobytes().hex()!r})",
            "x = np.frombuffer(pixels, np.uint8)[None] / 255",
            f"model = ml.{self.autoencoder(self.values.n_hidden)!r}.fit(train.X)",
            "h = model.transform(x)",
            "x_hat = model.inverse_transform(h)",
        ]
        if self.classifier:
            lines.append(f"classifier = ml.{self.classifier!r}.fit(train.X, train.y)")
            lines.append("p = classifier.predict_proba(x)")
        return "import numpy as np\n\n" + "\n".join(lines) + "\n"
