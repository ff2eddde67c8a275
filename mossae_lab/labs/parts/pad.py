"""A pad to draw on. The browser draws the strokes itself, and sends their pixels as they grow."""

import numpy as np
import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget


class Pad(JavaScriptWidget):
    side = traitlets.Int(84).tag(sync=True)
    value = traitlets.CBytes().tag(sync=True)  # side × side bytes of ink, or none when blank

    def ink(self, value: bytes) -> np.ndarray:
        return np.frombuffer(value or bytes(self.side**2), np.uint8).reshape(self.side, self.side)
