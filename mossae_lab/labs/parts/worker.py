"""The one thread that does a lab's work, so that its controls never wait."""

import threading
from collections import deque
from collections.abc import Callable

from mossae_lab.parallel import one_blas_thread

Job = Callable[[], None]
THREAD_NAME = "mossae-lab"


class Worker:
    """Runs jobs in order, and ``idle_job`` between them for as long as it returns true.

    The thread ends when there is nothing to do, so an idle lab costs nothing. ``announce`` is told
    whether there is more to do, at the start and after each job.
    """

    def __init__(
        self,
        idle_job: Callable[[], bool],
        on_error: Callable[[Exception], None],
        announce: Callable[[bool], None],
    ):
        self._idle_job, self._on_error, self._announce = idle_job, on_error, announce
        self._jobs: deque[tuple[str, Job]] = deque()
        self._changed = threading.Condition()
        self._busy = self._running = False

    def submit(self, job: Job, replaces: str = "") -> None:
        """Queue a job. It drops a waiting job that has the same ``replaces``, which is stale."""
        with self._changed:
            self._jobs = deque(item for item in self._jobs if not replaces or item[0] != replaces)
            self._jobs.append((replaces, job))
            if not self._running:
                self._running = True
                self._announce(True)
                threading.Thread(target=self._run, name=THREAD_NAME, daemon=True).start()
            self._changed.notify_all()

    def has(self, *replaces: str) -> bool:
        """Whether a job of one of these kinds is waiting."""
        with self._changed:
            return any(kind in replaces for kind, _ in self._jobs)

    def rest(self, seconds: float) -> None:
        """Sleep in the worker's thread, unless a job arrives."""
        with self._changed:
            self._changed.wait_for(lambda: self._jobs, seconds)

    def wait(self, until: Callable[[], bool]) -> None:
        """Block until every job is done and ``until()`` holds, or the thread has ended."""
        with self._changed:
            self._changed.wait_for(
                lambda: not self._running or (not self._jobs and not self._busy and until())
            )

    def _run(self) -> None:
        while True:
            with self._changed:
                job = self._jobs.popleft()[1] if self._jobs else None
                self._busy = job is not None
            more = True
            try:
                # While the browser takes a core to repaint, two BLAS threads stall each other.
                with one_blas_thread():
                    if job:
                        job()
                    else:
                        more = self._idle_job()
            except Exception as error:
                self._on_error(error)
            with self._changed:
                self._busy = False
                self._running = more or bool(self._jobs)
                self._announce(self._running)
                self._changed.notify_all()
                if not self._running:
                    return
