import numpy as np
from scipy.stats import norm

from mossae_lab.maths import transformer


def test_attention_is_a_softmax_of_scaled_products():
    Q, K = np.array([[2.0, 0, 0, 0]]), np.array([[np.log(3), 0, 0, 0], [0, 9, 9, 9]])
    assert np.allclose(transformer.attention(Q, K), [[0.75, 0.25]])
    assert np.allclose(transformer.attention(1e4 * Q, K), [[1, 0]])


def test_gelu_is_z_times_the_normal_distribution():
    z = np.linspace(-8, 8, 1001)
    assert abs(transformer.gelu(z) - z * norm.cdf(z)).max() < 5e-4


def test_patches_run_along_the_rows():
    images = np.random.default_rng(0).random((2, 28, 42, 3))
    assert np.array_equal(transformer.patches(images)[1, 5], images[1, 14:, 28:].ravel())


def test_a_block_treats_tokens_as_a_set_and_can_return_the_first_alone():
    rng = np.random.default_rng(0)
    shapes = [(12, 36), (12, 12), (12, 48), (48, 12)]
    layers = [transformer.Dense(rng.normal(size=s), rng.normal(size=s[1])) for s in shapes]
    weights, x, order = transformer.Block(*layers), rng.normal(size=(2, 7, 12)), rng.permutation(7)
    result = transformer.block(x, weights)
    assert np.allclose(transformer.block(x[:, order], weights), result[:, order])
    assert np.allclose(transformer.block(x, weights, n_tokens=1), result[:, :1])
