"""The lab frame: Play, Step, Reset, presets, the data picker, errors and "Show as code"."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial, wraps
from html import escape
from itertools import islice
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import ipywidgets as w
import numpy as np
from IPython import get_ipython

from mossae_lab.data.loading import BUNDLED, load_dataset
from mossae_lab.labs.panel import Panel, Picture, Pointer
from mossae_lab.labs.view import View
from mossae_lab.labs.worker import Worker
from mossae_lab.progress import reporting_to

Pictures = Mapping[str, Picture | tuple[str, Picture]]
FRAME_SECONDS = 0.09  # repainting any faster floods the browser, and Pause has to queue
PATIENCE_SECONDS = 0.3  # work that takes longer shows its progress, and gives way to newer events
UNWATCHED_SECONDS = 600  # a lab that is left playing pauses, to spare a shared server

_open_labs: dict[tuple[type, str | None], "Lab"] = {}


class _Superseded(BaseException):
    """A newer event has made this work stale. No ``except Exception`` may swallow it."""


def remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a lab method's results for its last few arguments, until the data changes."""

    @wraps(method)
    def recall(lab: "Lab", *arguments: Any) -> Any:
        if method not in lab._memory:
            lab._memory[method] = lru_cache(8)(partial(method, lab))
        return lab._memory[method](*arguments)

    return recall


class Lab:
    """A lesson's lab declares its controls and draws its pictures, and the frame does the rest.

    Its methods run one at a time, in the lab's own thread. They read the controls from
    ``self.values``, and the images from ``self.data``, ``self.train`` and ``self.test``.
    """

    title: ClassVar[str]
    panels: ClassVar[Mapping[str, str]]  # name: heading
    grid: ClassVar[str] = ""  # such as "big top / big bottom"; by default, side by side
    columns: ClassVar[str] = ""  # CSS track sizes, such as "3fr 2fr"; by default, equal
    rows: ClassVar[str] = ""
    listens: ClassVar[Mapping[str, str]] = {}  # panel: "click", or "hover", which takes both
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # controls, "dataset" and "steps"
    datasets: ClassVar[tuple[str, ...]] = tuple(n for n in BUNDLED if n != "photo-patches")
    default_dataset: ClassVar[str] = "mnist-10k"
    max_side: ClassVar[int | None] = 32  # larger images are shrunk
    restart_on: ClassVar[tuple[str, ...]] = ()  # controls that need a fresh model
    keeps: ClassVar[tuple[str, ...]] = ()  # controls that a preset leaves alone, such as a pad
    opening_steps: ClassVar[int] = 0
    steps_per_frame: ClassVar[int] = 1

    # What a lab declares.

    def controls(self) -> dict[str, w.Widget]:
        """Widgets by name. A button calls the lab's method of that name."""
        return {}

    def prepare(self) -> None:
        """Work that depends on the data alone."""

    def start(self) -> None:
        """Begin afresh: after new data, a preset, Reset or a control in ``restart_on``."""

    def on_reset(self) -> None:
        """Undo what only Reset undoes, such as a drawing."""

    def training(self) -> Iterator[Any]:
        """Steps for Play to take. A lab that does not override this has no Play button."""
        return iter(())

    def point(self, panel: str, pointer: Pointer) -> Pictures | None:
        """Answer a click or a hover with the pictures that change, or None to draw them all."""
        return None

    def draw(self) -> Pictures | Iterator[Pictures]:
        """Pictures, or (heading, picture), by panel. Yield them in turn if some are slow."""
        raise NotImplementedError

    def status(self) -> str:
        return ""

    def code(self) -> str:
        """Lines that reproduce the current state, given ``ml``, ``train`` and ``test``."""
        raise NotImplementedError

    def as_images(self, rows: np.ndarray) -> np.ndarray:
        return rows.reshape(-1, *self.train.image_shape)

    # What a notebook or a test calls. Each waits for its work, and raises the lab's error.

    def __init__(
        self, dataset: str | os.PathLike[str] | None = None, seed: int = 0, n_train: int = 10_000
    ):
        self.seed, self.n_train = seed, n_train
        self.error: Exception | None = None
        self.playing, self.steps_taken = False, 0
        self.values = SimpleNamespace()
        self._wanted = os.fspath(dataset or self.default_dataset)
        self.dataset: str | None = None
        self._memory: dict[Callable[..., Any], Any] = {}
        self._steps: Iterator[Any] | None = None  # None until a start has succeeded
        self._opening, self._owed, self._finished = self.opening_steps, 0, False
        self._hold = False
        self._worker = Worker(self._frame, self._fail)
        self._replace_predecessor()
        self._build()
        self._catch_up()
        self._take(self._owed)
        self._owed = 0
        self._paint()

    def set(self, **values: Any) -> Self:
        """Move controls, or pick a ``dataset``."""
        self._move(values)
        self._submit(self._refresh, "refresh")
        return self.wait()

    def apply(self, preset: str) -> Self:
        self._apply(preset)
        return self.wait()

    def advance(self, steps: int = 1) -> Self:
        self._submit(partial(self._owe, steps))
        return self.wait()

    def click(self, panel: str, x: float = 0.0, y: float = 0.0, index: Any = None) -> Self:
        self._on_point(panel, Pointer(x, y, index))
        return self.wait()

    def wait(self) -> Self:
        """Block until the lab has answered every event so far."""
        self._worker.wait(lambda: self.playing and not self._owed)  # else until its thread ends
        if self.error:
            raise self.error
        return self

    def play(self) -> None:
        """Train in the background, and pause any other lab."""
        for lab in _open_labs.values():
            lab.pause()
        self._show_playing(True)
        self._submit(self._resume)

    def pause(self) -> None:
        self._owed = 0
        self._show_playing(False)

    def reset(self) -> None:
        """Untrain a lab that has a Play button; put any other's controls back."""
        self.pause()
        if not self._trains:
            self._move({name: v for name, v in self._defaults.items() if name != "dataset"})
        self._submit(self.on_reset)
        self._submit(partial(self._restart, 0), "restart")

    def close(self) -> None:
        self.pause()
        self._worker.submit(lambda: None, "restart")  # ends any slow work
        self._worker.wait(lambda: False)
        self.view.close_all_parts()
        if _open_labs.get(self._key) is self:
            del _open_labs[self._key]

    def as_code(self) -> str:
        """A program that reproduces what the lab shows."""
        load = f"ml.load_dataset({self.dataset!r})"
        load += f".within({self.max_side})" if self.max_side else ""
        data = (
            f"data = {load}\ntrain, test = data.split(seed={self.seed})\n"
            f"train = train.sample({self.n_train}, seed={self.seed})\n"
        )
        return f"import mossae_lab as ml\n\n{data * bool(self.datasets)}{self.code()}"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self.view._repr_mimebundle_() | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<Lab: {self.title}. Run this cell to use it.>"

    # Events, in the kernel's thread. They only queue work.

    def _replace_predecessor(self) -> None:
        message = getattr(get_ipython(), "parent_header", None) or {}
        self._key = (type(self), message.get("metadata", {}).get("cellId"))
        if self._key in _open_labs:
            _open_labs[self._key].close()

    def _build(self) -> None:
        self.widgets = self.controls()
        self._defaults = {k: v for k, v in self._read_controls().items() if k not in self.keeps}
        self.screens = {
            name: Panel(
                name, partial(self._on_point, name), title=text, listens=self.listens.get(name, "")
            )
            for name, text in self.panels.items()
        }
        grid = (self.grid or " ".join(self.panels), self.columns, self.rows)
        trains = self._trains = type(self).training is not Lab.training
        view = self.view = View(
            self.title, self.widgets, self.screens, grid, [*self.presets], self.datasets, trains
        )
        _open_labs[self._key] = self
        self._defaults["dataset"] = self._wanted
        self._move({"dataset": self._wanted})
        for name, widget in self.widgets.items():
            if isinstance(widget, w.Button):
                widget.on_click(lambda _, name=name: self._submit(partial(self._press, name)))
            else:
                widget.observe(self._on_control, "value")
        for name, button in view.presets.items():
            button.on_click(lambda _, name=name: self._apply(name))
        view.play.on_click(lambda _: self.pause() if self.playing else self.play())
        view.step.on_click(lambda _: self._on_step())
        view.reset.on_click(lambda _: self.reset())
        view.picker.observe(self._on_source, "value")
        view.path.observe(self._on_source, "value")
        view.show_code.observe(lambda _: self._worker.submit(self._show_code), "value")

    def _move(self, values: Mapping[str, Any]) -> None:
        self._hold = True
        try:
            for name, value in values.items():
                if name != "dataset":
                    self.widgets[name].value = value
                    continue
                self._wanted = os.fspath(value)
                self.view.picker.options = list(dict.fromkeys([*self.datasets, self._wanted]))
                self.view.picker.value, self.view.path.value = self._wanted, ""
        finally:
            self._hold = False

    def _on_control(self, _: Any) -> None:
        if not self._hold:
            self._submit(self._refresh, "refresh")

    def _on_source(self, change: Any) -> None:
        # A file manager's "copy as path" adds quotes.
        if not self._hold and (source := change.new.strip().strip('"')):
            self._move({"dataset": source})
            self._submit(self._refresh, "refresh")

    def _on_step(self) -> None:
        self.pause()
        self._submit(partial(self._owe, self.steps_per_frame))

    def _on_point(self, panel: str, pointer: Pointer) -> None:
        self._submit(partial(self._answer, panel, pointer), "" if pointer.clicked else "hover")

    def _apply(self, preset: str) -> None:
        """Controls that the preset leaves out go back to their defaults. The reader's data stays,
        unless another preset chose it."""
        values = self._defaults | dict(self.presets[preset])
        chosen = {other.get("dataset") for other in self.presets.values()}
        if "dataset" not in self.presets[preset] and self._wanted not in chosen:
            del values["dataset"]
        steps = values.pop("steps", self.opening_steps)
        self._move(values)
        self._submit(partial(self._restart, steps), "restart")

    def _submit(self, job: Callable[[], None], replaces: str = "") -> None:
        self._touched = time.monotonic()
        self._worker.submit(partial(self._attend, job), replaces)

    # Work, in the lab's thread.

    def _attend(self, job: Callable[[], None]) -> None:
        """Run a job with its progress on show, and drop it if it is both slow and stale."""
        began = said = time.monotonic()

        def listen(description: str, fraction: float) -> None:
            nonlocal said
            now = time.monotonic()
            if now - began > PATIENCE_SECONDS and now - said > FRAME_SECONDS:
                if self._worker.has("refresh", "restart"):
                    raise _Superseded
                self.view.say(description, fraction)
                said = now

        self.error = None
        try:
            with reporting_to(listen):
                job()
        except _Superseded:
            return
        self.view.show_error(None)

    def _fail(self, error: Exception) -> None:
        self.error = error
        self.pause()
        self.view.say("Stopped")
        self.view.show_error(error)

    def _read_controls(self) -> dict[str, Any]:
        return {name: c.value for name, c in self.widgets.items() if not isinstance(c, w.Button)}

    def _catch_up(self) -> None:
        """Bring the data and the model into line with the picker and the controls."""
        old, self.values = vars(self.values), SimpleNamespace(**self._read_controls())
        if any(old.get(name) != getattr(self.values, name) for name in self.restart_on):
            self._steps = None
        if (source := self._wanted) != self.dataset:
            if self.datasets:
                self._load(source)
            self.dataset, self._steps, self._memory = None, None, {}
            self.prepare()
            self.dataset = source
        if self._steps is None:
            self.steps_taken, self._finished = 0, False
            self.start()
            self._steps, self._owed = self.training(), self._opening
            self._opening = self.opening_steps

    def _load(self, source: str) -> None:
        self.view.say(f"Loading {source}…")
        try:
            data = load_dataset(source).within(self.max_side)
            train, test = data.split(seed=self.seed)
        except Exception:
            if self.dataset:  # a mistyped path costs the reader nothing
                self._move({"dataset": self.dataset})
            raise
        self.data, self.train, self.test = data, train.sample(self.n_train, self.seed), test

    def _refresh(self) -> None:
        self._catch_up()
        self._paint()

    def _restart(self, steps: int) -> None:
        self._steps, self._opening = None, steps
        self._refresh()

    def _resume(self) -> None:
        if self._finished or self._steps is None:
            self._restart(0)

    def _owe(self, steps: int) -> None:
        self._catch_up()
        self._owed += steps

    def _press(self, name: str) -> None:
        self._catch_up()
        getattr(self, name)()
        self._paint()

    def _answer(self, panel: str, pointer: Pointer) -> None:
        self._catch_up()
        self._paint(self.point(panel, pointer))

    def _take(self, steps: int) -> None:
        running, self._steps = self._steps or iter(()), None  # a generator that raises is spent
        taken = sum(1 for _ in islice(running, steps))
        self._steps, self.steps_taken = running, self.steps_taken + taken
        if taken < steps:
            self._finished = True
            self.pause()

    def _frame(self) -> bool:
        """Train for one frame: flat out while steps are owed, else slowly enough to watch."""
        if not (self.playing or self._owed):
            return False
        if self.playing and self._finished:  # Play was pressed, and its job is still on the way
            self._attend(self._resume)
        due = time.monotonic() + FRAME_SECONDS
        allowed = self._owed or self.steps_per_frame
        with reporting_to(lambda description, fraction: None):
            while allowed and (self.playing or self._owed):
                self._take(1)
                allowed, self._owed = allowed - 1, max(self._owed - 1, 0)
                if time.monotonic() > due - FRAME_SECONDS / 4 or self._worker.has("refresh"):
                    break
        self._attend(self._paint)
        if self.playing and time.monotonic() - self._touched > UNWATCHED_SECONDS:
            self.pause()
        if self.playing and not self._owed:
            self._worker.rest(due - time.monotonic())
        return True

    def _paint(self, pictures: Pictures | None = None) -> None:
        drawn = self.draw() if pictures is None else pictures
        for batch in [drawn] if isinstance(drawn, Mapping) else drawn:
            for name, picture in batch.items():
                if isinstance(picture, tuple):
                    self.screens[name].title, picture = picture
                self.screens[name].show(picture)
        self.view.say(self.status() + " · finished" * self._finished)
        self._show_code()

    def _show_code(self) -> None:
        wanted = self.view.show_code.value and self.dataset is not None
        self.view.code.value = f"<pre>{escape(self.as_code())}</pre>" if wanted else ""

    def _show_playing(self, playing: bool) -> None:
        self.playing = playing
        self.view.show_playing(playing)
