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
from mossae_lab.labs.parts.checks import check_names
from mossae_lab.labs.parts.listing import with_own_names
from mossae_lab.labs.parts.panel import Panel, Pictures, Pointer
from mossae_lab.labs.parts.view import View
from mossae_lab.labs.parts.worker import THREAD_NAME, Worker
from mossae_lab.progress import quietly, reporting_to

FRAME_SECONDS = 0.09  # repainting any faster floods the browser, and Pause has to queue
SLOW_SECONDS = 0.15  # work that takes longer shows its progress, and gives way to newer events
UNWATCHED_SECONDS = 600  # a lab that is left playing pauses, to spare a shared server


class _Superseded(BaseException):
    """A newer event has made this work stale. No ``except Exception`` may swallow it."""


class DrivenLab(Protocol):
    """What the engine reads, sets and calls. ``Lab`` describes each."""

    panels: ClassVar[Mapping[str, str]]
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
    given_datasets: dict[str, Dataset]
    data: Dataset
    train: Dataset
    test: Dataset
    playing: bool
    steps_taken: int
    error: Exception | None

    def check_data(self) -> str: ...
    def prepare(self) -> None: ...
    def start(self) -> None: ...
    def on_reset(self) -> None: ...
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
        self.worker = Worker(self.frame, self._fail, self.view.link.announce)
        self.cache: dict[Callable[..., Any], Any] = {}
        self.pending_steps = 0  # steps to take flat out, for a preset or for Step
        self._steps: Iterator[Any] | None = None  # None until a start has succeeded
        self._opening, self._finished, self._status = lab.opening_steps, False, ""
        self._readings, self._objection = 0, ""  # the objection is ``check_data``'s
        self._painting = 0.0  # seconds that the last frame's pictures took
        self._counting = threading.Lock()  # Pause arrives in another thread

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

    def reset(self) -> None:
        if self.lab.dataset and not self._objection:
            self.lab.on_reset()

    def resume(self) -> None:
        if self._steps is None:
            self.restart(0)

    def drop_steps(self) -> None:
        """Unlike the other methods, this is called at once and from any thread."""
        with self._counting:
            self.pending_steps = 0

    def queue_steps(self, steps: int) -> None:
        self._synchronise()
        self._add_steps(steps)

    def press(self, name: str) -> None:
        self._synchronise()
        if not self._objection:
            with quietly():  # no later event may cut a button short: it may be Save
                getattr(self.lab, name)()
        self._paint()

    def point(self, panel: str, pointer: Pointer) -> None:
        self._synchronise()
        self._paint(None if self._objection else self.lab.point(panel, pointer))

    def show_code(self) -> None:
        wanted = self.view.show_code.value and self.lab.dataset is not None
        program = self.lab.as_code() if wanted and not self._objection else ""
        self.view.list_code(with_own_names(program))

    def frame(self) -> bool:
        """Train for one frame: flat out while steps are pending, else slowly enough to watch."""
        lab = self.lab
        if not (lab.playing or self.pending_steps):
            return False
        if self._steps is None:  # Play was pressed after an error, and its job is on the way
            self._run_job(self.resume)
        # On the way to a preset's last picture, painting may take only a fifth of the time.
        due = time.monotonic() + max(FRAME_SECONDS, 4 * self._painting if self.pending_steps else 0)
        allowed = self.pending_steps or lab.steps_per_frame
        with quietly():
            while allowed and (lab.playing or self.pending_steps):
                self._take(1)
                allowed -= 1
                self._add_steps(-1)
                if time.monotonic() > due - FRAME_SECONDS / 4 or self.worker.has("refresh"):
                    break
        trained = time.monotonic()
        self._run_job(self._paint)
        self._painting = min(time.monotonic() - trained, SLOW_SECONDS)
        if lab.playing and time.monotonic() - self._touched > UNWATCHED_SECONDS:
            lab.pause()
        if lab.playing and not self.pending_steps:
            self.worker.rest(due - time.monotonic())
        return True

    def _add_steps(self, steps: int) -> None:
        with self._counting:
            self.pending_steps = max(self.pending_steps + steps, 0)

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
        sign.name = f"{THREAD_NAME}-sign"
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
        self.view.allow_steps(True)
        self.view.show_status("Stopped")
        self.view.show_error(error)

    def _synchronise(self) -> None:
        """Bring the data and the model into line with the picker and the controls."""
        lab = self.lab
        with self.view.lock:
            values, source, readings = self.view.values(), self.view.source, self.view.readings
        old, lab.values = vars(lab.values), SimpleNamespace(**values)
        if any(old.get(name) != values[name] for name in lab.restart_on):
            self._steps = None
        if source != lab.dataset or readings != self._readings:
            if lab.datasets:
                self._load(source, readings)
            lab.dataset, self._steps, self.cache, self._readings = None, None, {}, readings
            self._objection = lab.check_data()
            for name, screen in lab.screens.items():  # a heading may be about the old data
                screen.title = lab.panels[name]
            if not self._objection:
                lab.prepare()
            lab.dataset = source
        if self._objection:
            self._opening = lab.opening_steps
        elif self._steps is None:
            lab.steps_taken, self._finished = 0, False
            lab.start()
            self._steps, self.pending_steps = lab.training(), self._opening
            self._opening = lab.opening_steps

    def _load(self, source: str, readings: int) -> None:
        lab = self.lab
        self.view.show_status(f"Loading {source}…")
        try:
            whole = lab.given_datasets.get(source) or load_dataset(source)
            data = whole.within(lab.max_side)
            train, test = data.split(seed=lab.seed)
        except Exception:
            if lab.dataset:  # a mistyped path costs the reader nothing
                self.view.move({"dataset": lab.dataset})
                self._readings = readings
            raise
        lab.data, lab.train, lab.test = data, train.sample(lab.n_train, lab.seed), test
        limits = []
        if data is not whole:
            limits.append("shrunk to {}×{}".format(*data.image_shape))
        if len(lab.train) < len(train):
            limits.append(f"n_train keeps {len(lab.train):,} of {len(train):,} training images")
        self.view.show_data(source, whole.describe(), *limits)

    def _take(self, steps: int) -> None:
        running, self._steps = self._steps or iter(()), None  # a generator that raises is spent
        taken = sum(1 for _ in islice(running, steps))
        self._steps = running
        self.lab.steps_taken += taken
        if taken < steps:
            self._finished = True
            self.lab.pause()

    def _paint(self, pictures: Pictures | None = None) -> None:
        if self._objection:
            first, *others = self.lab.screens
            blank = dict.fromkeys(others, ("", ""))
            pictures = {first: ("Other data is needed", self._objection), **blank}
        drawn = self.lab.draw() if pictures is None else pictures
        where = "draw()" if pictures is None else "point()"
        for batch in drawn if isinstance(drawn, Iterator | list) else [drawn]:
            if not isinstance(batch, Mapping):
                raise TypeError(
                    f"{where} gave a {type(batch).__name__}, but must give a dict of pictures by "
                    f"panel, as in {{{next(iter(self.lab.screens))!r}: picture}}."
                )
            check_names("panel", batch, self.lab.screens, where)
            for name, picture in batch.items():
                self.lab.screens[name].show(picture)
        self._status = "" if self._objection else self.lab.status()
        if self._finished and self.lab.steps_taken and not self._objection:
            self._status += " · finished: Reset starts again"
        self.view.allow_steps(not (self._finished or self._objection))
        self.show_code()
