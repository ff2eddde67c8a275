import numpy as np

from mossae_lab.maths.network import Network, forward
from mossae_lab.maths.stack import greedy_stack, unroll


def test_each_autoencoder_gets_the_code_of_the_one_before_and_they_nest():
    inputs, nets = [], []

    def train(h, k):
        d, scale = h.shape[1], len(nets) + 2.0
        inputs.append(h)
        nets.append(
            Network.of(
                [np.eye(d, k) * scale, np.eye(k, d)], [np.zeros(k), np.ones(d)], ["linear"] * 2
            )
        )
        yield k
        return nets[-1]

    x = np.array([[1.0, 10, 100]])
    assert list(greedy_stack(x, (2, 1), train)) == [2, 1]
    assert [h.tolist() for h in inputs] == [[[1, 10, 100]], [[2, 20]]]
    assert [a.tolist() for a in forward(unroll(nets), x)[2:]] == [[[6]], [[7, 1]], [[8, 2, 1]]]
