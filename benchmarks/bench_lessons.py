"""What a learner waits for, in Chromium: Run All, each lab, each control, Play and Pause."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from playwright.sync_api import TimeoutError

from benchmarks.harness import Line, duration, timed
from mossae_lab.course import find_lesson, lessons
from tests.lessons.browser import Notebook, copy_with, jupyterlab

# The bytes that the kernel sends, and the moment at which each lab has a picture in every panel.
METER = f"""() => {{
    const meter = window.meter = {{bytes: 0, shown: []}};
    {Notebook.PANEL}.sessionContext.session.kernel._ws.addEventListener(
        "message", ({{data}}) => meter.bytes += data.byteLength ?? data.length);
    setInterval(() => document.querySelectorAll(".ml-lab").forEach((lab, i) => {{
        if (lab.querySelector(".ml-panel") && !lab.querySelector(".ml-panel:not([data-painted])"))
            meter.shown[i] ??= Date.now() / 1000;
    }}), 50);
}}"""
# From the last key or click until each panel is painted, and until the last of them.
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
PATIENCE_MS, STILL_MS = 600, 200
AT_THE_END = "e => parseFloat(e.ariaValueNow) === 0 || e.selectedIndex === e.length - 1"
PEAK_MEMORY = "import resource; print(resource.getrusage(0).ru_maxrss // 1024)"


def latencies(lab):
    """For a move of each control and back: ms until each panel answers, and until the end."""

    def answer(action, *arguments):
        action(*arguments)
        with suppress(TimeoutError):  # some moves change no picture
            lab.page.wait_for_function("watch.first.size", timeout=PATIENCE_MS)
        lab.settle(STILL_MS)  # which waits for as long as a progress bar shows
        first, last = lab.page.evaluate("[Math.max(...watch.first.values()), watch.last]")
        return [(first, last)] if lab.page.evaluate("watch.first.size") else []

    found = {}
    for control in lab.box.locator(".ml-controls > *").all():
        name = control.get_attribute("class").split("ml-control-")[1].split()[0]
        for selector, keys in {
            ".noUi-handle": ("ArrowLeft", "ArrowRight"),
            "select": ("ArrowDown", "ArrowUp"),
            "[type=checkbox]": (" ", " "),
        }.items():
            if (part := control.locator(selector)).count() == 1 and part.is_visible():
                order = keys[::-1] if part.evaluate(AT_THE_END) else keys
                found[name] = [ms for key in order for ms in answer(part.press, key)]
        if control.evaluate("e => e.tagName") == "BUTTON":
            found[name] = answer(control.click)
        if control.locator("canvas").count():
            found[name] = answer(control.locator("canvas").click)
    for panel in lab.box.locator(".ml-listens").all()[:1]:
        tiles = panel.locator(".ml-markup [data-index]")
        found["a click"] = answer((tiles.last if tiles.count() else panel).click)
    return {name: times for name, times in found.items() if times}


def playing(lab):
    if not lab.box.get_by_role("button", name="Play").count():
        return ""
    lab.press("Reset")
    lab.settle(STILL_MS)
    counts = "all => all.map(panel => Number(panel.dataset.painted))"
    lab.press("Play")
    before = lab.box.locator(".ml-panel").evaluate_all(counts)
    lab.page.wait_for_timeout(2000)
    after = lab.box.locator(".ml-panel").evaluate_all(counts)
    lab.box.locator(".mod-primary").click()
    lab.settle(STILL_MS)
    rate = max(b - a for a, b in zip(before, after, strict=True)) / 2
    pause = lab.page.evaluate("watch.first.size ? watch.last : 0")
    return f"{rate:.0f} a second; {pause:.0f} ms"


def slower_move(name, moves):
    first, last = max(moves, key=lambda move: move[1])
    early = f"{first:.0f}→" if last > 300 and last > 2 * first else ""
    return f"{name} {early}{last:.0f}"


def lesson_lines(notebook, name):
    notebook.page.evaluate(METER)
    start = time.perf_counter()
    notebook.run_all()
    seconds, cells = time.perf_counter() - start, notebook.json()["cells"]
    for lab in notebook.labs():
        lab.settle(STILL_MS)
    meter = notebook.page.evaluate("meter")
    peak = int("".join(cells[-1]["outputs"][0]["text"]))
    whole = f"{name}: {seconds:.0f} s, {peak:,} MB, sends {meter['bytes'] / 1e6:.1f} MB"
    began = [
        datetime.fromisoformat(cell["metadata"]["execution"]["iopub.execute_input"]).timestamp()
        for cell in cells
        if "<Lab: " in str(cell.get("outputs"))
    ]
    for lab, start, shown in zip(notebook.labs(), began, meter["shown"], strict=True):
        lab.box.evaluate(STOPWATCH)
        times = latencies(lab)
        firsts = [first / 1000 for moves in times.values() for first, _ in moves]
        yield Line(
            {
                "Lesson: Run All, peak": whole,
                "Lab": lab.box.locator(".ml-title").inner_text().strip(),
                "Shows after": f"{shown - start:.1f} s",
                "Median": duration(statistics.median(firsts)),
                "Each control, ms": ", ".join(map(slower_move, times, times.values())),
                "Play; Pause": playing(lab),
            }
        )
        whole = ""


def course_lines(server, options, **parameters):
    for lesson in [*map(find_lesson, options.only)] or lessons():
        with server.open(copy_with(lesson, server.folder, PEAK_MEMORY, **parameters)) as notebook:
            yield from lesson_lines(notebook, lesson.name[:2])


def rows(options):
    for label, arguments in {
        "`import mossae_lab`": ["-c", "import mossae_lab"],
        "`mossae-lab --help`": ["-m", "mossae_lab", "--help"],
    }.items():
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        yield f"{label}, with Python's own start: {duration(timed(run)[0])}."
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder)) as server:
        served = time.perf_counter() - start
        with server.open(lessons()[0].name):
            yield (
                f"`mossae-lab` to the first lesson with a kernel: {time.perf_counter() - start:.1f}"
                f" s, of which Jupyter's server and Chromium take {served:.1f} s to start."
            )
        yield from course_lines(server, options)
