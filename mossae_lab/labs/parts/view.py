"""The widgets of the lab frame and where they stand. What they do is in ``frame``."""

import math
import re
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from mossae_lab.data.loading import BUNDLED
from mossae_lab.labs.parts.checks import check_option
from mossae_lab.labs.parts.link import Link
from mossae_lab.labs.parts.output import Output
from mossae_lab.labs.parts.panel import Panel

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
STOPPED = "This lab has lost its kernel. Run this cell, and those above it, to use it again."
SELECTORS = (w.Dropdown, w.RadioButtons, w.Select, w.SelectionSlider, w.ToggleButtons)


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
        has_code: bool,
    ):
        self.controls, self.sources, self.source = controls, list(datasets), ""
        self.readings = 0  # how often the reader has asked for a path to be read
        # Cells, events and the lab's work may each run in a thread of their own.
        self.lock, self._this_thread = threading.RLock(), threading.local()
        self.output = Output(title)
        self.link = Link(self.output.update_snapshot).add_class("ml-link")
        self.play = w.Button(description="Play", icon="play", button_style="primary")
        self.step = w.Button(description="Step", icon="step-forward")
        self.reset = w.Button(description="Reset", icon="undo")
        self.picker = w.Dropdown(description="Data", options=datasets)
        self.path = w.Text(placeholder="or a path, then Enter", continuous_update=False)
        self.presets = {name: w.Button(description=name) for name in presets}
        self.show_code = w.ToggleButton(description="Show as code", icon="code")
        self.status, self.error, self.code = w.HTML(), w.HTML(), w.HTML()
        self.about = w.HTML().add_class("ml-about")
        self._hidden = [self.play, self.step, self.picker, self.path, self.show_code]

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
        style = f"<style>{STYLE}{self.output.hide_snapshot}</style>"
        heading = w.HTML(style + escape(title)).add_class("ml-title")
        transport = [self.play, self.step, self.reset] if trains else [self.reset]
        picker = [self.picker, self.path] if datasets else []
        tries = [w.HTML("Try"), *self.presets.values()] if presets else []
        code = [self.show_code] if has_code else []
        super().__init__(
            [
                _box("ml-bar", heading, *transport, *picker),
                _box("ml-presets", *tries),
                w.HTML(STOPPED).add_class("ml-notice"),
                self.error.add_class("ml-error"),
                _box("ml-main", _box("ml-controls", *controls.values()), stage),
                _box("ml-bar", self.status.add_class("ml-status"), *code),
                self.about,
                self.code.add_class("ml-code"),
                self.link,
            ]
        )
        self.add_class("ml-lab")
        self.link.watch(part for part in self._all_parts() if part is not self.link)

    def values(self) -> dict[str, Any]:
        with self.lock:
            controls = self.controls.items()
            return {name: c.value for name, c in controls if not isinstance(c, w.Button)}

    def move(self, values: Mapping[str, Any]) -> None:
        """Set controls, and the "dataset", without passing for the reader: all, or none."""
        with self._moving():
            before = self.values() | {"dataset": self.source}
            try:
                for name, value in values.items():
                    self._put(name, value)
            except ValueError:
                for name in values:
                    self._put(name, before[name])
                raise

    def _put(self, name: str, value: Any) -> None:
        if name == "dataset":
            self.source = value
            self.picker.options = list(dict.fromkeys([*self.sources, value]))
            self.picker.value = value
            return
        control = self.controls[name]
        if isinstance(control, SELECTORS):
            check_option(name, value, control._options_values)
        control.value = value

    def choose(self, source: str) -> None:
        """Name the data. A path is read again even if it is the present one."""
        with self.lock:
            self.readings += source not in BUNDLED
            self.move({"dataset": source})

    @contextmanager
    def _moving(self) -> Iterator[None]:
        before, self._this_thread.is_moving = self._is_moving(), True
        try:
            with self.lock:
                yield
        finally:
            self._this_thread.is_moving = before

    def _is_moving(self) -> bool:
        return getattr(self._this_thread, "is_moving", False)

    def on_move(self, callback: Callable[[], None]) -> None:
        """Call back whenever the reader moves a control or names data."""

        def on_control(_: Any) -> None:
            if not self._is_moving():
                callback()

        def on_source(source: str) -> None:
            if source and not self._is_moving():
                self.choose(source)
                callback()

        def on_path(*_: Any) -> None:
            # A file manager's "copy as path" adds quotes.
            on_source(re.sub(r"""^(["'])(.*)\1$""", r"\2", self.path.value.strip()))

        for name in self.values():
            self.controls[name].observe(on_control, "value")
        self.picker.observe(lambda change: on_source(change.new), "value")
        self.path.observe(on_path, "value")
        self.path.on_msg(on_path)  # Enter, on a path that failed before and has not been edited

    def show_data(self, source: str, description: str, *limits: str) -> None:
        """Keep a source that loaded in the list, and say what was left out and how it was read."""
        with self._moving():
            self.sources.append(source)
            self.path.value = ""
        text = escape(description.encode(errors="replace").decode())
        first, *details = text.split("\n  ")
        omitted = [f"<b>{line}</b>" for line in details if line.startswith("Left out")]
        brief = " · ".join([first, *map(escape, limits), *omitted[:2]])
        self.about.value = f"<details><summary>{brief}</summary><pre>{text}</pre></details>"

    def list_code(self, code: str) -> None:
        self.code.value = code and f"<pre>{escape(code)}</pre>"

    def show_status(self, text: str, fraction: float | None = None) -> None:
        """With a ``fraction``, a bar comes first. NaN is for work of unknown length."""
        value = "" if fraction is None or math.isnan(fraction) else f' value="{fraction:.2f}"'
        bar = "" if fraction is None else f"<progress{value}></progress> "
        self.status.value = bar + escape(text)

    def show_playing(self, playing: bool) -> None:
        self.play.description, self.play.icon = ("Pause", "pause") if playing else ("Play", "play")

    def allow_steps(self, allowed: bool) -> None:
        self.play.disabled = self.step.disabled = not allowed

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
        for part in self._all_parts():
            part.close()

    def _all_parts(self) -> list[w.Widget]:
        parts = [*_parts(self), *self._hidden]
        looks = [getattr(part, name, None) for part in parts for name in ("layout", "style")]
        return list(dict.fromkeys(part for part in [*looks, *parts] if part is not None))


def _parts(widget: w.Widget) -> Iterator[w.Widget]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _parts(child)
