"""Clicks and uploads in the labs of lessons 06 and 07, in a real browser."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.lessons.browser import write_notebook

BOUNDARY = "from mossae_lab.labs.kernel_elm import BoundaryLab\nBoundaryLab()"
SEARCH = "from mossae_lab.labs.retrieval import SearchLab\nSearchLab(n_train=100)"


def test_a_click_adds_a_point_there_and_the_boundary_follows(server):
    with server.open(write_notebook(server.folder / "click.ipynb", BOUNDARY).name) as notebook:
        lab = notebook.run_all().lab()
        chart = lab.panel("plane").locator(".ml-chart")
        regions = chart.locator("image")
        before = regions.get_attribute("href")
        lab.trace(chart.locator(".nsewdrag"), [(0.25, 0.25)])
        expect(lab.status).to_contain_text("41 points")
        expect(regions).not_to_have_attribute("href", before)
        x, y = chart.evaluate(
            "c => [c._fullData[1].x.at(-1), c._fullData[1].y.at(-1)]"  # the orange squares
        )
        assert np.allclose((x, y), (-1.1, 1.1), atol=0.05)
        lab.press("Undo the last point")
        expect(regions).to_have_attribute("href", before)


def test_a_click_or_an_upload_searches_and_a_bad_upload_is_explained(server, tmp_path):
    with server.open(write_notebook(server.folder / "search.ipynb", SEARCH).name) as notebook:
        lab = notebook.run_all().lab()
        query, hits = lab.panel("query"), lab.panel("hits").locator("img")
        for panel in ("pick", "hits"):
            image = lab.panel(panel).locator("img").nth(1)
            source, before = image.get_attribute("src"), lab.panel("hits").inner_html()
            image.click()
            expect(query.locator("img")).to_have_attribute("src", source)
            lab.settle(200)
            assert hits.count() == 12 and lab.panel("hits").inner_html() != before

        def upload(name, content):
            (tmp_path / name).write_bytes(content)
            lab.control("upload").locator("input").set_input_files(tmp_path / name)

        upload("huge.jpg", bytes(51_000_000))
        expect(lab.control("upload")).to_contain_text("it has 51 MB, and the limit is 50 MB")
        upload("notes.jpg", b"plain text")
        expect(lab.error).to_contain_text("not an image")
        large = io.BytesIO()  # 12 MB, which is more than Jupyter takes in one message
        Image.new("RGB", (2000, 2000), "red").save(large, "BMP")
        upload("a & b.bmp", large.getvalue())
        expect(query).to_contain_text("a & b.bmp")
        expect(lab.error).to_have_text("")
        assert not notebook.script_errors
