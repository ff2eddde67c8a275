"""The widgets of the lab frame and where they stand. What they do is in ``frame``."""

import math
import os
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from mossae_lab.labs.parts.panel import Panel

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


def _box(css_class: str, *children: w.Widget, **layout: str) -> w.Box:
    return w.Box(children, layout=layout).add_class(css_class)


class View(w.Box):
    """A bar above, the controls beside the panels, and a status line below: one small screen."""

    def __init__(
        self,
        title: str,
        controls: Mapping[str, w.Widget],
        panels: Mapping[str, Panel],
        grid: tuple[str, str, str],
        presets: Sequence[str],
        datasets: Sequence[str],
        trains: bool,
    ):
        self.controls, self.datasets, self.source, self._is_moving = controls, datasets, "", False
        self.play = w.Button(description="Play", icon="play", button_style="primary")
        self.step = w.Button(description="Step", icon="step-forward")
        self.reset = w.Button(description="Reset", icon="undo")
        self.picker = w.Dropdown(description="Data", options=datasets)
        self.path = w.Text(placeholder="or a path, then Enter", continuous_update=False)
        self.presets = {name: w.Button(description=name) for name in presets}
        self.show_code = w.ToggleButton(description="Show as code", icon="code")
        self.status, self.error, self.code = w.HTML(), w.HTML(), w.HTML()
        self.about = w.HTML().add_class("ml-about")
        self._hidden = [self.play, self.step, self.picker, self.path]

        for name, panel in panels.items():
            panel.layout.grid_area = name
        for name, control in controls.items():
            control.add_class(f"ml-control-{name}")
        areas, columns, rows = grid
        stage = _box(
            "ml-stage",
            *panels.values(),
            grid_template_areas=" ".join(f'"{row.strip()}"' for row in areas.split("/")),
            grid_template_columns=columns,
            grid_template_rows=rows,
        )
        heading = w.HTML(f"<style>{STYLE}</style>{escape(title)}").add_class("ml-title")
        transport = [self.play, self.step, self.reset] if trains else [self.reset]
        picker = [self.picker, self.path] if datasets else []
        tries = [w.HTML("Try"), *self.presets.values()] if presets else []
        super().__init__(
            [
                _box("ml-bar", heading, *transport, *picker),
                _box("ml-presets", *tries),
                _box("ml-main", _box("ml-controls", *controls.values()), stage),
                self.error.add_class("ml-error"),
                _box("ml-bar", self.status.add_class("ml-status"), self.show_code),
                self.about,
                self.code.add_class("ml-code"),
            ]
        )
        self.add_class("ml-lab")

    def values(self) -> dict[str, Any]:
        return {name: c.value for name, c in self.controls.items() if not isinstance(c, w.Button)}

    def move(self, values: Mapping[str, Any]) -> None:
        """Set controls, and the "dataset", without passing for the reader."""
        self._is_moving = True
        try:
            for name, value in values.items():
                if name != "dataset":
                    self.controls[name].value = value
                    continue
                self.source = os.fspath(value)
                self.picker.options = list(dict.fromkeys([*self.datasets, self.source]))
                self.picker.value, self.path.value = self.source, ""
        finally:
            self._is_moving = False

    def on_move(self, callback: Callable[[], None]) -> None:
        """Call back whenever the reader moves a control or names other data."""

        def on_control(_: Any) -> None:
            if not self._is_moving:
                callback()

        def on_source(change: Any) -> None:
            # A file manager's "copy as path" adds quotes.
            if not self._is_moving and (source := change.new.strip().strip('"')):
                self.move({"dataset": source})
                callback()

        for name in self.values():
            self.controls[name].observe(on_control, "value")
        self.picker.observe(on_source, "value")
        self.path.observe(on_source, "value")

    def describe_data(self, description: str) -> None:
        """How the data was read: on two lines at most, which a click opens in full."""
        text = escape(description.encode(errors="replace").decode())
        # The list of classes is the longest line, and must not push the omissions out of sight.
        lines = sorted(text.split("\n  "), key=lambda line: line.startswith("Classes"))
        summary = f"<summary><span>{' · '.join(lines)}</span></summary>"
        self.about.value = f"<details>{summary}<pre>{text}</pre></details>"

    def list_code(self, code: str) -> None:
        self.code.value = code and f"<pre>{escape(code)}</pre>"

    def show_status(self, text: str, fraction: float | None = None) -> None:
        """With a ``fraction``, a bar comes first. NaN is for work of unknown length."""
        value = "" if fraction is None or math.isnan(fraction) else f' value="{fraction:.2f}"'
        bar = "" if fraction is None else f"<progress{value}></progress> "
        self.status.value = bar + escape(text)

    def show_playing(self, playing: bool) -> None:
        self.play.description, self.play.icon = ("Pause", "pause") if playing else ("Play", "play")

    def show_error(self, error: Exception | None) -> None:
        if error is None:
            self.error.value = ""
            return
        details = escape("".join(traceback.format_exception(error)))
        self.error.value = (
            f'<div role="alert"><b>{type(error).__name__}:</b> {escape(str(error))} '
            f"Change a control, or press <b>Reset</b> to start again."
            f"<details><summary>Where it happened</summary><pre>{details}</pre></details></div>"
        )

    def close_all_parts(self) -> None:
        for part in [*_parts(self), *self._hidden]:
            for widget in (part.layout, getattr(part, "style", None), part):
                if widget is not None:
                    widget.close()


def _parts(widget: w.Widget) -> Iterator[w.Widget]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _parts(child)
