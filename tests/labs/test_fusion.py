import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.labs.fusion import FusionLab


@pytest.fixture(scope="module")
def lab():
    lab = FusionLab("digits", n_train=150)
    yield lab
    lab.close()


def test_a_tick_trains_nothing_and_the_code_gives_the_same_accuracy(lab, capsys):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ml.MOSSAE, "fit_steps", None)
        patch.setattr(ml.MOSSAE, "fit", None)
        lab.set(layer1=False, layer3=True)
    assert "96 numbers" in lab.screens["scores"].title
    exec(lab.as_code(), {})
    assert float(capsys.readouterr().out) == lab.scores["your fusion"]


def test_a_cell_opens_its_own_mistakes(lab):
    row = np.flatnonzero(lab.predicted != lab.unseen.y)[0]
    true, answer = lab.unseen.y[row], lab.predicted[row]
    lab.click("confusion", x=answer + 0.3, y=true - 0.3)
    count = np.sum((lab.unseen.y == true) & (lab.predicted == answer))
    assert lab.screens["mistakes"].title.endswith(f"of {count})")
    assert f"{true} → {answer}" in lab.screens["mistakes"].content
    lab.widgets["all_mistakes"].click()
    assert lab.wait().screens["mistakes"].title.endswith(f"{sum(lab.predicted != lab.unseen.y)})")


def test_no_layer_asks_for_one(lab):
    lab.set(layer1=False, layer2=False, layer3=False).click("confusion")
    assert "Tick at least one" in lab.screens["scores"].content
