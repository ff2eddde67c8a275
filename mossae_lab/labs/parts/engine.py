"""A lab's work, in the lab's thread: keeping up with the controls, training and painting."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any, ClassVar, Protocol

from mossae_lab.data.dataset import Dataset
from mossae_lab.data.loading import load_dataset
from mossae_lab.labs.parts.panel import Panel, Pictures, Pointer
from mossae_lab.labs.parts.view import View
from mossae_lab.labs.parts.worker import Worker
from mossae_lab.progress import quietly, reporting_to

FRAME_SECONDS = 0.09  # repainting any faster floods the browser, and Pause has to queue
SLOW_SECONDS = 0.15  # work that takes longer shows its progress, and gives way to newer events
UNWATCHED_SECONDS = 600  # a lab that is left playing pauses, to spare a shared server


class _Superseded(BaseException):
    """A newer event has made this work stale. No ``except Exception`` may swallow it."""


class DrivenLab(Protocol):
    """What the engine reads, sets and calls. ``Lab`` describes each."""

    datasets: ClassVar[tuple[str, ...]]
    restart_on: ClassVar[tuple[str, ...]]
    max_side: ClassVar[int | None]
    opening_steps: ClassVar[int]
    steps_per_frame: ClassVar[int]
    view: View
    screens: dict[str, Panel]
    values: SimpleNamespace
    seed: int
    n_train: int
    dataset: str | None
    data: Dataset
    train: Dataset
    test: Dataset
    playing: bool
    steps_taken: int
    error: Exception | None

    def prepare(self) -> None: ...
    def start(self) -> None: ...
    def training(self) -> Iterator[Any]: ...
    def point(self, panel: str, pointer: Pointer) -> Pictures | None: ...
    def draw(self) -> Pictures | Iterator[Pictures]: ...
    def status(self) -> str: ...
    def as_code(self) -> str: ...
    def pause(self) -> None: ...


class Engine:
    """Events only ``submit`` its other methods, which then run one at a time."""

    def __init__(self, lab: DrivenLab):
        self.lab, self.view = lab, lab.view
        self.worker = Worker(self.frame, self._fail)
        self.cache: dict[Callable[..., Any], Any] = {}
        self.pending_steps = 0  # steps to take flat out, for a preset or for Step
        self._steps: Iterator[Any] | None = None  # None until a start has succeeded
        self._opening, self._finished, self._status = lab.opening_steps, False, ""

    def open(self) -> None:
        """The first pictures, in the cell's own thread, so that an error there fails the cell."""
        self._synchronise()
        self._take(self.pending_steps)
        self.pending_steps = 0
        self._paint()
        self._report()

    def submit(self, job: Callable[..., None], *arguments: Any, replaces: str = "") -> None:
        self._touched = time.monotonic()
        self.worker.submit(partial(self._run_job, partial(job, *arguments)), replaces)

    def refresh(self) -> None:
        self._synchronise()
        self._paint()

    def restart(self, steps: int) -> None:
        self._steps, self._opening = None, steps
        self.refresh()

    def resume(self) -> None:
        if self._finished or self._steps is None:
            self.restart(0)

    def queue_steps(self, steps: int) -> None:
        self._synchronise()
        self.pending_steps += steps

    def press(self, name: str) -> None:
        self._synchronise()
        with quietly():  # no later event may cut a button short: it may be Save
            getattr(self.lab, name)()
        self._paint()

    def point(self, panel: str, pointer: Pointer) -> None:
        self._synchronise()
        self._paint(self.lab.point(panel, pointer))

    def show_code(self) -> None:
        wanted = self.view.show_code.value and self.lab.dataset is not None
        self.view.list_code(self.lab.as_code() if wanted else "")

    def frame(self) -> bool:
        """Train for one frame: flat out while steps are pending, else slowly enough to watch."""
        lab = self.lab
        if not (lab.playing or self.pending_steps):
            return False
        if lab.playing and self._finished:  # Play was pressed, and its job is still on the way
            self._run_job(self.resume)
        due = time.monotonic() + FRAME_SECONDS
        allowed = self.pending_steps or lab.steps_per_frame
        with quietly():
            while allowed and (lab.playing or self.pending_steps):
                self._take(1)
                allowed, self.pending_steps = allowed - 1, max(self.pending_steps - 1, 0)
                if time.monotonic() > due - FRAME_SECONDS / 4 or self.worker.has("refresh"):
                    break
        self._run_job(self._paint)
        if lab.playing and time.monotonic() - self._touched > UNWATCHED_SECONDS:
            lab.pause()
        if lab.playing and not self.pending_steps:
            self.worker.rest(due - time.monotonic())
        return True

    def _run_job(self, job: Callable[[], None]) -> None:
        """Run a job with its progress on show, and drop it if it is both slow and stale."""
        began = said = time.monotonic()

        def listen(description: str, fraction: float) -> None:
            nonlocal said
            now = time.monotonic()
            if now - began > SLOW_SECONDS and now - said > FRAME_SECONDS:
                if self.worker.has("refresh", "restart"):
                    raise _Superseded
                self.view.show_status(description, fraction)
                said = now

        self.lab.error = None
        sign = threading.Timer(SLOW_SECONDS, self.view.show_status, ["Working…", math.nan])
        sign.start()
        try:
            with reporting_to(listen):
                job()
        except _Superseded:
            return
        finally:
            sign.cancel()
            sign.join()
        self._report()

    def _report(self) -> None:
        self.view.show_status(self._status)
        self.view.show_error(None)

    def _fail(self, error: Exception) -> None:
        self.lab.error = error
        self.lab.pause()
        self.view.show_status("Stopped")
        self.view.show_error(error)

    def _synchronise(self) -> None:
        """Bring the data and the model into line with the picker and the controls."""
        lab = self.lab
        old, lab.values = vars(lab.values), SimpleNamespace(**self.view.values())
        if any(old.get(name) != getattr(lab.values, name) for name in lab.restart_on):
            self._steps = None
        if (source := self.view.source) != lab.dataset:
            if lab.datasets:
                self._load(source)
            lab.dataset, self._steps, self.cache = None, None, {}
            lab.prepare()
            lab.dataset = source
        if self._steps is None:
            lab.steps_taken, self._finished = 0, False
            lab.start()
            self._steps, self.pending_steps = lab.training(), self._opening
            self._opening = lab.opening_steps

    def _load(self, source: str) -> None:
        lab = self.lab
        self.view.show_status(f"Loading {source}…")
        try:
            data = load_dataset(source).within(lab.max_side)
            train, test = data.split(seed=lab.seed)
        except Exception:
            if lab.dataset:  # a mistyped path costs the reader nothing
                self.view.move({"dataset": lab.dataset})
            raise
        lab.data, lab.train, lab.test = data, train.sample(lab.n_train, lab.seed), test
        self.view.describe_data(data.describe())

    def _take(self, steps: int) -> None:
        running, self._steps = self._steps or iter(()), None  # a generator that raises is spent
        taken = sum(1 for _ in islice(running, steps))
        self._steps = running
        self.lab.steps_taken += taken
        if taken < steps:
            self._finished = True
            self.lab.pause()

    def _paint(self, pictures: Pictures | None = None) -> None:
        drawn = self.lab.draw() if pictures is None else pictures
        for batch in [drawn] if isinstance(drawn, Mapping) else drawn:
            for name, picture in batch.items():
                self.lab.screens[name].show(picture)
        self._status = self.lab.status() + (" · finished" if self._finished else "")
        self.show_code()
