"""A new user's half hour, in the browser."""

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import mossae_lab as ml
from tests.lessons.browser import write_notebook

CELL = "from mossae_lab.labs.own_images import LabellingLab\nLabellingLab('digits', n_train=40)"


def test_from_an_unlabelled_folder_to_a_saved_model(server, tmp_path):
    rng = np.random.default_rng(0)
    for i in range(30):
        blobs = rng.integers(0, 120, (4, 6, 3), np.uint8)
        blobs[..., i % 2] += 130
        Image.fromarray(blobs).resize((48, 32)).save(tmp_path / f"{'rg'[i % 2]}{i}.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def point_at_the_folder():
        lab = notebook.run_all().lab()
        lab.box.get_by_placeholder("or a path").fill(str(tmp_path))
        lab.page.keyboard.press("Enter")
        return lab

    with server.open(write_notebook(server.folder / "own.ipynb", CELL).name) as notebook:
        lab = point_at_the_folder()
        expect(lab.status).to_contain_text("0 of 30 images labelled")
        lab.settle()
        tiles = lab.panel("page").locator("[data-index]")
        names = tiles.all_inner_texts()
        for letter, label in {"r": "<b>red</b>", "g": "=green"}.items():
            lab.control("new_class").locator("input").fill(label)
            lab.page.keyboard.press("Enter")
            expect(lab.box).to_contain_text(f"click each “{label}”")
            for place in (i for i, name in enumerate(names) if name.startswith(letter)):
                tiles.nth(place).click()
                expect(tiles.nth(place)).to_have_text(label)
        lab.press("Train")
        expect(lab.panel("verdict")).to_contain_text("Of 20 labelled images")

        notebook.page.evaluate(f"{notebook.PANEL}.sessionContext.restartKernel().then(() => 0)")
        notebook.wait_for_kernel()
        lab = point_at_the_folder()
        expect(lab.status).to_contain_text("20 of 30 images labelled")
        lab.press("Save")
        expect(lab.status).to_contain_text("Saved model-1.mossae")

    [folder] = server.folder.glob(f"mossae-work/{tmp_path.name}-*")
    table = pd.read_csv(folder / "predictions-1.csv")
    assert table["label"].tolist() == ["'=green"] * 15 + ["<b>red</b>"] * 15
    assert ml.load(folder / "model-1.mossae").predict(tmp_path / "g1.png").tolist() == ["=green"]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
