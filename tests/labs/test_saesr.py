import json
from contextlib import closing

from mossae_lab.labs.saesr import SoftmaxLab, TimeLab


def test_the_curve_keeps_up_and_the_code_replays_the_moves():
    lab = SoftmaxLab("digits", n_train=100)
    lab.set(weight_decay=0.1).advance(600)
    assert lab.history[-1][0] > 0.95 * lab.steps_taken
    exec(lab.as_code(), names := {})
    assert (names["model"].coef_ == lab.model.coef_).all()
    lab.close()


def test_a_method_has_one_colour_in_both_charts():
    with closing(TimeLab("digits", n_train=30)) as lab:
        (dots,), lines = (json.loads(screen.content)["data"] for screen in lab.screens.values())
    colours = dict(zip(dots["y"], dots["marker"]["color"], strict=True))
    assert len(set(colours.values())) > 4
    assert colours.items() <= {line["name"]: line["marker"]["color"] for line in lines}.items()
