"""Times our code and a peer's in turn, and checks that they did the same work."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Idle BLAS and OpenMP threads spin for a while, and would steal time from the other side.
SETTLE_SECONDS = 0.15
SHORTEST_SECONDS = 0.05  # a quicker call is repeated, and its mean time taken


@dataclass
class Line:
    """One line of a table, by its columns' headings."""

    cells: dict[str, str]


@dataclass
class Race:
    """The seconds of each repeat, and what the check said."""

    ours: list[float]
    theirs: list[float]
    agreement: str

    @property
    def ratios(self):
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    def __str__(self):
        ratios = self.ratios
        spread = f"{min(ratios):.1f}–{max(ratios):.1f}" if len(ratios) > 1 else "once"
        return f"{statistics.median(ratios):.1f}× ({spread})"


def duration(seconds: float) -> str:
    number, unit = (seconds, "s") if seconds >= 0.9995 else (1000 * seconds, "ms")
    return f"{number:.3g} {unit}"


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that a call takes, and its result."""
    time.sleep(SETTLE_SECONDS)
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < SHORTEST_SECONDS:
        result, calls = run(), calls + 1
    return (time.perf_counter() - start) / calls, result


def take_turns(
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    check: Callable[[Any, Any], str],
    repeats: int = 3,
    longest: float = 60,
) -> Race:
    """``check(our_result, their_result)`` asserts that ours is as good, and says how good.

    A race that has taken ``longest`` seconds is not repeated again.
    """
    turns = [(timed(ours), timed(theirs))]
    if turns[0][0][0] + turns[0][1][0] < 1.5:  # a first call may pay for imports
        turns.clear()
    while len(turns) < repeats and sum(a + b for (a, _), (b, _) in turns) < longest:
        turns.append((timed(ours), timed(theirs)))
    (_, mine), (_, peers) = turns[-1]
    return Race([a for (a, _), _ in turns], [b for _, (b, _) in turns], check(mine, peers))


def race(work, ours, peer, theirs, *, check, goal=None, repeats=3) -> Line:
    """``take_turns``, as a line of the usual table."""
    result = take_turns(ours, theirs, check, repeats)
    missed = " (missed)" if goal and statistics.median(result.ratios) < goal else ""
    return Line(
        {
            "Work": work,
            "Peer": peer,
            "Ours": duration(statistics.median(result.ours)),
            "Theirs": duration(statistics.median(result.theirs)),
            "Ratio (range)": str(result),
            "Goal": f"{goal:g}×{missed}" if goal else "",
            "Results": result.agreement,
        }
    )


def same(tolerance, ours, theirs):
    assert (gap := abs(ours - theirs).max()) < tolerance, gap
    return f"differ by {gap:.0e}" if gap else "equal"


def as_accurate(y, ours, theirs, slack=0.01):
    mine, peer = (ours == y).mean(), (theirs == y).mean()
    assert mine > peer - slack, (mine, peer)
    return f"{mine:.1%} against {peer:.1%}"


def megabytes():
    """This process's peak memory. Linux only."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def in_fresh_process(function, *arguments):
    """So that the peak memory is that call's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(function, *arguments).result()
