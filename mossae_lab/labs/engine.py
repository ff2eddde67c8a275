"""A lab's work, in the lab's thread: keeping up with the controls, training and painting."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from mossae_lab.data.loading import load_dataset
from mossae_lab.labs.panel import Pictures, Pointer
from mossae_lab.labs.worker import Worker
from mossae_lab.progress import quietly, reporting_to

if TYPE_CHECKING:
    from mossae_lab.labs.frame import Lab

FRAME_SECONDS = 0.09  # repainting any faster floods the browser, and Pause has to queue
PATIENCE_SECONDS = 0.15  # work that takes longer shows its progress, and gives way to newer events
UNWATCHED_SECONDS = 600  # a lab that is left playing pauses, to spare a shared server


class _Superseded(BaseException):
    """A newer event has made this work stale. No ``except Exception`` may swallow it."""


class Engine:
    """Events only ``submit`` its other methods, which then run one at a time."""

    def __init__(self, lab: "Lab"):
        self.lab, self.view = lab, lab.view
        self.worker = Worker(self.frame, self._fail)
        self.memory: dict[Callable[..., Any], Any] = {}
        self.owed = 0  # steps to take flat out, for a preset or for Step
        self._steps: Iterator[Any] | None = None  # None until a start has succeeded
        self._opening, self._finished, self._status = lab.opening_steps, False, ""

    def open(self) -> None:
        """The first pictures, in the cell's own thread, so that an error there fails the cell."""
        self._catch_up()
        self._take(self.owed)
        self.owed = 0
        self._paint()
        self._report()

    def submit(self, job: Callable[..., None], *arguments: Any, replaces: str = "") -> None:
        self._touched = time.monotonic()
        self.worker.submit(partial(self._attend, partial(job, *arguments)), replaces)

    def refresh(self) -> None:
        self._catch_up()
        self._paint()

    def restart(self, steps: int) -> None:
        self._steps, self._opening = None, steps
        self.refresh()

    def resume(self) -> None:
        if self._finished or self._steps is None:
            self.restart(0)

    def owe(self, steps: int) -> None:
        self._catch_up()
        self.owed += steps

    def press(self, name: str) -> None:
        self._catch_up()
        with quietly():  # no later event may cut a button short: it may be Save
            getattr(self.lab, name)()
        self._paint()

    def answer(self, panel: str, pointer: Pointer) -> None:
        self._catch_up()
        self._paint(self.lab.point(panel, pointer))

    def show_code(self) -> None:
        wanted = self.view.show_code.value and self.lab.dataset is not None
        self.view.list_code(self.lab.as_code() if wanted else "")

    def frame(self) -> bool:
        """Train for one frame: flat out while steps are owed, else slowly enough to watch."""
        lab = self.lab
        if not (lab.playing or self.owed):
            return False
        if lab.playing and self._finished:  # Play was pressed, and its job is still on the way
            self._attend(self.resume)
        due = time.monotonic() + FRAME_SECONDS
        allowed = self.owed or lab.steps_per_frame
        with quietly():
            while allowed and (lab.playing or self.owed):
                self._take(1)
                allowed, self.owed = allowed - 1, max(self.owed - 1, 0)
                if time.monotonic() > due - FRAME_SECONDS / 4 or self.worker.has("refresh"):
                    break
        self._attend(self._paint)
        if lab.playing and time.monotonic() - self._touched > UNWATCHED_SECONDS:
            lab.pause()
        if lab.playing and not self.owed:
            self.worker.rest(due - time.monotonic())
        return True

    def _attend(self, job: Callable[[], None]) -> None:
        """Run a job with its progress on show, and drop it if it is both slow and stale."""
        began = said = time.monotonic()

        def listen(description: str, fraction: float) -> None:
            nonlocal said
            now = time.monotonic()
            if now - began > PATIENCE_SECONDS and now - said > FRAME_SECONDS:
                if self.worker.has("refresh", "restart"):
                    raise _Superseded
                self.view.say(description, fraction)
                said = now

        self.lab.error = None
        sign = threading.Timer(PATIENCE_SECONDS, self.view.say, ["Working…", math.nan])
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
        self.view.say(self._status)
        self.view.show_error(None)

    def _fail(self, error: Exception) -> None:
        self.lab.error = error
        self.lab.pause()
        self.view.say("Stopped")
        self.view.show_error(error)

    def _catch_up(self) -> None:
        """Bring the data and the model into line with the picker and the controls."""
        lab = self.lab
        old, lab.values = vars(lab.values), SimpleNamespace(**self.view.values())
        if any(old.get(name) != getattr(lab.values, name) for name in lab.restart_on):
            self._steps = None
        if (source := self.view.source) != lab.dataset:
            if lab.datasets:
                self._load(source)
            lab.dataset, self._steps, self.memory = None, None, {}
            lab.prepare()
            lab.dataset = source
        if self._steps is None:
            lab.steps_taken, self._finished = 0, False
            lab.start()
            self._steps, self.owed = lab.training(), self._opening
            self._opening = lab.opening_steps

    def _load(self, source: str) -> None:
        lab = self.lab
        self.view.say(f"Loading {source}…")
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
        self._status = self.lab.status() + " · finished" * self._finished
        self.show_code()
