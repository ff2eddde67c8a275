"""Jupyter Notebook 7, which the same server offers at another address."""

import pytest
from playwright.sync_api import expect

from tests.lessons.browser import LabOnPage, write_notebook

LAB = "from mossae_lab.labs.sparse import SparseLab\nSparseLab('digits', n_train=200)"


@pytest.mark.oldest
def test_a_lab_plays_and_pauses_in_notebook_7(server):
    name = write_notebook(server.folder / "notebook_7.ipynb", LAB).name
    with server.page(f"/notebooks/{name}?") as page:
        expect(page.locator(".jp-NotebookKernelStatus-fade")).to_have_text("")  # it has connected
        page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
        lab = LabOnPage(page.locator(".ml-lab"))
        with lab.repainting():
            lab.press("Play")
        lab.press("Pause")
        expect(lab.box.get_by_role("button", name="Play")).to_be_visible()
        expect(lab.error).to_have_text("")
