"""A place in a lab that shows one picture, and tells where the reader points."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import plotly.graph_objects as go
import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget
from mossae_lab.plots.images import sheet
from mossae_lab.plots.text import Html, note

Picture: TypeAlias = go.Figure | Html | str | np.ndarray  # an array is a stack of images
Pictures: TypeAlias = Mapping[str, Picture | tuple[str, Picture]]  # by panel; perhaps with headings


class Pointer(NamedTuple):
    """A click or a hover. On a chart x and y are in its units, and ``index`` is the nearest
    point's ``customdata`` (else its number), if one is near. On images, see ``sheet``."""

    x: float = 0.0
    y: float = 0.0
    index: Any = None
    clicked: bool = True


class Panel(JavaScriptWidget):
    """Unlike plotly's own widget, it fetches the 5 MB library once a page and never saves it."""

    title = traitlets.Unicode().tag(sync=True)
    listens = traitlets.Unicode().tag(sync=True)  # "", "click" or "hover"
    content = traitlets.Unicode().tag(sync=True)  # a figure's JSON, or markup

    def __init__(self, name: str, on_point: Callable[[str, Pointer], None], **traits: Any):
        super().__init__(_dom_classes=[f"ml-panel-{name}"], **traits)
        self._name, self._on_point = name, on_point
        self.on_msg(self._receive)

    def show(self, picture: Picture | tuple[str, Picture]) -> None:
        title, shown = self.title, picture
        if isinstance(picture, tuple) and len(picture) == 2:
            title, shown = picture
        if isinstance(shown, go.Figure):
            content = shown.to_json(validate=False)
        elif isinstance(shown, np.ndarray):
            content = sheet(shown).markup
        elif isinstance(shown, str | Html):
            content = (note(shown) if isinstance(shown, str) else shown).markup
        else:
            raise TypeError(
                f"The panel {self._name!r} cannot show a {type(shown).__name__}. Give an array of "
                "images, a plotly figure or a string. For a number use str(number), and for a "
                "DataFrame use table(frame), from mossae_lab.plots.text."
            )
        with self.hold_sync():
            self.title, self.content = title, content

    def _receive(self, _: Any, message: Any, buffers: Any) -> None:
        if message == "plotly":
            library = files("plotly") / "package_data" / "plotly.min.js"
            self.send("plotly", [library.read_bytes()])
        else:
            self._on_point(self._name, Pointer(**message))
