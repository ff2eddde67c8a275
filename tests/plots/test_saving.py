import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.plots import charts, images

CHART = charts.lines({"$a$ <b>": ([0, 1], [1, 0]), "c": ([0, 1], [0, 1])}, "across", "up")


def test_a_chart_saves_as_pdf_and_as_svg_with_its_words(tmp_path):
    pytest.importorskip("kaleido")
    assert ml.save_figure(CHART, tmp_path / "new/a.PDF").read_bytes().startswith(b"%PDF")
    drawing = ElementTree.parse(ml.save_figure(CHART, tmp_path / "a.svg")).getroot()
    assert {"$a$ <b>", "across", "up"} <= set(drawing.itertext())
    assert CHART.layout.paper_bgcolor is None


def test_a_sheet_saves_with_each_image_in_its_place(tmp_path):
    pytest.importorskip("kaleido")
    greys = np.array([0, 60, 120, 180], np.uint8)
    sheet = images.sheet(np.broadcast_to(greys[:, None, None], (4, 5, 5)))
    picture = Image.open(ml.save_figure(sheet, tmp_path / "a.png", width=200, scale=1))
    found = [picture.convert("L").getpixel((x, y)) for y in (50, 150) for x in (50, 150)]
    assert found == greys.tolist()


def test_what_cannot_be_saved_is_explained_and_leaves_no_file(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=".png, .svg or .pdf"):
        ml.save_figure(CHART, tmp_path / "a.jpg")
    with pytest.raises(TypeError, match="plotly figure"):
        ml.save_figure(np.eye(3), tmp_path / "a.png")
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(ImportError, match="pip install 'kaleido"):
        ml.save_figure(CHART, tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
