import base64
import io
import re

import numpy as np
import pandas as pd
from PIL import Image

from mossae_lab.plots import charts, images
from mossae_lab.plots.text import note, table

HOSTILE = "<b>x</b> $a$"


def decoded(picture):
    data = re.search(r"base64,([^\"]+)", picture.markup)[1]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))


def test_a_sheet_lays_images_out_in_reading_order():
    tiles = np.arange(3, dtype=np.uint8).reshape(3, 1, 1) * np.full((16, 20), 100, np.uint8)
    pixels = decoded(images.sheet(tiles, 2))
    assert pixels.shape == (33, 41, 4)
    assert [pixels[at][0] for at in [(0, 0), (0, 21), (17, 0)]] == [0, 100, 200]
    assert pixels[17, 21, 3] == pixels[16, 0, 3] == 0


def test_signed_images_run_from_blue_through_white_to_orange():
    negative, zero, positive = images.to_rgb([[[-2.0, 0, 2]]], signed=True)[0, 0].astype(int)
    assert negative[2] > negative[0] and positive[0] > positive[2] and zero.min() > 235
    assert images.to_rgb([[[1.0]], [[1e-4]]], signed=True, floor=0.3)[1].min() > 235


def test_users_text_stays_text():
    tile = np.zeros((1, 2, 2))
    for picture in (
        images.gallery(tile, [HOSTILE], title=HOSTILE),
        images.rows({HOSTILE: tile}, HOSTILE),
        note(HOSTILE),
        table(pd.DataFrame({HOSTILE: [HOSTILE]}, [HOSTILE])),
    ):
        page = picture._repr_html_()
        assert "<b>" not in page and "&lt;b&gt;" in page and "mathjax_ignore" in page
    safe = "&lt;b&gt;x&lt;/b&gt; &#36;a&#36;"
    assert charts.bars([HOSTILE], [1], "x", "y").data[0].x == (safe,)
    assert (
        charts.class_map(np.zeros((1, 2)), np.array([0]), [HOSTILE], "x", "y").data[0].name == safe
    )
