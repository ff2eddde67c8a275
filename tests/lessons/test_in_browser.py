"""The lessons and the lab frame in a real JupyterLab."""

import io
import re
import time

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from mossae_lab.course import lessons
from tests.lessons.browser import copy_with, write_notebook

SEVEN = [(0.25, 0.22), (0.75, 0.2), (0.6, 0.5), (0.45, 0.85)]
ONE = [(0.52, 0.15), (0.48, 0.85)]
SPARSE = "from mossae_lab.labs.sparse import SparseLab\nSparseLab(n_train=500)"


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_lesson_runs_is_readable_and_survives_a_reload_and_a_restart(server, lesson):
    with server.open(copy_with(lesson, server.folder, n_train=200)) as notebook:
        labs = list(notebook.run_all().labs())
        assert labs
        window = notebook.page.locator(".jp-Notebook").bounding_box()
        for lab in labs:
            assert lab.box.bounding_box()["height"] < window["height"] - 60
            controls = lab.box.locator(".ml-controls")
            assert controls.evaluate("box => box.scrollHeight <= box.clientHeight + 1")
            expect(lab.error).to_have_text("")
        expect(notebook.page.locator("mjx-merror")).to_have_count(0)
        # Labs recover from anywidget's time-out, which a busy computer may hit.
        assert [e for e in notebook.script_errors if "Failed to initialize model" not in e] == []

        snapshots = notebook.page.locator(".ml-snapshot img")
        expect(snapshots).to_have_count(len(labs))
        assert unreadable(notebook, labs, 1366, 900) == {}
        with notebook.dark():
            assert unreadable(notebook, labs, 900, 1366) == {}

        notebook.save_and_reload()
        expect(notebook.page.locator(".ml-lab")).to_have_count(len(labs))
        assert list(notebook.labs()) and notebook.error_text() == []
        notebook.restart_kernel()
        expect(notebook.page.locator(".ml-notice:visible")).to_have_count(len(labs))
        assert notebook.error_text() == []


def unreadable(notebook, labs, *widths):
    found = {}
    for width in widths:
        notebook.resize(width)
        for number, lab in enumerate(labs):
            lab.box.scroll_into_view_if_needed()
            if faults := lab.faults():
                found[width, number] = faults
    return found


def test_with_no_kernel_a_lab_shows_its_picture_and_takes_no_ink(server):
    cell = "from mossae_lab.labs.start_here import DrawLab\nDrawLab('digits', n_train=100)"
    with server.open(write_notebook(server.folder / "dead.ipynb", cell).name) as notebook:
        lab, snapshot = notebook.run_all().lab(), notebook.page.locator(".ml-snapshot")
        expect(snapshot.locator("img")).to_have_count(1)
        expect(snapshot).to_be_hidden()
        notebook.restart_kernel()
        expect(lab.box.get_by_text("Run this cell")).to_be_visible()
        pad, pixels = lab.box.locator(".ml-pad"), "pad => pad.toDataURL()"
        blank = pad.evaluate(pixels)
        lab.trace(pad, SEVEN)
        assert pad.evaluate(pixels) == blank

        notebook.save_and_reload()
        expect(notebook.page.get_by_text("model not found")).to_have_count(1)
        expect(snapshot.get_by_text("Run this cell")).to_be_visible()
        assert notebook.error_text() == []
        picture = np.array(Image.open(io.BytesIO(snapshot.locator("img").screenshot())))
        assert (picture[..., :3] == (230, 159, 0)).all(axis=-1).sum() > 500  # the tallest bar
        assert (picture[..., :3] == 0).all(axis=-1).sum() > 5000  # the digits' background

        lab = notebook.run_all().lab()
        expect(snapshot).to_be_hidden()
        notebook.page.evaluate(f"{notebook.PANEL}.sessionContext.shutdown()")
        expect(lab.box.get_by_text("Run this cell")).to_be_visible()


def test_a_lab_works_where_messages_from_threads_are_dropped(server):
    """As Colab drops them."""
    dropping = (
        "import threading, ipywidgets\n"
        "send = ipywidgets.Widget._send\n"
        "def send_unless_from_a_lab(*arguments, **named):\n"
        "    if not threading.current_thread().name.startswith('mossae-lab'):\n"
        "        send(*arguments, **named)\n"
        "ipywidgets.Widget._send = send_unless_from_a_lab"
    )
    with server.open(write_notebook(server.folder / "drop.ipynb", dropping, SPARSE).name) as nb:
        lab = nb.run_all().lab()
        with lab.repainting():
            lab.press("Play")
        expect(lab.status).not_to_contain_text("Step 400 ")
        lab.press("Pause")
        lab.press("Reset")
        expect(lab.status).to_have_text("Untrained: press Play")
        expect(lab.panel("loss").locator(".legendtext")).to_have_count(3)
        lab.drag("sparsity_target", 1.0)
        expect(lab.panel("activity")).to_contain_text("ρ = 0.5")


def test_mossae_lab_opens_on_the_first_lesson(server):
    page = server.page("/?")
    expect(page.get_by_role("heading", name="Start here")).to_be_visible()
    page.close()


def test_a_drawn_digit_is_recognised(server):
    cell = "from mossae_lab.labs.start_here import DrawLab\nDrawLab(n_train=5000)"
    with server.open(write_notebook(server.folder / "draw.ipynb", cell).name) as notebook:
        lab = notebook.run_all().lab()
        for stroke, digit in ((ONE, 1), (SEVEN, 7)):
            lab.trace(lab.box.locator(".ml-pad"), stroke)
            expect(lab.box).to_contain_text("Your drawing")
            expect(lab.box).to_contain_text(f"The classifier says: {digit}")
            lab.press("Clear")
            expect(lab.box).to_contain_text("Unseen image:")


def test_play_drag_pause_rerun_and_reload(server):
    count = "import threading\nprint(sum(t.name == 'mossae-lab' for t in threading.enumerate()))"
    with server.open(write_notebook(server.folder / "play.ipynb", SPARSE, count).name) as notebook:
        lab = notebook.run_all().lab()
        filters = lab.panel("filters").locator("img")
        before = filters.get_attribute("src")
        lab.press("Play")
        expect(filters).not_to_have_attribute("src", before)
        lab.drag("sparsity_target", 1.0)
        expect(lab.panel("activity")).to_contain_text("ρ = 0.5")
        expect(lab.box).to_contain_text(re.compile(r"their mean is 0\.[45]"))
        lab.press("Pause")
        lab.settle()
        paused = lab.status.inner_text()
        time.sleep(0.5)
        assert lab.status.inner_text() == paused

        lab.press("Play")
        notebook.run_cell(0)
        expect(lab.status).to_contain_text("Step 400 ")
        lab = notebook.lab()
        lab.press("Play")
        expect(lab.status).not_to_contain_text("Step 400 ")
        notebook.run_cell(1)
        expect(notebook.page.locator(".jp-OutputArea-output").last).to_have_text("1")
        lab.press("Pause")

        notebook.save_and_reload()
        lab = notebook.lab()
        expect(lab.panel("activity")).to_contain_text("ρ = 0.1")
        with lab.repainting():
            lab.press("Step")


def test_an_error_in_training_shows_in_the_lab_and_reset_clears_it(server):
    planted = (
        "from mossae_lab.labs.sparse import SparseLab\n"
        "class Planted(SparseLab):\n"
        "    opening_steps = 0\n"
        "    def training(self):\n"
        "        yield 1 / 0\n"
        "Planted(n_train=100)"
    )
    with server.open(write_notebook(server.folder / "error.ipynb", planted).name) as notebook:
        lab = notebook.run_all().lab()
        lab.press("Play")
        expect(lab.error).to_contain_text("ZeroDivisionError")
        lab.press("Reset")
        expect(lab.error).to_have_text("")


def test_pointing_at_the_code_map_decodes_that_place(server):
    cell = "from mossae_lab.labs.autoencoder import CodeMapLab\nCodeMapLab('digits', n_train=200)"
    with server.open(write_notebook(server.folder / "map.ipynb", cell).name) as notebook:
        lab = notebook.run_all().lab()
        image = lab.panel("here").locator("img")
        before = image.get_attribute("src")
        lab.panel("map").hover(position={"x": 90, "y": 60})
        expect(image).not_to_have_attribute("src", before)


def test_a_lab_works_when_its_script_loads_too_late_for_anywidget(server):
    with server.open(write_notebook(server.folder / "late.ipynb", SPARSE).name) as notebook:
        notebook.page.evaluate(
            """() => { AbortSignal.timeout = () => {
                const clock = new AbortController();
                queueMicrotask(() => clock.abort());
                return clock.signal;
            } }"""
        )
        lab = notebook.run_all().lab()
        lab.drag("sparsity_target", 1.0)
        expect(lab.panel("activity")).to_contain_text("ρ = 0.5")


def test_the_keyboard_moves_controls_and_points_at_a_chart_and_at_a_sheet(server):
    cells = (
        "from mossae_lab.labs.kernel_elm import BoundaryLab\nBoundaryLab()",
        "from mossae_lab.labs.stacked import StackLab\nStackLab('digits', n_train=200)",
    )
    with server.open(write_notebook(server.folder / "keys.ipynb", *cells).name) as notebook:
        lab, keyboard = notebook.run_all().lab(), notebook.page.keyboard
        lab.control("scale").locator(".noUi-handle").press("ArrowRight")
        expect(lab.control("scale").locator(".widget-readout")).to_have_text("2")
        lab.control("kernel").locator("select").press("ArrowDown")
        expect(lab.control("kernel").locator("select")).to_have_value("multi-scale")
        lab.control("clear").focus()
        for key in ("Tab", "ArrowRight", "ArrowUp", "Enter"):
            keyboard.press(key)
        expect(lab.status).to_contain_text("41 points")
        for target in (lab.control("undo"), lab.status):
            target.click()
            keyboard.press("x")  # JupyterLab's "cut this cell"
        expect(lab.status).to_contain_text("40 points")
        assert len(notebook.json()["cells"]) == 2
        lab = notebook.lab(1)
        lab.panel("layer2").press("Enter")
        expect(lab.box).to_contain_text("Favourites of layer 2, unit 25")
