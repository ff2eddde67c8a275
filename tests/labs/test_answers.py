"""The folded answers of lessons 01 to 03, checked by doing what the lessons ask."""

from contextlib import closing

import numpy as np

from mossae_lab.labs.autoencoder import TrainingLab
from mossae_lab.labs.sparse import EdgeLab, SparseLab
from mossae_lab.labs.stacked import LabelsLab, StackLab


def error(lab):
    return -lab.model.score(lab.X_unseen)


def test_a_tight_code_and_a_wrong_rate_all_cost():
    with closing(TrainingLab()) as lab:
        usual = error(lab.advance(300))
        for preset in ("Tight bottleneck", "Learning rate too low", "Learning rate too high"):
            assert error(lab.apply(preset)) > 1.5 * usual
        h = lab.model.transform(lab.X_unseen)
        assert np.mean((h < 0.01) | (h > 0.99)) > 0.8


def test_what_sparsity_and_decay_do():
    def filters():
        return lab.model.coefs_[0].T

    def likeness_to_a_whole_digit():
        return np.corrcoef(filters(), lab.X_unseen)[:100, 100:].max(axis=1).mean()

    with closing(SparseLab()) as lab:
        usual, strokes = error(lab), likeness_to_a_whole_digit()
        lab.apply("Whole digits")
        assert likeness_to_a_whole_digit() > strokes + 0.1
        assert lab.apply("Too sparse").model.reconstruct(lab.X_unseen).std(axis=0).max() < 0.05
        assert error(lab.apply("No weight decay")) < usual / 2
        lab.apply("Too much decay")
        assert np.mean(np.abs(filters()).max(axis=1) < 0.02) > 0.5


def test_without_sparsity_patches_are_rebuilt_better():
    with closing(EdgeLab()) as lab:
        assert error(lab) > error(lab.apply("No sparsity"))


def test_each_layer_loses_more_and_fine_tuning_wins_some_back():
    with closing(StackLab()) as lab:
        one, two, three, tuned = ([*at.values()][-1] for at in lab.advance(9999).errors.values())
        assert one < two < three and one < tuned < three


def test_pre_training_gains_from_extra_images_and_hardly_on_clothes():
    def gain():
        (_, pretrained), (_, scratch) = lab.curves.values()
        return np.mean(np.subtract(pretrained, scratch)[1:])

    with closing(LabelsLab()) as lab:
        digits = gain()
        lab.apply("Few unlabelled images")
        few = gain()
        lab.apply("Clothes")
        assert 0 < few < digits and digits > 0.025 and gain() < 0.015
