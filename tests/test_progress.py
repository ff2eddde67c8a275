import threading
from itertools import count

import pytest
from threadpoolctl import threadpool_limits

from mossae_lab import progress as module
from mossae_lab.progress import in_parallel, progress, reporting_to


@pytest.mark.parametrize(("seconds_an_item", "has_bar"), [(0.01, False), (0.4, True)])
def test_only_slow_work_gets_a_bar(seconds_an_item, has_bar, monkeypatch):
    bars = []
    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.setattr(module.time, "monotonic", count(0, seconds_an_item).__next__)
    monkeypatch.setattr("tqdm.auto.tqdm", lambda rest, *_, **given: bars.append(given) or rest)
    assert list(progress(range(9), "Counting", 9)) == list(range(9))
    assert [bar["initial"] for bar in bars] == [3] * has_bar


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
