"""What a learner waits for, in Chromium: Run All, each control, Play and Pause.

MOSSAE_LESSONS="02 03" picks lessons, and MOSSAE_DATASET=PATH swaps their data.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import TimeoutError

from mossae_lab.course import find_lesson, lessons
from tests.lessons.browser import copy_with, jupyterlab

# From the last key or click until each panel that changes has been painted once.
STOPWATCH = """box => {
    const watch = window.watch = {start: 0, first: new Map(), last: 0};
    for (const kind of ["keydown", "pointerdown"])
        box.addEventListener(kind, () => {
            watch.start = performance.now();
            watch.first.clear();
        }, true);
    new MutationObserver(changes => requestAnimationFrame(() => {
        watch.last = performance.now() - watch.start;
        for (const {target} of changes)
            if (!watch.first.has(target)) watch.first.set(target, watch.last);
    })).observe(box, {subtree: true, attributeFilter: ["data-painted"]});
}"""
PATIENCE_MS = 5000
PEAK_MEMORY = "import resource; print(resource.getrusage(0).ru_maxrss // 1024)"


def latencies(lab):
    """Milliseconds for a move of each control and for the move back, and for a click on a panel."""

    def timed(action, *arguments):
        action(*arguments)
        with suppress(TimeoutError):  # a control that is already at its end changes nothing
            lab.page.wait_for_function("watch.first.size", timeout=PATIENCE_MS)
        lab.settle(350)
        return lab.page.evaluate("[...watch.first.values()].sort((a, b) => b - a).slice(0, 1)")

    found = {}
    for control in lab.box.locator(".ml-controls > *").all():
        name = control.get_attribute("class").split("ml-control-")[1].split()[0]
        for selector, keys in {
            ".noUi-handle": ("ArrowLeft", "ArrowRight"),
            "select": ("ArrowDown", "ArrowUp"),
            "[type=checkbox]": (" ", " "),
        }.items():
            if control.locator(selector).count() == 1:
                found[name] = [
                    ms for key in keys for ms in timed(control.locator(selector).press, key)
                ]
    for number, panel in enumerate(lab.box.locator(".ml-listens").all()[:1]):
        tiles = panel.locator(".ml-markup [data-index]")
        found[f"click {number + 1}"] = timed((tiles.last if tiles.count() else panel).click)
    return {name: times for name, times in found.items() if times}


def playing(lab):
    if not lab.box.get_by_role("button", name="Play").count():
        return ""
    lab.press("Reset")
    lab.settle(350)
    counts = "all => all.map(panel => Number(panel.dataset.painted))"
    lab.press("Play")
    before = lab.box.locator(".ml-panel").evaluate_all(counts)
    lab.page.wait_for_timeout(2000)
    after = lab.box.locator(".ml-panel").evaluate_all(counts)
    lab.box.locator(".mod-primary").click()
    lab.settle(350)
    rate = max(b - a for a, b in zip(before, after, strict=True)) / 2
    pause = lab.page.evaluate("watch.first.size ? watch.last : 0")
    return f"; plays {rate:.0f} pictures a second, the last {pause:.0f} ms after Pause"


def rows():
    for label, arguments in {
        "`import mossae_lab`": ["-c", "import mossae_lab"],
        "`mossae-lab --help`": ["-m", "mossae_lab", "--help"],
    }.items():
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        yield f"{label}: {time.perf_counter() - start:.2f} s."

    chosen = [*map(find_lesson, os.environ.get("MOSSAE_LESSONS", "").split())] or lessons()
    parameters = {"dataset": path} if (path := os.environ.get("MOSSAE_DATASET")) else {}
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as server:
        with server.open(lessons()[0].name):
            yield f"`mossae-lab` to a live lesson: {time.perf_counter() - start:.1f} s."
        for lesson in chosen:
            with server.open(
                copy_with(lesson, Path(folder), PEAK_MEMORY, **parameters)
            ) as notebook:
                start = time.perf_counter()
                notebook.run_all()
                seconds = time.perf_counter() - start
                megabytes = "".join(notebook.json()["cells"][-1]["outputs"][0]["text"]).strip()
                yield f"**{lesson.stem}**: Run All {seconds:.0f} s, {megabytes} MB."
                for lab in notebook.labs():
                    lab.box.evaluate(STOPWATCH)
                    times = latencies(lab) or {"none within the time limit": [PATIENCE_MS]}
                    median = statistics.median(
                        [ms for each in times.values() for ms in each] or [0]
                    )
                    slowest = max(times, key=lambda name: max(times[name]))
                    yield (
                        f"{lab.box.locator('.ml-title').inner_text().strip()}: median "
                        f"{median:.0f} ms, slowest {max(times[slowest]):.0f} ms (`{slowest}`)"
                        f"{playing(lab)}."
                    )
