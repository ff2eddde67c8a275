"""A new user's half hour, in the browser."""

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import mossae_lab as ml
from tests.lessons.browser import write_notebook

CELL = "from mossae_lab.labs.own_images import LabellingLab\nLabellingLab('digits', n_train=40)"


def test_from_an_unlabelled_folder_to_a_sorted_one(server, tmp_path):
    rng = np.random.default_rng(0)
    for i in range(30):
        blobs = rng.integers(0, 120, (4, 6, 3), np.uint8)
        blobs[..., i % 2] += 130
        Image.fromarray(blobs).resize((48, 32)).save(tmp_path / f"{'rg'[i % 2]}{i}.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    with server.open(write_notebook(server.folder / "own.ipynb", CELL).name) as notebook:
        lab = notebook.run_all().lab()
        lab.box.get_by_placeholder("or a path").fill(str(tmp_path))
        lab.page.keyboard.press("Enter")
        expect(lab.status).to_contain_text("0 of 30 images labelled")
        lab.settle()
        tiles = lab.panel("page").locator("[data-index]")
        names = tiles.all_inner_texts()
        for letter, label in {"r": "<b>red</b>", "g": "green"}.items():
            lab.control("new_class").locator("input").press_sequentially(label)  # and no Enter
            for place in [i for i, name in enumerate(names) if name.startswith(letter)][:4]:
                tiles.nth(place).click()
                expect(tiles.nth(place)).to_have_text(label)
        lab.control("new_name").locator("input").fill("=green")
        lab.page.keyboard.press("Enter")
        expect(lab.status).to_contain_text("8 of 30 images labelled · Renamed")
        lab.press("Save")
        expect(lab.status).to_contain_text("Saved model-1.mossae")
        lab.press("Sort")
        expect(lab.status).to_contain_text("Sorted.")
        [folder] = server.folder.glob(f"mossae-work/{tmp_path.name}-*")

        lab.page.set_viewport_size({"width": 390, "height": 800})
        lab.page.goto((folder / "sorted/report.html").as_uri())
        expect(lab.page.get_by_role("link", name="_b_red__b_")).to_be_visible()
        assert lab.page.evaluate("document.documentElement.scrollWidth") <= 390

    table = pd.read_csv(folder / "predictions-1.csv")
    assert table["label"].tolist() == ["'=green"] * 15 + ["<b>red</b>"] * 15
    assert {path.name[0] for path in folder.glob("sorted/=green/*")} == {"g"}
    assert ml.load(folder / "model-1.mossae").predict(tmp_path / "g1.png").tolist() == ["=green"]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
