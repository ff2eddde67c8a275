from contextlib import closing

import numpy as np
from PIL import Image

import mossae_lab as ml
from mossae_lab.labs.retrieval import SearchLab, SizesLab


def test_a_folder_without_labels_is_searched_whole_by_distance(tmp_path):
    for i, colour in enumerate(["#f00", "#00f", "#f10", "#01f", "#0f0"]):
        Image.new("RGB", (30, 20), colour).save(tmp_path / f"{i}.png")
    lab = SearchLab(tmp_path)
    lab.widgets["upload"].value = 1, "mine.png", (tmp_path / "1.png").read_bytes()
    assert set(lab.wait().shown.names[:2]) == {"1.png", "3.png"} and len(lab.shown) == 5
    lab.close()
    with closing(SizesLab(tmp_path)) as lab:
        assert "needs two classes" in lab.screens["curves"].content


def test_all_means_all_and_neither_a_copy_nor_a_taught_image_is_scored():
    some = ml.load_dataset("digits").sample(80)
    is_test = np.arange(82) >= 40
    rows = [*range(80), 79, 79]  # the last image has two copies under other names
    data = ml.Dataset(some.images[rows], some.y[rows], is_test=is_test)
    with closing(SearchLab(data, n_train=30)) as lab:
        lab.ask(data, 79)
        lab.set(everything=True)
        assert "of 79:" in lab.screens["hits"].title and len(lab.relevant) == 79 - 30
        assert "nor the 30 images that taught" in lab.status()
        lab.ask(lab.train, 0)
        assert lab.set().status() == "" and "flatter" in lab.screens["curve"].content
        assert len(lab.set(by="distance").relevant) == 81 and "Precision" in lab.status()


def test_show_as_code_finds_the_same_images():
    lab, names = SearchLab("digits", n_train=100), {}
    exec(lab.click("hits", index=2).as_code(), names)
    assert names["hits"].names == [lab.name, *lab.shown.names]
    assert np.array_equal(names["hits"].images[0], lab.query)
    lab.close()
