import numpy as np

from mossae_lab.experiments.probing import probe

Y = np.arange(300) % 3


def test_features_that_hold_the_class_are_perfect_and_noise_is_at_chance():
    noise = np.random.default_rng(0).normal(size=(2, 300, 3))
    clear = np.eye(3)[Y] + noise / 20
    assert probe(clear[0], Y, clear[1], Y) == 1
    assert abs(probe(noise[0], Y, noise[1], Y) - 1 / 3) < 0.06


def test_it_gets_only_a_few_labels():
    """Rows at right angles can only be memorised, so it knows 15 of them, and guesses the rest."""
    assert 0.33 < probe(np.eye(300), Y, np.eye(300), Y) < 0.4


def test_unlabelled_rows_neither_teach_nor_count():
    F, some = np.eye(3)[Y], np.where(np.arange(300) < 30, Y, -1)
    assert probe(F, some, F, some) == 1
    assert np.isnan(probe(F, np.full(300, -1), F, Y))
