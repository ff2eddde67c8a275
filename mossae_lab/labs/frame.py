"""The lab frame: what a lab declares, and the Play, Reset, presets and picker that it gets."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial, wraps
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import ipywidgets as w
import numpy as np
from IPython import get_ipython

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import BUNDLED
from mossae_lab.labs.parts.engine import Engine
from mossae_lab.labs.parts.panel import Panel, Pictures, Pointer
from mossae_lab.labs.parts.view import View

REMEMBERED = 16  # results of each method

_open_labs: dict[tuple[type, str | None], "Lab"] = {}


def remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a lab method's results for its last few arguments, until the data changes."""

    @wraps(method)
    def recall(lab: "Lab", *arguments: Any) -> Any:
        cache = lab.engine.cache
        if method not in cache:
            cache[method] = lru_cache(REMEMBERED)(partial(method, lab))
        return cache[method](*arguments)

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

    data: Dataset
    train: Dataset
    test: Dataset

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

    @property
    def held_out(self) -> Dataset:
        """The test images, or the training images of a set that is too small to have any."""
        return self.test if len(self.test) else self.train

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
        self.dataset: str | None = None
        self._replace_predecessor()
        self.widgets = self.controls()
        self.screens = {
            name: Panel(name, self.on_point, title=text, listens=self.listens.get(name, ""))
            for name, text in self.panels.items()
        }
        self._trains = type(self).training is not Lab.training
        self.view = View(
            self.title,
            self.widgets,
            self.screens,
            (self.grid or " ".join(self.panels), self.columns, self.rows),
            [*self.presets],
            self.datasets,
            self._trains,
        )
        self.view.move({"dataset": dataset or self.default_dataset})
        self._defaults = {k: v for k, v in self.view.values().items() if k not in self.keeps}
        self._first_source, self.engine = self.view.source, Engine(self)
        _open_labs[self._key] = self
        self._connect()
        self.engine.open()

    def set(self, **values: Any) -> Self:
        """Move controls, or pick a ``dataset``."""
        self.view.move(values)
        self._refresh()
        return self.wait()

    def apply(self, preset: str) -> Self:
        self._apply(preset)
        return self.wait()

    def advance(self, steps: int = 1) -> Self:
        self.engine.submit(self.engine.queue_steps, steps)
        return self.wait()

    def click(self, panel: str, x: float = 0.0, y: float = 0.0, index: Any = None) -> Self:
        self.on_point(panel, Pointer(x, y, index))
        return self.wait()

    def wait(self) -> Self:
        """Block until the lab has answered every event so far."""
        self.engine.worker.wait(lambda: self.playing and not self.engine.pending_steps)
        if self.error:
            raise self.error
        return self

    def play(self) -> None:
        """Train in the background, and pause any other lab."""
        for lab in _open_labs.values():
            lab.pause()
        self.playing = True
        self.view.show_playing(True)
        self.engine.submit(self.engine.resume)

    def pause(self) -> None:
        self.playing, self.engine.pending_steps = False, 0
        self.view.show_playing(False)

    def reset(self) -> None:
        """Untrain a lab that has a Play button; put any other's controls back."""
        self.pause()
        if not self._trains:
            self.view.move(self._defaults)
        self.engine.submit(self.on_reset)
        self.engine.submit(self.engine.restart, 0, replaces="restart")

    def close(self) -> None:
        self.pause()
        self.engine.worker.submit(lambda: None, "restart")  # ends any slow work
        self.engine.worker.wait(lambda: False)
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
        return f"import mossae_lab as ml\n\n{data if self.datasets else ''}{self.code()}"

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

    def _connect(self) -> None:
        view, engine = self.view, self.engine
        view.on_move(self._refresh)
        for name, widget in self.widgets.items():
            if isinstance(widget, w.Button):
                widget.on_click(lambda _, name=name: engine.submit(engine.press, name))
        for name, button in view.presets.items():
            button.on_click(lambda _, name=name: self._apply(name))
        view.play.on_click(lambda _: self.pause() if self.playing else self.play())
        view.step.on_click(lambda _: self._step())
        view.reset.on_click(lambda _: self.reset())
        view.show_code.observe(lambda _: engine.worker.submit(engine.show_code), "value")

    def on_point(self, panel: str, pointer: Pointer) -> None:
        replaces = "" if pointer.clicked else "hover"
        self.engine.submit(self.engine.point, panel, pointer, replaces=replaces)

    def _refresh(self) -> None:
        self.engine.submit(self.engine.refresh, replaces="refresh")

    def _step(self) -> None:
        self.pause()
        self.engine.submit(self.engine.queue_steps, self.steps_per_frame)

    def _apply(self, preset: str) -> None:
        """Controls that the preset leaves out go back to their defaults. The reader's data stays,
        unless another preset chose it."""
        values = self._defaults | dict(self.presets[preset])
        if self.view.source in {other.get("dataset") for other in self.presets.values()}:
            values.setdefault("dataset", self._first_source)
        steps = values.pop("steps", self.opening_steps)
        self.view.move(values)
        self.engine.submit(self.engine.restart, steps, replaces="restart")
