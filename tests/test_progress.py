import io
import json
import sys
import threading
from itertools import count
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient
from threadpoolctl import threadpool_limits

from mossae_lab import progress as module
from mossae_lab.progress import in_parallel, progress, reporting_to


@pytest.fixture
def printed(monkeypatch):
    """What ``n`` steps of so many seconds write to a terminal, or to a log."""

    def run(n, seconds, terminal):
        stream = io.StringIO()
        stream.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=count(0, seconds).__next__))
        assert list(progress(range(n), "Counting", n)) == list(range(n))
        return stream.getvalue()

    monkeypatch.delenv("TQDM_DISABLE")
    return run


def test_only_slow_work_gets_a_bar_and_it_is_erased(printed):
    assert printed(9, 0.01, terminal=True) == ""
    first, *_, last = filter(None, printed(9, 0.4, terminal=True).split("\r"))
    assert "3/9 [00:01<00:02" in first and last.isspace()


def test_an_hour_of_work_writes_nine_plain_lines_to_a_log(printed):
    log = printed(36_000, 0.1, terminal=False)  # at 10, 20, 40, … 2,560 s
    assert log.count("\n") == 9 and log.isascii() and "\r" not in log


def test_the_bar_can_be_turned_off(printed, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")
    assert printed(9, 100, terminal=True) == ""


CELL = """
from mossae_lab import progress
progress.QUIET_SECONDS = -1
print("before")
for step in progress.progress(range(9), "Counting", 9):
    if step == {stop}:
        raise KeyboardInterrupt
"""


def test_a_bar_shows_in_a_notebook_and_is_not_saved_even_if_interrupted(monkeypatch):
    class Watcher(NotebookClient):
        def process_message(self, message, *others):
            seen.append(json.dumps(message["content"]))
            return super().process_message(message, *others)

    monkeypatch.delenv("TQDM_DISABLE")
    seen, cells = [], [nbformat.v4.new_code_cell(CELL.format(stop=stop)) for stop in (None, 5)]
    notebook = Watcher(nbformat.v4.new_notebook(cells=cells), allow_errors=True).execute()
    assert sum("1/9 [" in content for content in seen) == 2
    for cell in notebook.cells:
        assert cell.outputs[0].text == "before\n"
        assert not any(output.get("data") for output in cell.outputs)
    assert "widgets" not in notebook.metadata


def test_parallel_results_keep_their_order():
    with threadpool_limits(2):
        assert list(in_parallel(lambda i: i * i, range(50), "")) == [i * i for i in range(50)]


def test_a_listener_that_raises_stops_parallel_work():
    done = []

    def work(job):
        threading.Event().wait(0.01)
        done.append(job)

    with threadpool_limits(2), reporting_to(lambda *_: 1 / 0), pytest.raises(ZeroDivisionError):
        list(in_parallel(work, range(3000), ""))
    assert len(done) < 3000
