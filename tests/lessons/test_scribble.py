"""Lesson 13's scribble, made with a real pointer."""

from playwright.sync_api import expect

from tests.lessons.browser import write_notebook

CELL = """from mossae_lab.labs.repair import RepairLab
RepairLab.opening_steps = 5
RepairLab("digits")"""


def test_a_scribble_hides_pixels_until_it_is_cleared(server):
    with server.open(write_notebook(server.folder / "scribble.ipynb", CELL).name) as notebook:
        lab = notebook.run_all().lab()
        lab.press("Clear")
        expect(lab.box).to_contain_text("Nothing is hidden yet")
        lab.trace(lab.box.locator(".ml-scribble"), [(0.3, 0.2), (0.6, 0.7)])
        expect(lab.box).to_contain_text("Squared error a hidden pixel")
