import re

import nbformat
from playwright.sync_api import expect

from mossae_lab.course import find_lesson
from tests.lessons.browser import write_notebook

OPEN = """import numpy as np
from mossae_lab.labs.workbench import Workbench
bench = Workbench("digits", n_train=100)
bench"""
PENALTY = "def squares(h):\n    return np.sum(h**2) / len(h), 2 * h / len(h)"


def test_the_road_from_an_idea_to_the_files_is_short_and_public():
    cells = nbformat.read(find_lesson("12"), 4).cells
    code = "\n".join(cell.source for cell in cells if "recipe" in cell.metadata.get("tags", ()))
    assert len(code.splitlines()) < 30 and not re.search(r"[ .(]_\w", code)
    for step in ("numerical_gradient", "ml.sweep", "ml.Claim", "table.tex", "ml.save_figure"):
        assert step in code


def test_a_function_from_a_cell_trains_and_the_code_gives_both_pinned_runs(server):
    path = write_notebook(server.folder / "bench.ipynb", OPEN, PENALTY, "pass")
    with server.open(path.name) as notebook:
        lab = notebook.run_all().lab()  # the function is written after the lab has opened
        lab.press("Pin as A")
        expect(lab.panel("filters_A").locator("img")).to_be_visible()
        lab.control("penalty").locator("select").select_option(label="my squares")
        expect(lab.panel("runs")).to_contain_text("my squares")
        lab.press("Pin as B")
        expect(lab.status).to_contain_text("B − A")
        _, a, b = re.findall(r"[\d.]+%", lab.panel("runs").inner_text())
        lab.press("Show as code")
        expect(lab.box.locator(".ml-code")).to_contain_text("def squares(h)")
        code = lab.box.locator(".ml-code pre").inner_text()
    exec(code, names := {})
    assert [f"{names[run]():.1%}" for run in ("run_A", "run_B")] == [a, b] and a != b
