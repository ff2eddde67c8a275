"""Times our code and a peer's in turn, and checks that they did the same work."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Row:
    """One line of the table. ``ours`` and ``theirs`` hold the seconds of each repeat."""

    work: str
    peer: str
    goal: float | None
    ours: list[float]
    theirs: list[float]
    agreement: str

    def __str__(self):
        ratios = [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]
        ratio = statistics.median(ratios)
        goal = "" if self.goal is None else f"{self.goal:g}×" + " (missed)" * (ratio < self.goal)
        return (
            f"| {self.work} | {self.peer} | {statistics.median(self.ours):.3g} s "
            f"| {statistics.median(self.theirs):.3g} s "
            f"| {ratio:.1f}× ({min(ratios):.1f}–{max(ratios):.1f}) | {goal} | {self.agreement} |"
        )


HEADER = "| Work | Peer | Ours | Theirs | Ratio (range) | Goal | Results |\n" + "| --- " * 7 + "|"

# Idle BLAS and OpenMP threads spin for a while, and would steal time from the other side.
SETTLE_SECONDS = 0.2


def race(
    work: str,
    ours: Callable[[], Any],
    peer: str,
    theirs: Callable[[], Any],
    *,
    check: Callable[[Any, Any], str],
    goal: float | None = None,
    repeats: int = 3,
) -> Row:
    """``check(our_result, their_result)`` asserts that ours is as good, and says how good."""
    seconds, results = ([], []), [None, None]
    for _ in range(repeats):
        for side, run in enumerate((ours, theirs)):
            time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            results[side] = run()
            seconds[side].append(time.perf_counter() - start)
    return Row(work, peer, goal, *seconds, check(*results))
