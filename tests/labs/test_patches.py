"""The folded answers of lesson 09."""

from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from mossae_lab.labs.patches import GridLab, ResponseLab


def test_the_second_layer_finds_the_same_kind_of_object_more_often():
    lab = ResponseLab(n_train=2000)
    y, same = lab.train.sample(150).y, []
    for chosen in range(0, 150, 5):
        for place in np.random.default_rng(chosen).uniform(0.2, 0.8, (3, 2)):
            lab.chosen, lab.place = chosen, place
            found = [lab.most_alike(maps) for maps in lab.fitted(5, 4, True)[1]]
            same.append([np.mean([y[i] == y[lab.chosen] for i, _ in hits]) for hits in found])
    lab.close()
    first, second = np.mean(same, axis=0)
    assert second > first + 0.1


@pytest.mark.parametrize("kind", [ResponseLab, GridLab])
def test_one_photo_gets_a_message(kind, tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "only.png")
    with closing(kind(tmp_path)) as lab:
        assert "only one" in next(iter(lab.screens.values())).content


def test_depth_grid_and_learning():
    lab = GridLab(n_train=2000)
    first, second, third, fused = (np.array(accuracy) for _, accuracy in lab.curves.values())
    assert third[0] > second[0] > first[0] and third[3] < first[3]
    assert (fused > np.maximum(first, second) - 0.005).all()
    assert (fused[:2] > np.maximum(first, second)[:2] + 0.01).all()
    shown = {}
    exec(lab.as_code(), shown)
    assert shown["accuracy"] == pytest.approx(lab.scores["1 + 2"], abs=0.0011)
    random = lab.apply("Random filters").curves
    lab.close()
    assert -0.005 < fused[3] - random["1 + 2"][1][3] < 0.025
    assert second[0] > random["layer 2"][1][0] + 0.04 and third[0] > random["layer 3"][1][0] + 0.04
