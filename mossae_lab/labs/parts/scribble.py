"""An image to scribble over. The browser paints it, and sends where the brush has been."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget


class Scribble(JavaScriptWidget):
    picture = traitlets.Unicode().tag(sync=True)  # a data URI
    radius = traitlets.Float(0.11).tag(sync=True)  # of the brush, as a share of the side
    value: Any = traitlets.List().tag(sync=True)  # the brush's places, [across, down] in 0…1

    def covered(self, places: Sequence, image_shape: tuple[int, ...]) -> np.ndarray:
        """A row with an entry for each value of an image: whether the brush has covered it."""
        down, across = ((np.arange(side) + 0.5) / side for side in image_shape[:2])
        covered = np.zeros(image_shape, bool)
        for x, y in places:
            covered[np.hypot(down[:, None] - y, across - x) <= self.radius] = True
        return covered.ravel()
