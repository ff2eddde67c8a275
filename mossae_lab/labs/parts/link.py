"""The link between a lab and its page: it repeats updates that were lost, and takes snapshots."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as w
import traitlets

from mossae_lab.labs.parts.javascript import JavaScriptWidget
from mossae_lab.labs.parts.worker import THREAD_NAME


class Link(JavaScriptWidget):
    """Colab drops what a thread sends, but not the answer to a message from the page. So while
    the lab is ``working``, the page keeps reporting its ``revision``, and is sent what it missed.
    """

    revision = traitlets.Int().tag(sync=True)  # how many of the lab's changes have been sent
    working = traitlets.Bool().tag(sync=True)

    def __init__(self, on_snapshot: Callable[[bytes], None]):
        super().__init__()
        self._on_snapshot, self._lock = on_snapshot, threading.Lock()
        self._changed_at: dict[tuple[w.Widget, str], int] = {}
        self._count = self._count_at_last_report = 0
        self.on_msg(self._receive)

    def watch(self, widgets: Iterable[w.Widget]) -> None:
        for widget in widgets:
            widget.observe(self._record, widget.keys)

    def announce(self, working: bool) -> None:
        """Tell the page how much it should have received, and whether more will come."""
        self.revision = self._count
        self.working = working

    def _record(self, change: Any) -> None:
        if threading.current_thread().name.startswith(THREAD_NAME):
            with self._lock:
                self._count += 1
                self._changed_at[change.owner, change.name] = self._count

    def _receive(self, _: Any, message: dict[str, int], buffers: list[Any]) -> None:
        if buffers:
            self._on_snapshot(bytes(buffers[0]))
            return
        idle = not self.working  # read first: if it holds, the copy below has every change
        with self._lock:
            count, changed_at = self._count, dict(self._changed_at)
        # Changes since the page's last report may be merely on their way.
        seen, overdue = message["seen"], self._count_at_last_report
        self._count_at_last_report = count
        if idle or seen < overdue:
            for widget, name in sorted(changed_at, key=changed_at.__getitem__):
                if changed_at[widget, name] > seen:
                    _resend(widget, name)
            self.revision = count
            _resend(self, "revision")
        if idle:
            _resend(self, "working")
        self.send("answered")


def _resend(widget: w.Widget, name: str) -> None:
    """Again if the lab changes it meanwhile, so that the older value never arrives last."""
    sent: Any = object()
    while sent is not (sent := getattr(widget, name)):
        widget.send_state(name)
