"""The variational autoencoder: a code that can be sampled."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths.activations import Activation, logit
from mossae_lab.maths.network import Layers, Network, forward
from mossae_lab.maths.variational import (
    binary_cross_entropy,
    gaussian_kl,
    reparameterise,
    variational_objective,
)
from mossae_lab.models.networks.autoencoder import EncoderDecoder, random_network
from mossae_lab.models.networks.input_range import Range, to_unit
from mossae_lab.models.networks.stages import PerLayer, Stage, checked_activations, require_below
from mossae_lab.models.networks.tasks import Objective, Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, descend
from mossae_lab.parameters import PREFER_FLOAT32, require_count, require_layer_sizes, seeded

N_DRAWS = 16  # of ε, for each row's bound


class VariationalAutoencoder(EncoderDecoder):
    """Encodes a row as a Gaussian N(μ, σ²), kept near N(0, I) so that any draw decodes well.

    It minimises J = E[−log p(x | h)] + β KL(N(μ, σ²) ‖ N(0, I)), a row on average. Each pixel,
    scaled to 0…1, is taken as the chance that it is white. ``transform`` gives μ. The parameters
    that are not listed are ``Autoencoder``'s.

    Parameters
    ----------
    n_hidden : the number of units in the code.
    layer_sizes : the layers between the input and the code. The decoder has them in reverse.
    beta : β. At 1, −J is a bound on log p(x). It can be changed between steps.
    activation : of the layers in ``layer_sizes``: one value, or one for each.
    epochs : None is 12, or more on a small set, to make at least 400 steps.

    Attributes
    ----------
    coefs_, intercepts_ : the encoder's layers, whose last gives [μ, log σ²]; then the decoder's.
    input_range_, mean_, loss_curve_ : as for ``Autoencoder``.

    References
    ----------
    Kingma and Welling (2014), *Auto-encoding variational Bayes*. Higgins et al. (2017), for β.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> model = ml.VariationalAutoencoder(4, random_state=0).fit(X)
    >>> model.transform(X).shape, model.sample(10).shape, model.score_samples(X).shape
    ((1797, 4), (10, 64), (1797,))
    """

    decoder = "sigmoid"

    def __init__(
        self,
        n_hidden: int = 5,
        *,
        layer_sizes: Sequence[int] = (192, 128),
        beta: float = 1.0,
        activation: PerLayer[str | Activation] = "relu",
        epochs: int | None = None,
        batch_size: int = 128,
        learning_rate: float | None = None,
        anneal: bool = True,
        input_range: Range | None = None,
        random_state: Any = None,
    ):
        self.n_hidden = n_hidden
        self.layer_sizes = layer_sizes
        self.beta = beta
        self.activation = activation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.input_range = input_range
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        require_below("beta", self.beta, math.inf)
        stage = Stage(
            epochs=self.epochs,
            default_epochs=12,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            anneal=self.anneal,
            sparsity_weight=self.beta,
        )
        return [stage]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_count("n_hidden", self.n_hidden)
        require_layer_sizes(self.layer_sizes)
        inner = checked_activations(self.activation, len(self.layer_sizes))
        rows, rng = self._start(X), seeded(self.random_state)
        task, sizes = (
            _Bound(rows.clip(0, 1), rng, self.n_hidden),
            [rows.shape[1], *self.layer_sizes],
        )
        shapes = [*pairwise([*sizes, 2 * self.n_hidden]), *pairwise([self.n_hidden, *sizes[::-1]])]
        net = random_network(shapes, [*inner, "linear", *inner[::-1], "linear"], task.mean, rng)
        net.b[-1][:] = logit(task.mean)
        self._expose(net)
        self.activations_[-1] = "sigmoid"  # in training, the cross-entropy applies it
        return descend(net, task, self._stage(0, len(rows)), self.loss_curve_)

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """Every encoder layer's activations, ending with μ."""
        *inner, last = super().codes(X)
        return [*inner, np.hsplit(last, 2)[0]]

    def posterior(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Each row's μ and log σ²."""
        mu, log_var = np.hsplit(super().codes(X)[-1], 2)
        return mu, log_var

    def sample(self, n: int = 1, random_state: Any = None) -> np.ndarray:
        """n new rows, decoded from draws of N(0, I). None for a seed takes the model's own."""
        check_is_fitted(self)
        require_count("n", n)
        rng = seeded(self.random_state if random_state is None else random_state)
        h = rng.standard_normal((n, self._n_features_out))
        return self.inverse_transform(h.astype(self.coefs_[0].dtype))

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Each row's lower bound on log p(x) in nats, whatever β is. An odd row scores low."""
        mu, log_var = self.posterior(X)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, reset=False)
        x = to_unit(rows, self.input_range_).clip(0, 1)
        trained = self._layers(slice(len(self.coefs_) // 2, None), x.dtype)
        decoder = Layers(trained.W, trained.b, [*trained.activations[:-1], "linear"])
        misfit = np.zeros(len(x))
        for epsilon in _even_draws(mu.shape[1]).astype(x.dtype):
            z = forward(decoder, reparameterise(mu, log_var, epsilon))[-1]
            misfit += binary_cross_entropy(z, x)[0] / N_DRAWS
        return -misfit - gaussian_kl(mu, log_var).sum(axis=1)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean of ``score_samples``."""
        return float(self.score_samples(X).mean())


def _even_draws(n_hidden: int) -> np.ndarray:
    """The same draws for every row, so that its score does not depend on the others.

    They come in opposite pairs with a variance of exactly 1, which removes most of the error.
    """
    half = np.random.default_rng(0).standard_normal((N_DRAWS // 2, n_hidden))
    return np.vstack([half, -half]) / np.sqrt(np.mean(half**2, axis=0))


class _Bound(Task):
    def __init__(self, X: np.ndarray, rng: np.random.Generator, n_hidden: int):
        super().__init__(X, rng)
        self.n_hidden = n_hidden

    def batch(self, rows: np.ndarray | slice, stage: Stage) -> Objective:
        x = self.X[rows]
        epsilon = self.rng.standard_normal((len(x), self.n_hidden)).astype(x.dtype)
        beta = float(stage.sparsity_weight)
        return partial(variational_objective, x=x, epsilon=epsilon, beta=beta)

    def input_means(self, net: Network) -> list[np.ndarray]:
        return [self.mean, *(np.zeros(len(W), W.dtype) for W in net.W[1:])]
