import numpy as np
import pytest
from PIL import Image

from mossae_lab.labs.retrieval import SearchLab, SizesLab


def test_a_folder_without_labels_is_searched_whole_by_distance(tmp_path):
    for i, colour in enumerate(["#f00", "#00f", "#f10", "#01f", "#0f0"]):
        Image.new("RGB", (30, 20), colour).save(tmp_path / f"{i}.png")
    lab = SearchLab(tmp_path)
    lab.widgets["upload"].value = 1, "mine.png", (tmp_path / "1.png").read_bytes()
    assert set(lab.wait().shown.names[:2]) == {"1.png", "3.png"} and len(lab.shown) == 5
    lab.close()
    with pytest.raises(ValueError, match="needs two classes"):
        SizesLab(tmp_path)


def test_show_as_code_finds_the_same_images():
    lab, names = SearchLab("digits", n_train=100), {}
    exec(lab.click("hits", index=2).as_code(), names)
    assert names["hits"].names == [lab.name, *lab.shown.names]
    assert np.array_equal(names["hits"].images[0], lab.query)
    lab.close()
