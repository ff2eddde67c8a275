"""The top-k sparse autoencoder, with which people look inside large networks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, validate_data

from mossae_lab.maths.contrastive import unit_length
from mossae_lab.maths.network import Network
from mossae_lab.maths.top_k import top_k, top_k_objective
from mossae_lab.models.networks.autoencoder import EncoderDecoder
from mossae_lab.models.networks.input_range import Range, from_unit, spread_of, to_unit
from mossae_lab.models.networks.stages import Stage
from mossae_lab.models.networks.tasks import Objective, Task
from mossae_lab.models.networks.threads import reproducible
from mossae_lab.models.networks.training import Step, descend
from mossae_lab.parameters import PREFER_FLOAT32, require, require_count, seeded

PATIENCE = 100  # a feature is dead if an average one has been chosen this often since it last was


class TopKAutoencoder(EncoderDecoder):
    """Writes each row as a sum of at most k of ``n_hidden`` learned directions.

    h keeps the k largest of x W + b, rectified, and x̂ = h D + x̄, where each row of D has unit
    length. It minimises J = (1/2n) Σ‖x̂ − x‖²: sparsity is built in, and needs no penalty. A
    feature that is never chosen is started afresh. The parameters that are not listed are
    ``Autoencoder``'s.

    Parameters
    ----------
    n_hidden : the number of features, usually more than there are inputs.
    k : the most that are active in a row. It can be changed between steps, and after fitting.
    epochs : None is enough for 400 steps.

    Attributes
    ----------
    coefs_, intercepts_ : [W, D] and [b, x̄]. Row j of D is feature j's direction.
    input_range_ : (0, s). The network sees X / s, whose columns' mean variance is 1.
    mean_, loss_curve_ : as for ``Autoencoder``.

    References
    ----------
    Makhzani and Frey (2013), *k-sparse autoencoders*. Gao et al. (2024), *Scaling and evaluating
    sparse autoencoders*.

    Examples
    --------
    >>> import mossae_lab as ml
    >>> X = ml.load_dataset("digits").X
    >>> model = ml.TopKAutoencoder(128, 4, random_state=0).fit(X)
    >>> int((model.transform(X) > 0).sum(axis=1).max()), model.explained_variance(X) > 0.8
    (4, True)
    """

    decoder = "linear"

    def __init__(
        self,
        n_hidden: int = 1024,
        k: int = 8,
        *,
        epochs: int | None = None,
        batch_size: int = 512,
        learning_rate: float | None = None,
        anneal: bool = True,
        random_state: Any = None,
    ):
        self.n_hidden = n_hidden
        self.k = k
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.random_state = random_state

    def stages(self, n_rows: int) -> list[Stage]:
        stage = Stage(
            epochs=self.epochs,
            default_epochs=1,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            rate_scale=1.5,
            anneal=self.anneal,
        )
        return [stage]

    @reproducible
    def fit_steps(self, X: ArrayLike, y: ArrayLike | None = None) -> Iterator[Step]:
        require_count("n_hidden", self.n_hidden)
        rows, rng = self._start(X), seeded(self.random_state)
        task = _KeepTop(rows, rng, self)
        # Each direction starts as a row, blurred by noise so that no two are the same.
        picked = rows[rng.integers(len(rows), size=self.n_hidden)] - task.mean
        D = unit_length(picked + rng.standard_normal(picked.shape).astype(rows.dtype))[0]
        # The encoder starts as the decoder's transpose, scaled to fit a sample.
        x = rows[:: len(rows) // 500 + 1] - task.mean
        x_hat = top_k(x @ D.T, self._k(self.n_hidden)) @ D
        W = D.T * (float(np.vdot(x_hat, x) / (np.vdot(x_hat, x_hat) or 1)) or 1.0)
        net = Network.of([W, D], [-task.mean @ W, task.mean], ["relu", "linear"])
        self._expose(net)
        return descend(net, task, self._stage(0, len(rows)), self.loss_curve_)

    def sparse_codes(self, X: ArrayLike) -> csr_array:
        """What ``transform`` gives, as a sparse matrix that stores only k numbers a row."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=PREFER_FLOAT32, reset=False)
        encoder = self._layers(slice(1), rows.dtype)
        (W,), (b,) = encoder.W, encoder.b
        blocks = np.array_split(rows, len(rows) // 1024 + 1)
        scaled = (to_unit(block, self.input_range_) for block in blocks)
        return vstack([top_k(x @ W + b, self._k(len(b))) for x in scaled], "csr")

    def codes(self, X: ArrayLike) -> list[np.ndarray]:
        """The one layer's activations."""
        return [self.sparse_codes(X).toarray()]

    def reconstruct(self, X: ArrayLike) -> np.ndarray:
        """Each row, encoded and decoded again."""
        h = self.sparse_codes(X)
        return from_unit(h @ self.coefs_[1] + self.intercepts_[1], self.input_range_)

    def explained_variance(self, X: ArrayLike) -> float:
        """1 − Σ‖x̂ − x‖² / Σ‖x − x̄‖², where x̄ is the mean of these rows."""
        return float(r2_score(X, self.reconstruct(X), multioutput="variance_weighted"))

    def _k(self, n_hidden: int) -> int:
        require_count("k", self.k)
        require("k", self.k, self.k <= n_hidden, f"at most n_hidden, {n_hidden}")
        return self.k

    def _range_of(self, rows: np.ndarray) -> Range:
        sample = rows[:: len(rows) // 5000 + 1]
        return 0.0, spread_of(sample) / rows.shape[1] ** 0.5 or 1.0


class _KeepTop(Task):
    def __init__(self, X: np.ndarray, rng: np.random.Generator, model: TopKAutoencoder):
        super().__init__(X, rng)
        self.model = model
        self.missed = np.zeros(model.n_hidden)

    def batch(self, rows: np.ndarray | slice, stage: Stage) -> Objective:
        k = self.model._k(len(self.model.coefs_[1]))
        return partial(top_k_objective, x=self.X[rows], k=k)

    def input_means(self, net: Network) -> list[np.ndarray]:
        return [self.mean]

    def after_step(self, net: Network, a: list, done: float) -> None:
        (W, D), (x, h, x_hat) = net.W, a
        self.missed += h.nnz / len(D)
        self.missed[h.indices[h.data > 0]] = 0
        dead = np.flatnonzero(self.missed > PATIENCE)[: len(x)]
        # A dead feature gets no gradient, so it is aimed at some row's error, while there is time
        # left to train it. At full strength it would push trained features out.
        if len(dead) and done < 0.8:
            directions = unit_length((x - x_hat)[: len(dead)] + 1e-5)[0]  # even where there is none
            usual_length = np.linalg.norm(W[:, h.indices[:50]], axis=0).mean()
            D[dead], W[:, dead] = directions, usual_length / 2 * directions.T
            net.b[0][dead], self.missed[dead] = -self.mean @ W[:, dead], 0
        D *= np.vecdot(D, D)[:, None] ** -0.5
        net.b[1][:] = self.mean  # if it drifts, features are spent on making up for it
