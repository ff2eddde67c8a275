"""Run lessons in the browser, and save them with a screenshot for each lab and figure.

    python -m tests.lessons.refresh 02 03 [--shots FOLDER] [--dark]

A reader with no kernel then sees every picture. Refresh only the lessons that changed, to keep the
history small. ``--shots`` also saves each lesson screen by screen; ``--dark`` saves only those.
An image ``attachment:lab-N.png`` in the first cell becomes a small picture of lab N, from 0.
"""

import argparse
import base64
import io
import re
import tempfile
from pathlib import Path

import nbformat
from PIL import Image

from mossae_lab.course import find_lesson
from mossae_lab.labs.parts.output import SNAPSHOT
from tests.lessons.browser import jupyterlab

PREVIEW_WIDTH = 680
LIVE = ("application/vnd.jupyter.widget-view+json", "application/vnd.plotly.v1+json")


def is_picture(output):
    data = output.get("data", {})
    return any(kind in data for kind in LIVE) or "ml-picture" in "".join(data.get("text/html", ""))


def is_snapshot(output):
    """A lab's own picture of its panels, for which the screenshot of the whole lab stands in."""
    return SNAPSHOT in "".join(output.get("data", {}).get("text/html", ""))


def screenshot(area, width=None):
    area.evaluate("area => area.scrollIntoView({block: 'center'})")
    area.page.wait_for_timeout(300)
    picture = Image.open(io.BytesIO(area.screenshot())).convert("RGB")
    if width:
        picture.thumbnail((width, width), Image.Resampling.LANCZOS)
    file = io.BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def refresh(notebook, lesson):
    """The lesson, with the outputs of the page and screenshots in place of its live ones."""
    saved = nbformat.read(lesson, 4)
    boxes = notebook.page.locator(".jp-Notebook .jp-Cell")
    for i, (cell, live) in enumerate(zip(saved.cells, notebook.json()["cells"], strict=True)):
        if cell.cell_type != "code":
            continue
        for j, output in enumerate(live["outputs"]):
            if is_picture(output):
                png = screenshot(boxes.nth(i).locator(".jp-OutputArea-output").nth(j))
                text = {k: v for k, v in output["data"].items() if k == "text/plain"}
                output["data"], output["metadata"] = {"image/png": png, **text}, {}
        cell.outputs = nbformat.from_dict([o for o in live["outputs"] if not is_snapshot(o)])
        cell.execution_count = live["execution_count"]
    for name, number in re.findall(r"attachment:(lab-(\d+)\.png)", saved.cells[0].source):
        preview = screenshot(notebook.lab(int(number)).box, PREVIEW_WIDTH)
        saved.cells[0].attachments = {name: {"image/png": preview}}
    return saved


def save_screens(notebook, stem):
    scroller = notebook.page.locator(".jp-Notebook .jp-WindowedPanel-outer")
    for number, top in enumerate(range(0, scroller.evaluate("e => e.scrollHeight"), 600)):
        scroller.evaluate("(e, top) => e.scrollTo(0, top)", top)
        notebook.page.wait_for_timeout(150)
        notebook.page.screenshot(path=f"{stem}-{number:02d}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+")
    parser.add_argument("--shots", type=Path)
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder, arguments.dark) as server:
        for lesson in map(find_lesson, arguments.lessons):
            with server.open(lesson.name) as notebook:
                notebook.run_all()
                notebook.page.add_style_tag(content=".modebar { display: none !important }")
                for lab in notebook.labs():
                    lab.settle()
                if arguments.shots:
                    arguments.shots.mkdir(parents=True, exist_ok=True)
                    save_screens(notebook, arguments.shots / lesson.name[:2])
                    for number, lab in enumerate(notebook.labs()):
                        lab.box.screenshot(
                            path=arguments.shots / f"{lesson.name[:2]}-lab{number}.png"
                        )
                if not arguments.dark:
                    nbformat.write(refresh(notebook, lesson), lesson)
            print(lesson.name, f"{lesson.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
