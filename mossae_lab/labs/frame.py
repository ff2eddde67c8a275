"""The lab frame: what a lab declares, and the Play, Reset, presets and picker that it gets."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial, wraps
from types import SimpleNamespace
from typing import Any, ClassVar, Self

import ipywidgets as w
import numpy as np
from IPython import get_ipython

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import BUNDLED
from mossae_lab.labs.parts.checks import check_names
from mossae_lab.labs.parts.engine import Engine
from mossae_lab.labs.parts.listing import variable_holding
from mossae_lab.labs.parts.panel import Panel, Pictures, Pointer
from mossae_lab.labs.parts.view import View

REMEMBERED = 16  # results of each method

Source = str | os.PathLike[str] | Dataset

_open_labs: dict["Lab", tuple[str | None, str | None]] = {}  # the cell, and the run of it
_listing_labs = threading.Lock()  # events may be handled while a cell runs


def _labs() -> dict["Lab", tuple[str | None, str | None]]:
    with _listing_labs:
        return dict(_open_labs)


def _running_cell() -> tuple[str | None, str | None]:
    """The ids of the cell and of this run of it. papermill gives no cell's."""
    message = getattr(get_ipython(), "parent_header", None) or {}
    metadata = message.get("metadata", {})
    cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    return cell, message.get("header", {}).get("msg_id")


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
    """A live lab in a notebook. A subclass declares its controls and draws its pictures.

    Its methods run one at a time, in the lab's own thread. They read the controls from
    ``self.values``, and the images from ``self.data``, ``self.train`` and ``self.test``.

    Presets and Reset change only the controls and the training. What is the reader's stays: the
    data, the controls in ``keeps``, and whatever was drawn or added. A preset may show other data,
    or set such a control, but the next preset or Reset puts the reader's back.

    Parameters
    ----------
    dataset : name, path or Dataset, optional
    seed : int
    n_train : int
        The most training images to use.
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
    keeps: ClassVar[tuple[str, ...]] = ()  # controls that hold the reader's work, such as a pad
    opening_steps: ClassVar[int] = 0
    steps_per_frame: ClassVar[int] = 1

    data: Dataset
    train: Dataset
    test: Dataset

    # What a lab declares.

    def controls(self) -> dict[str, w.Widget]:
        """Widgets by name. A button calls the lab's method of that name."""
        return {}

    def check_data(self) -> str:
        """Why the lab cannot use this data, to be shown in place of its pictures; or ""."""
        if self.datasets and len(self.train) < 2:
            return "This lab needs several images to learn from, and has only one. Give a folder."
        return ""

    def prepare(self) -> None:
        """Work that depends on the data alone."""

    def start(self) -> None:
        """Begin afresh: after new data, a preset, Reset or a control in ``restart_on``."""

    def on_reset(self) -> None:
        """Undo what only Reset undoes, such as a zoom. Never the reader's own work."""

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
        """Lines that reproduce the current state, given ``ml``, ``train`` and ``test``.

        A lab that does not override this has no "Show as code" button.
        """
        return ""

    @property
    def held_out(self) -> Dataset:
        """The test images, or the training images of a set that is too small to have any."""
        return self.test if len(self.test) else self.train

    def as_images(self, rows: np.ndarray) -> np.ndarray:
        return rows.reshape(-1, *self.train.image_shape)

    # What a notebook or a test calls. Each waits for its work, and raises the lab's error.

    def __init__(self, dataset: Source | None = None, seed: int = 0, n_train: int = 10_000):
        self.seed, self.n_train = seed, n_train
        self.error: Exception | None = None
        self.playing, self.steps_taken = False, 0
        self.values = SimpleNamespace()
        self.dataset: str | None = None
        self.given_datasets: dict[str, Dataset] = {}  # by their names in the picker
        self._set_aside: dict[str, tuple[Any, Any]] = {}  # the reader's value, and a preset's
        cell, run = _running_cell()
        for lab, (its_cell, its_run) in _labs().items():
            if cell and cell == its_cell and run != its_run:
                lab.close()
        self.widgets = self.controls()
        self._check_declarations()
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
            (type(self).code, type(self).as_code) != (Lab.code, Lab.as_code),
        )
        self.view.move({"dataset": self._name(dataset or self.default_dataset)})
        self._defaults = {k: v for k, v in self.view.values().items() if k not in self.keeps}
        self.engine = Engine(self)
        with _listing_labs:
            _open_labs[self] = cell, run
        self._connect()
        self.engine.open()

    def set(self, **values: Any) -> Self:
        """Move controls, or pick a ``dataset``."""
        controls = {name: value for name, value in values.items() if name != "dataset"}
        check_names("control", controls, self.view.values(), "set()")
        with self.view.lock:
            self.view.move(controls)
            if "dataset" in values:
                self.view.choose(self._name(values["dataset"]))
        self._refresh()
        return self.wait()

    def apply(self, preset: str) -> Self:
        check_names("preset", [preset], self.presets, "apply()")
        self._apply(preset)
        return self.wait()

    def advance(self, steps: int = 1) -> Self:
        self.engine.submit(self.engine.queue_steps, steps)
        return self.wait()

    def click(self, panel: str, x: float = 0.0, y: float = 0.0, index: Any = None) -> Self:
        check_names("panel", [panel], self.panels, "click()")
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
        for lab in _labs():
            lab.pause()
        self.playing = True
        self.view.show_playing(True)
        self.engine.submit(self.engine.resume)

    def pause(self) -> None:
        self.playing = False
        self.engine.drop_steps()
        self.view.show_playing(False)

    def reset(self) -> None:
        """Untrain a lab that has a Play button; put any other's controls back."""
        self.pause()
        self._move_for_preset({} if self._trains else self._defaults)
        self.engine.submit(self.engine.reset)
        self.engine.submit(self.engine.restart, 0, replaces="restart")

    def close(self) -> None:
        self.pause()
        self.engine.worker.submit(lambda: None, "restart")  # ends any slow work
        self.engine.worker.wait(lambda: False)
        self.view.close_all_parts()
        with _listing_labs:
            _open_labs.pop(self, None)

    def as_code(self) -> str:
        """A program that reproduces what the lab shows."""
        load = f"ml.load_dataset({self.dataset!r})"
        if self.dataset in self.given_datasets:
            load = variable_holding(self.given_datasets[self.dataset], "my_dataset")
        load += f".within({self.max_side})" if self.max_side else ""
        data = (
            f"data = {load}\ntrain, test = data.split(seed={self.seed})\n"
            f"train = train.sample({self.n_train}, seed={self.seed})\n"
        )
        return f"import mossae_lab as ml\n\n{data if self.datasets else ''}{self.code()}"

    def _ipython_display_(self) -> None:
        self.view.output.show(self.view.model_id, repr(self))

    def __repr__(self) -> str:
        return f"<Lab: {self.title}. Run this cell to use it.>"

    def _check_declarations(self) -> None:
        for name, meaning in {"steps": "the training steps", "dataset": "the data"}.items():
            if name in self.widgets:
                raise ValueError(
                    f"A control is named {name!r}, which in a preset means {meaning}. "
                    "Give it another name in controls()."
                )
        check_names("control", self.restart_on, self.widgets, "restart_on")
        check_names("control", self.keeps, self.widgets, "keeps")
        check_names("panel", self.listens, self.panels, "listens")

    # Events, in the kernel's thread. They only queue work.

    def _name(self, source: Source) -> str:
        """What the picker calls the data."""
        if not isinstance(source, Dataset):
            return os.fspath(source)
        name = f"your Dataset {len(self.given_datasets) + 1}".removesuffix(" 1")
        self.given_datasets[name] = source
        return name

    def _connect(self) -> None:
        view, engine = self.view, self.engine
        view.on_move(self._refresh)
        for name, widget in self.widgets.items():
            if isinstance(widget, w.Button):
                widget.on_click(lambda _, name=name: engine.submit(engine.press, name))
        for name, button in view.presets.items():
            button.on_click(lambda _, name=name: self._press_preset(name))
        view.play.on_click(lambda _: self.pause() if self.playing else self.play())
        view.step.on_click(lambda _: self._step())
        view.reset.on_click(lambda _: self.reset())
        view.show_code.observe(lambda _: engine.worker.submit(engine.show_code), "value")

    def on_point(self, panel: str, pointer: Pointer) -> None:
        replaces = "" if pointer.clicked else "hover"
        self.engine.submit(self.engine.point, panel, pointer, replaces=replaces)

    def _refresh(self) -> None:
        with self.view.lock:  # what the reader has moved since a preset is the reader's again
            now = self._settings()
            self._set_aside = {k: v for k, v in self._set_aside.items() if now[k] == v[1]}
        self.engine.submit(self.engine.refresh, replaces="refresh")

    def _step(self) -> None:
        self.pause()
        self.engine.submit(self.engine.queue_steps, self.steps_per_frame)

    def _press_preset(self, preset: str) -> None:
        try:
            self._apply(preset)
        except ValueError as error:  # raised in a button's callback, it would reach only a log
            self.view.show_error(error)

    def _apply(self, preset: str) -> None:
        """Controls that the preset leaves out go back to their defaults."""
        values = self._defaults | dict(self.presets[preset])
        steps = values.pop("steps", self.opening_steps)
        controls = values.keys() - {"dataset"}
        check_names("control", controls, self.view.values(), f"The preset {preset!r}")
        self._move_for_preset(values)
        self.engine.submit(self.engine.restart, steps, replaces="restart")

    def _move_for_preset(self, values: Mapping[str, Any]) -> None:
        """Put back what the last preset set aside, and set aside what this one replaces."""
        with self.view.lock:
            restored = {name: own for name, (own, _) in self._set_aside.items()}
            own = self._settings() | restored
            replaced = {"dataset", *self.keeps} & values.keys()
            self.view.move(restored | dict(values))
            self._set_aside = {name: (own[name], values[name]) for name in replaced}

    def _settings(self) -> dict[str, Any]:
        return self.view.values() | {"dataset": self.view.source}
