"""Times that ``score`` reports, on a simulated computer."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from mossae_lab.experiments import method
from mossae_lab.experiments.splits import Rows

WINDOWS, LINUX = 1 / 64, 1e-6


def measured(monkeypatch, tick, works, waits=0.0):
    """The time reported for a fit that computes for ``works`` seconds and idles for ``waits``."""
    now = SimpleNamespace(processor=0.01, wall=100.0)

    def process_time():
        now.processor, now.wall = now.processor + 1e-6, now.wall + 1e-6
        return now.processor // tick * tick

    class Model(BaseEstimator):
        def fit(self, X, y):
            now.processor, now.wall = now.processor + works, now.wall + works + waits
            return self

        def predict(self, X):
            return np.zeros(len(X))

    clocks = SimpleNamespace(process_time=process_time, perf_counter=lambda: now.wall)
    monkeypatch.setattr(method, "time", clocks)
    rows = Rows(np.zeros((2, 1)), np.array([0, 1]))
    return method.score(method.Method(Model()), ({}, {}), rows, rows, 0)["classification_time"]


@pytest.mark.parametrize("tick", [WINDOWS, LINUX])
@pytest.mark.parametrize("works", [0.001, 0.004, 0.007, 0.02, 3])
def test_a_coarse_clock_gives_the_same_times(tick, works, monkeypatch):
    assert measured(monkeypatch, tick, works) == pytest.approx(works, rel=0.01)


@pytest.mark.parametrize("tick", [WINDOWS, LINUX])
def test_waiting_for_a_busy_computer_is_not_counted(tick, monkeypatch):
    assert measured(monkeypatch, tick, works=1, waits=5) == pytest.approx(1, abs=4 * tick)
