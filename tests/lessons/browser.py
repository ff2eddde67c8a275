"""A real JupyterLab, started by ``mossae-lab`` and driven in Chromium."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("MOSSAE_CHROMIUM") or shutil.which("chromium")
PATIENCE_MS = 600_000
LAYOUT_FAULTS = Path(__file__).with_name("layout.js").read_text(encoding="utf-8")
SETTINGS = {
    # With windowing, cells out of view are not drawn.
    "notebook-extension/tracker": {"windowingMode": "none", "recordTiming": True},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
expect.set_options(timeout=60_000)


@contextmanager
def jupyterlab(folder, dark=False, browser=None):
    """Yield a ``Server`` for the lessons in ``folder``, with settings of its own."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        home = Path(name)
        theme = {"theme": "JupyterLab Dark" if dark else "JupyterLab Light"}
        for plugin, values in (SETTINGS | {"apputils-extension/themes": theme}).items():
            file = home / "lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        (home / "labconfig").mkdir()  # nbgrader is there for the tests, and not for learners
        (home / "labconfig/page_config.json").write_text(
            json.dumps({"disabledExtensions": {"@jupyter/nbgrader": True}})
        )
        places = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
        env = os.environ | dict.fromkeys([*places, "MOSSAE_CACHE"], name) | {"TQDM_DISABLE": "1"}
        command = [sys.executable, "-m", "mossae_lab"]
        options = ["--no-browser", "--allow-root", "--port=0", "--expose-app-in-browser"]
        with (home / "log").open("w") as log:
            process = subprocess.Popen([*command, str(folder), *options], env=env, stderr=log)
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert process.poll() is None, (home / "log").read_text()
                time.sleep(0.1)
            info = json.loads(next(home.glob("jpserver-*.json")).read_text())
            if browser is None:
                playwright = stack.enter_context(sync_playwright())
                browser = playwright.chromium.launch(executable_path=CHROMIUM)
            yield Server(browser, info, Path(folder))
        finally:
            process.terminate()
            process.wait()


class Server:
    def __init__(self, browser, info, folder):
        self.browser, self.info, self.folder = browser, info, folder
        self.url = f"http://127.0.0.1:{info['port']}"

    def request(self, path, method="GET"):
        headers = {"Authorization": f"token {self.info['token']}"}
        request = urllib.request.Request(self.url + path, headers=headers, method=method)
        with urllib.request.urlopen(request) as response:
            return response.read()

    def page(self, path):
        page = self.browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(f"{self.url}{path}token={self.info['token']}")
        return page

    @contextmanager
    def open(self, name):
        """Yield a ``Notebook`` from the server's folder, and stop its kernel afterwards."""
        notebook = Notebook(self.page(f"/lab/tree/{name}?reset&"))
        try:
            yield notebook
        finally:
            notebook.page.close()
            for session in json.loads(self.request("/api/sessions")):
                self.request(f"/api/sessions/{session['id']}", "DELETE")


class Notebook:
    PANEL = "window.jupyterapp?.shell.currentWidget"

    def __init__(self, page):
        self.page, self.script_errors = page, []
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.wait_for_kernel()

    def wait_for_kernel(self):
        kernel = f"{self.PANEL}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")

    def command(self, name, **arguments):
        script = "command => window.jupyterapp.commands.execute(...command).then(() => 0)"
        self.page.evaluate(script, [name, arguments])

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 768})

    @contextmanager
    def dark(self):
        """The theme is the server's setting, so it is put back for other tests."""
        try:
            yield self._theme("JupyterLab Dark")
        finally:
            self._theme("JupyterLab Light")

    def _theme(self, name):
        self.command("apputils:change-theme", theme=name)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def save_and_reload(self):
        self.command("docmanager:save")
        self.page.goto(self.page.url.split("?")[0])
        self.wait_for_kernel()

    def restart_kernel(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.restartKernel()")

    def error_text(self):
        """Whatever the outputs show that tells of a broken widget, icons included."""
        return self.page.locator(".jp-OutputArea-child").evaluate_all(
            """all => all.filter(output => output.offsetParent).flatMap(output => [
                ...output.innerText.match(/.*(displaying|Loading) widget.*|.*show javascript.*/g) ?? [],
                ...[...output.querySelectorAll(".jupyter-widgets-disconnected")]
                    .filter(part => part.offsetParent && getComputedStyle(part, "::before").display != "none")
                    .map(part => `a broken-link icon on ${part.className}`),
            ])"""  # noqa: E501
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.page.wait_for_function(f"{self.PANEL}.sessionContext.session.kernel.status === 'idle'")
        errors = [
            o for cell in self.json()["cells"] for o in cell.get("outputs", []) if "ename" in o
        ]
        assert not errors, "\n".join(errors[0]["traceback"])
        shown = json.dumps(self.json()).count('"<Lab: ')
        expect(self.page.locator(".ml-lab")).to_have_count(shown)
        return self

    def run_cell(self, index):
        self.page.evaluate(f"({self.PANEL}).content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

    def json(self):
        return self.page.evaluate(f"{self.PANEL}.model.toJSON()")

    def labs(self):
        """Each lab in turn, scrolled into view."""
        return (self.lab(i) for i in range(self.page.locator(".ml-lab").count()))

    def lab(self, index=0):
        return LabOnPage(self.page.locator(".ml-lab").nth(index))


class LabOnPage:
    def __init__(self, box):
        self.box, self.page = box, box.page
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        expect(box.locator(".ml-panel[data-painted]").first).to_be_visible()
        expect(box.locator(".ml-panel:not([data-painted])")).to_have_count(0)
        expect(box.locator(".ml-chart:not([hidden]):not(.js-plotly-plot)")).to_have_count(0)
        expect(box.locator(".ml-markup:not([hidden]):empty")).to_have_count(0)
        self.status, self.error = box.locator(".ml-status"), box.locator(".ml-error")

    def panel(self, name):
        return self.box.locator(f".ml-panel-{name} .ml-body")

    def control(self, name):
        return self.box.locator(f".ml-control-{name}")

    def press(self, label):
        self.box.get_by_role("button", name=label).click()

    def faults(self):
        """What is cut off, faint, tiny or scrolls sideways, once a change of size has settled."""
        deadline = time.monotonic() + 10
        while (faults := self.box.evaluate(LAYOUT_FAULTS)) and time.monotonic() < deadline:
            self.page.wait_for_timeout(200)
        return faults

    def paints(self):
        counts = "all => all.reduce((sum, panel) => sum + Number(panel.dataset.painted), 0)"
        return self.box.locator(".ml-panel").evaluate_all(counts)

    @contextmanager
    def repainting(self):
        """Wait, after the block, until some picture has been painted again."""
        before = self.paints()
        yield
        deadline = time.monotonic() + 120
        while self.paints() == before:
            assert time.monotonic() < deadline, f"Nothing was repainted. {self.error.inner_text()}"
            self.page.wait_for_timeout(20)

    def settle(self, ms=700):
        """Wait until the pictures and the status line stand still."""
        last = None
        while last != (last := (self.paints(), self.status.inner_html())) or "<progress" in last[1]:
            self.page.wait_for_timeout(ms)

    def trace(self, area, points):
        """Drag the mouse through (x, y) shares of an element's box."""
        box = area.bounding_box()
        for i, (x, y) in enumerate(points):
            place = box["x"] + x * box["width"], box["y"] + y * box["height"]
            self.page.mouse.move(*place, steps=4 if i else 1)
            if i == 0:
                self.page.mouse.down()
        self.page.mouse.up()

    def drag(self, name, share):
        """Drag a slider's handle to a share of its track."""
        track = self.control(name).locator(".noUi-base")
        whole, handle = track.bounding_box(), track.locator(".noUi-handle").bounding_box()
        start = (handle["x"] + handle["width"] / 2 - whole["x"]) / whole["width"]
        self.trace(track, [(start, 0.5), (share, 0.5)])


def write_notebook(path, *sources):
    """A notebook of these code cells. The first is its ``parameters`` cell."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    cells[0].metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def copy_with(lesson, folder, *last_cells, **parameters):
    """Write the lesson to ``folder`` with other parameters and more cells, and return its name."""
    notebook = nbformat.read(lesson, 4)
    cell = next(c for c in notebook.cells if "parameters" in c.metadata.get("tags", ()))
    cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    notebook.cells += map(nbformat.v4.new_code_cell, last_cells)
    nbformat.write(notebook, folder / f"copy_of_{lesson.name}")
    return f"copy_of_{lesson.name}"
