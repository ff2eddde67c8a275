import numpy as np
import pytest

from mossae_lab.maths.noise import BlockNoise, hidden_blocks


@pytest.mark.parametrize("shape", [(12, 20), (12, 20, 3)])
def test_blocks_hide_their_share_in_whole_squares_of_every_colour(shape):
    hidden = hidden_blocks(2000, BlockNoise(0.3, 5, shape), np.random.default_rng(0))
    hidden = hidden.reshape(2000, 12, 20, -1)
    assert np.abs(hidden.mean(axis=0) - 0.3).max() < 0.04
    assert (hidden == hidden[..., :1]).all()
    for axis, others in [(1, (0, 2, 3)), (2, (0, 1, 3))]:
        edges = np.flatnonzero(np.diff(hidden, axis=axis).any(axis=others))
        assert set(np.diff(edges)) == {5}
