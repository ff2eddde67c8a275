from mossae_lab.labs.saesr import SoftmaxLab


def test_the_curve_keeps_up_and_the_code_replays_the_moves():
    lab = SoftmaxLab("digits", n_train=100)
    lab.set(weight_decay=0.1).advance(600)
    assert lab.history[-1][0] > 0.95 * lab.steps_taken
    exec(lab.as_code(), names := {})
    assert (names["model"].coef_ == lab.model.coef_).all()
    lab.close()
